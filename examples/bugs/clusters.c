#include "bugs.h"

#include <lanekit/device.h>

LK_ONLY_FOR(sm_90);

LK_KERNEL(cluster_race, bug_args, args, 1, LK_CLUSTER_BLOCKS(BLOCKS))
{
    LK_SHARED_BUFFER(float, value, 1);
    lk_cluster_barrier();
    lk_set(value, 0, args.in[0]); /* here */
    args.out[lk_block_id(LK_X)] =
        lk_get(lk_bind_cluster(value, 1 - lk_cluster_rank()), 0); /* here */
    lk_cluster_barrier();
}

LK_KERNEL(cluster_race_fixed, bug_args, args, 1, LK_CLUSTER_BLOCKS(BLOCKS))
{
    LK_SHARED_BUFFER(float, value, 1);
    lk_set(value, 0, args.in[0]);
    lk_cluster_barrier();
    args.out[lk_block_id(LK_X)] = lk_get(lk_bind_cluster(value, 1 - lk_cluster_rank()), 0);
    lk_cluster_barrier();
}

LK_KERNEL(cluster_exit, bug_args, args, 1, LK_CLUSTER_BLOCKS(BLOCKS))
{
    LK_SHARED_BUFFER(float, value, 1);
    lk_set(value, 0, args.in[0]);
    lk_cluster_barrier();
    args.out[lk_block_id(LK_X)] = lk_get(lk_bind_cluster(value, 0), 0); /* here */
}

LK_KERNEL(cluster_exit_fixed, bug_args, args, 1, LK_CLUSTER_BLOCKS(BLOCKS))
{
    LK_SHARED_BUFFER(float, value, 1);
    lk_set(value, 0, args.in[0]);
    lk_cluster_barrier();
    args.out[lk_block_id(LK_X)] = lk_get(lk_bind_cluster(value, 0), 0);
    lk_cluster_barrier();
}
