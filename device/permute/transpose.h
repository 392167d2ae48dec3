/* Each thread transposes a small square in registers, and LDS regroups the squares, so that both
 * sides of global memory see whole rows. An instance defines NAME and ELEMENT. */
#include "arguments.h"
#include "common/merged.h"

enum { WIDTH = VECTOR_BYTES / sizeof(ELEMENT), SIDE = TRANSPOSE_TILE_BYTES / sizeof(ELEMENT) };
typedef LK_STATIC_BUFFER(ELEMENT, WIDTH) vector;
typedef LK_STATIC_BUFFER(vector, WIDTH) square;

LK_KERNEL(NAME, transpose_arguments, args, THREADS)
{
    LK_SHARED_BUFFER(ELEMENT, lds, SIDE * SIDE);
    /* Neighbours write WIDTH rows apart, so those bits of the row choose the bank. */
    lk_tile staged = lk_tile_swizzled(SIDE, SIDE, sizeof(ELEMENT), WIDTH == 4 ? 0x42100 : 0x421000);

    int top = (int)lk_divide(lk_block_id(LK_X), args.tiles_across) * SIDE;
    int left = (int)lk_remainder(lk_block_id(LK_X), args.tiles_across) * SIDE;
    int rows = lk_min(args.rows - top, (int)SIDE), columns = lk_min(args.columns - left, (int)SIDE);
    lk_tile from = lk_tile_strided(rows, columns, args.in_pitch),
            to = lk_tile_strided(columns, rows, args.out_pitch);
    int matrix = args.first_matrix + lk_block_id(LK_Y);
    const ELEMENT *in = (const ELEMENT *)args.in +
                        merged_offset(args.batch, args.in_strides, matrix) + top * args.in_pitch +
                        left;
    ELEMENT *out = (ELEMENT *)args.out + merged_offset(args.batch, args.out_strides, matrix) +
                   left * args.out_pitch + top;

    square mine, turned;
    lk_tile_load(&mine, lk_bind_global(in, lk_tile_span(from)), from,
                 lk_distribute_cells(THREADS, SIDE, SIDE, WIDTH, false));
    lk_tile_transpose(&turned, &mine);
    lk_tile_store_fast(lds, staged, lk_distribute_cells(THREADS, SIDE, SIDE, WIDTH, true), 0,
                       &turned);
    lk_barrier();
    lk_tile_load_fast(&mine, lds, staged, lk_distribute(THREADS, SIDE, SIDE), 0);
    lk_tile_store(lk_bind_global(out, lk_tile_span(to)), to, lk_distribute(THREADS, SIDE, SIDE),
                  &mine);
}
