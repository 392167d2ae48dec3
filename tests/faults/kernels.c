/* Kernels that take the checker down the paths that no shipped one does. */
#include "../device/arguments.h"

#include <lanekit/device.h>

enum { THREADS = 64 };

/* The last block to finish reads what the others wrote. Without fences, in mode 0, that is a race.
 */
LK_KERNEL(hand_over, test_args, args, THREADS)
{
    LK_SHARED_BUFFER(int, tile, THREADS);
    lk_tile row = lk_tile_strided(1, THREADS, THREADS);
    lk_tile_copy_async(tile, row, lk_bind_global((const int *)args.in, THREADS), row, THREADS);
    lk_async_wait();
    lk_barrier();
    if (lk_thread_id() != 0)
        return;
    int *out = (int *)args.out, blocks = lk_grid_blocks(LK_X);
    out[1 + lk_block_id(LK_X)] = lk_get(tile, 1) + 1;
    if (args.mode)
        lk_fence(LK_SCOPE_DEVICE);
    if (lk_atomic_add(lk_bind_global(out, 1), 0, 1, LK_SCOPE_DEVICE) != blocks - 1)
        return;
    if (args.mode)
        lk_fence(LK_SCOPE_DEVICE);
    for (int i = 2; i <= blocks; i++)
        out[1] += out[i];
}

LK_KERNEL(read_unwritten, test_args, args, 1)
{
    *(int *)args.out = *(const int *)args.extra;
}
