#include "tutorial.h"

#include <lanekit/device.h>

enum {
    DEPTH = 32,
    ACROSS = SIDE / LK_MMA_SIZE,
    SQUARES = ACROSS * ACROSS / (THREADS / LK_WAVE_SIZE), /* of each wave */
};
typedef LK_MMA_SUMS(float) square;

/* Copies DEPTH values of k from each of the SIDE rows from `first` on. */
LK_DEVICE void stage(lk_shared_f16 lds, const lk_f16 *matrix, int rows, int k, int first,
                     int first_k)
{
    lk_tile source = lk_tile_strided(rows - first, k - first_k, k);
    lk_global_f16 memory = lk_bind_global(matrix + first * k + first_k, lk_tile_span(source));
    lk_tile_copy(lds, lk_mma_operand_tile(lk_f16, SIDE, DEPTH), memory, source,
                 lk_distribute(THREADS, SIDE, DEPTH), 8, lk_identity);
}

LK_KERNEL(matmul, matmul_args, args, THREADS)
{
    LK_SHARED_BUFFER(lk_f16, a_lds, SIDE * DEPTH);
    LK_SHARED_BUFFER(lk_f16, b_lds, SIDE * DEPTH);
    lk_tile tile = lk_mma_operand_tile(lk_f16, SIDE, DEPTH);
    int top = lk_block_id(LK_Y) * SIDE, left = lk_block_id(LK_X) * SIDE;
    int row = lk_wave_id() * SQUARES / ACROSS * LK_MMA_SIZE;
    int column = lk_wave_id() * SQUARES % ACROSS * LK_MMA_SIZE;

    LK_STATIC_BUFFER(square, SQUARES) sums;
    LK_CLEAR(sums);
    for (int first_k = 0; first_k < args.k; first_k += DEPTH) {
        stage(a_lds, args.a, args.m, args.k, top, first_k);
        stage(b_lds, args.b, args.n, args.k, left, first_k);
        lk_barrier();
        LK_STATIC_FOR (step, DEPTH / LK_MMA_K(lk_f16)) {
            LK_MMA_OPERAND(lk_f16) a, b;
            lk_mma_load(&a, a_lds, tile, row, step * LK_MMA_K(lk_f16));
            LK_STATIC_FOR (j, SQUARES) {
                lk_mma_load(&b, b_lds, tile, column + j * LK_MMA_SIZE, step * LK_MMA_K(lk_f16));
                lk_mma(&LK_AT(sums, j), &a, &b);
            }
        }
        lk_barrier();
    }

    lk_global_f32 c = lk_bind_global(args.c, args.m * args.n);
    LK_STATIC_FOR (j, SQUARES)
        LK_STATIC_FOR (slot, LK_MMA_SLOTS) {
            int y = top + row + lk_mma_sum_row(slot);
            int x = left + column + j * LK_MMA_SIZE + lk_mma_sum_column(slot);
            lk_set_if(c, y * args.n + x, LK_AT(LK_AT(sums, j), slot), y < args.m && x < args.n);
        }
}
