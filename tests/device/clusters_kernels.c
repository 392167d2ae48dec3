#include "arguments.h"

#include <lanekit/device.h>

LK_ONLY_FOR(sm_90);

/* Each thread's vector goes n times round the cluster: stored to the next block, and at last loaded
 * from the one before. */
LK_KERNEL(pass_round, test_args, args, 64, LK_CLUSTER_BLOCKS(3))
{
    LK_SHARED_BUFFER(int, inbox, 64 * 4);
    LK_STATIC_BUFFER(int, 4) values;
    int rank = lk_cluster_rank(), at = 4 * lk_thread_id();
    LK_ASSIGN(values, lk_block_id(LK_X), lk_thread_id(), rank, 0);
    for (int turn = 0; turn < args.n; turn++) {
        lk_cluster_barrier();
        lk_cluster_i32 next = lk_bind_cluster(inbox, (rank + 1) % 3);
        lk_store(next, at, &values);
        lk_cluster_barrier();
        lk_load(&values, inbox, at);
        LK_AT(values, 3)++;
    }
    lk_load(&values, lk_bind_cluster(inbox, (rank + 2) % 3), at);
    lk_cluster_barrier();
    lk_store(lk_bind_global((int *)args.out, lk_grid_blocks(LK_X) * 256),
             lk_block_id(LK_X) * 256 + at, &values);
}
