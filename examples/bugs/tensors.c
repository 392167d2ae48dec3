#include "bugs.h"

#include <lanekit/device.h>

LK_KERNEL(early_tile_read, bug_args, args, THREADS)
{
    LK_TENSOR_TILE(float, tile, N);
    LK_TENSOR_BARRIER(loaded, 1);
    lk_tensor_load(tile, &args.map, LK_INDEX(0), &loaded); /* here */
    lk_barrier();
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] =
        lk_get(tile, lk_thread_id()); /* here */
}

LK_KERNEL(early_tile_read_fixed, bug_args, args, THREADS)
{
    LK_TENSOR_TILE(float, tile, N);
    LK_TENSOR_BARRIER(loaded, 1);
    lk_tensor_load(tile, &args.map, LK_INDEX(0), &loaded);
    lk_tensor_wait(&loaded);
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = lk_get(tile, lk_thread_id());
}

LK_KERNEL(endless_wait, bug_args, args, THREADS)
{
    LK_TENSOR_TILE(float, tile, N);
    LK_TENSOR_BARRIER(loaded, 2);
    lk_tensor_load(tile, &args.map, LK_INDEX(0), &loaded);
    lk_tensor_wait(&loaded); /* here */
}

LK_KERNEL(endless_wait_fixed, bug_args, args, THREADS)
{
    LK_TENSOR_TILE(float, tile, N);
    LK_TENSOR_TILE(float, shifted, N);
    LK_TENSOR_BARRIER(loaded, 2);
    lk_tensor_load(tile, &args.map, LK_INDEX(0), &loaded);
    lk_tensor_load(shifted, &args.map, LK_INDEX(-1), &loaded);
    lk_tensor_wait(&loaded);
}
