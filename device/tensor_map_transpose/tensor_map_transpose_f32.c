/* A transpose with no address arithmetic and no edge cases: the maps have both. */
#include "arguments.h"

#include <lanekit/device.h>

enum { THREADS = 256, SIDE = MAP_TILE_SIDE };

LK_KERNEL(tensor_map_transpose_f32, map_transpose_arguments, args, THREADS)
{
    LK_TENSOR_TILE(float, rows, SIDE *SIDE);
    LK_TENSOR_TILE(float, columns, SIDE *SIDE);
    LK_TENSOR_BARRIER(loaded, 1);
    int left = lk_block_id(LK_X) * SIDE, top = lk_block_id(LK_Y) * SIDE;

    lk_tensor_load(rows, &args.in, LK_INDEX(left, top), &loaded);
    lk_tensor_wait(&loaded);
    for (int i = lk_thread_id(); i < SIDE * SIDE; i += THREADS) {

        int x = i % SIDE, y = i / SIDE;
        float value = lk_get(rows, lk_tensor_offset(rows, &args.in, y * SIDE + x));
        lk_set(columns, lk_tensor_offset(columns, &args.out, x * SIDE + y), value);
    }
    lk_tensor_store(&args.out, LK_INDEX(top, left), columns);
    lk_tensor_store_wait();
}
