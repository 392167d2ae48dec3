#include "arguments.h"

#include <lanekit/device.h>

enum { THREADS = 128, SIDE = 32 };

/* `in` is n rows of `mode` columns, 40 apart. */
#define RAGGED lk_tile_strided((int)args.n, args.mode, 40)
#define negate(x) (-lk_to_f32(x))

/* Writes the whole 32 x 32 tile as f32, negated, by way of f16 in padded LDS. */
LK_KERNEL(copy_by_block, test_args, args, THREADS)
{
    LK_SHARED_BUFFER(lk_f16, lds, SIDE * 36);
    lk_tile padded = lk_tile_strided(SIDE, SIDE, 36);
    lk_global_f32 in = lk_bind_global((const float *)args.in, lk_tile_span(RAGGED));
    lk_global_f32 out = lk_bind_global((float *)args.out, SIDE * SIDE);
    lk_tile_copy(lds, padded, in, RAGGED, lk_distribute(THREADS, SIDE, SIDE), 4, negate);
    lk_barrier();
    if (lk_thread_id() == 77)
        lk_tile_copy(out, lk_tile_strided(SIDE, SIDE, SIDE), lds, padded,
                     lk_distribute(1, SIDE, SIDE), 8, lk_identity);
}

/* Writes the tile as it lies in swizzled LDS. */
LK_KERNEL(copy_async, test_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, lds, SIDE *SIDE);
    lk_global_f32 in = lk_bind_global((const float *)args.in, lk_tile_span(RAGGED));
    lk_tile_copy_async(lds, lk_tile_swizzled(SIDE, SIDE, sizeof(float), 0x421), in, RAGGED,
                       THREADS);
    lk_async_wait();
    lk_barrier();
    for (int i = lk_thread_id(); i < SIDE * SIDE; i += THREADS)
        ((float *)args.out)[i] = lk_get(lds, i);
}

/* Sums each window of 3 along the rows of a 4 x 8 tensor, padded by 1, with a cursor. */
LK_KERNEL(window_sums, test_args, args, 32)
{
    lk_layout layout =
        lk_layout_pad(lk_layout_strided(2, LK_INDEX(4, 8), LK_STRIDES(40, 1)), 1, 1, 1);
    layout = lk_layout_merge(lk_layout_embed(layout, 1, 8, 1, 3, 1), 0);
    lk_global_f32 in = lk_bind_global((const float *)args.in, lk_layout_span(layout));
    lk_cursor cursor = lk_cursor_at(layout, LK_INDEX(lk_thread_id(), 0));
    lk_step next = lk_step_of(layout, LK_INDEX(0, 1));
    LK_STATIC_BUFFER(float, 1) value, sum;
    LK_CLEAR(sum);
    for (int i = 0; i < (int)args.n; i++) {
        lk_load_at(&value, in, cursor.place);
        LK_AT(sum, 0) += LK_AT(value, 0);
        lk_cursor_move(&cursor, layout, next);
    }
    lk_store_at(lk_bind_global((float *)args.out, 32),
                lk_layout_at(lk_layout_packed(1, LK_INDEX(31)), LK_INDEX(lk_thread_id())), &sum);
}
