#include "tutorial.h"

#include <lanekit/device.h>

LK_KERNEL(transpose, matrix_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, lds, SIDE *(SIDE + 1));
    lk_tile padded = lk_tile_strided(SIDE, SIDE, SIDE + 1);
    lk_distribution spread = lk_distribute(THREADS, SIDE, SIDE);
    int top = lk_block_id(LK_Y) * SIDE, left = lk_block_id(LK_X) * SIDE;

    lk_tile source = lk_tile_strided(args.rows - top, args.columns - left, args.columns);
    lk_global_f32 in = lk_bind_global(args.in + top * args.columns + left, lk_tile_span(source));
    lk_tile_copy(lds, padded, in, source, spread, 1, lk_identity);
    lk_barrier();

    lk_global_f32 out = lk_bind_global(args.out, args.rows * args.columns);
    for (int turn = 0; turn < SIDE * SIDE / THREADS; turn++) {
        lk_point at = lk_distribution_at(spread, 1, lk_thread_id(), turn);
        float value = lk_get(lds, lk_tile_offset(padded, at.column, at.row));
        lk_set_if(out, (left + at.row) * args.rows + top + at.column, value,
                  at.row < source.columns && at.column < source.rows);
    }
}
