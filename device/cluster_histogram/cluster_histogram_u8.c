/* A histogram whose bins are spread over the LDS of a cluster. */
#include "arguments.h"

#include <lanekit/device.h>

LK_ONLY_FOR(sm_90);

enum { THREADS = 256, OWN_BINS = HISTOGRAM_BINS / HISTOGRAM_CLUSTER };

LK_KERNEL(cluster_histogram_u8, histogram_arguments, args, THREADS,
          LK_CLUSTER_BLOCKS(HISTOGRAM_CLUSTER))
{
    LK_SHARED_BUFFER(uint32_t, bins, OWN_BINS);
    int thread = lk_thread_id();
    int64_t first = (int64_t)lk_block_id(LK_X) * HISTOGRAM_PER_BLOCK;
    lk_global_u8 in = lk_window(lk_bind_global(args.in, args.count), first, HISTOGRAM_PER_BLOCK);

    lk_set_if(bins, thread, 0, thread < OWN_BINS);
    lk_cluster_barrier();
    for (int at = thread; at < LK_SIZE(in); at += THREADS) {
        int value = lk_get(in, at);
        lk_atomic_add(lk_bind_cluster(bins, value / OWN_BINS), value % OWN_BINS, 1,
                      LK_SCOPE_DEVICE);
    }
    lk_cluster_barrier();
    lk_global_u64 counts = lk_bind_global(args.counts + lk_cluster_rank() * OWN_BINS, OWN_BINS);
    if (thread < OWN_BINS)
        lk_atomic_add(counts, thread, lk_get(bins, thread), LK_SCOPE_DEVICE);
}
