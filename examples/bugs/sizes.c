/* Sizes that a kernel states twice, and differently. */
#include "bugs.h"

#include <lanekit/device.h>

LK_KERNEL(small_scratch, bug_args, args, THREADS)
{
    LK_BLOCK_SCRATCH(scratch, THREADS / 2);
    float total = lk_block_reduce(&scratch, lk_add, args.in[0]); /* here */
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = total;
}

LK_KERNEL(small_scratch_fixed, bug_args, args, THREADS)
{
    LK_BLOCK_SCRATCH(scratch, THREADS);
    float total = lk_block_reduce(&scratch, lk_add, args.in[0]);
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = total;
}

LK_KERNEL(too_few_threads, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, lds, N);
    lk_global_f32 in = lk_bind_global(args.in, N);
    lk_tile row = lk_tile_strided(1, N, N);
    lk_distribution spread = lk_distribute(2 * THREADS, 1, N);
    lk_tile_copy(lds, row, in, row, spread, 1, lk_identity); /* here */
}

LK_KERNEL(too_few_threads_fixed, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, lds, N);
    lk_global_f32 in = lk_bind_global(args.in, N);
    lk_tile row = lk_tile_strided(1, N, N);
    lk_distribution spread = lk_distribute(THREADS, 1, N);
    lk_tile_copy(lds, row, in, row, spread, 1, lk_identity);
}
