#include "tutorial.h"

#include <lanekit/device.h>

enum {
    WAVES = 8, /* two down the tile, and four across */
    TILE = TILE_PER_LANE * LK_WAVE_SIZE,
    DEPTH = LK_IS_CDNA && LK_MAX_SHARED_BYTES > 65536 ? 64 : 32,
    SLICE = TILE * DEPTH,
};
typedef LK_STAGE(lk_f16, TILE, DEPTH, WAVES *LK_WAVE_SIZE) stage;
typedef LK_SUM_TILE(float, TILE / 2, TILE / 4, 16) wave_sums;

/* The rows of a matrix from `first` on, at one step along k. Past the last step it is empty. */
LK_DEVICE lk_global_f16 step_of(const lk_f16 *matrix, int rows, int k, int first, int first_k)
{
    int size = first_k < k ? (rows - first) * k - first_k : 0;
    return lk_bind_global(matrix + first * k + first_k, size);
}

LK_DEVICE void multiply(wave_sums *sums, lk_f16 *buffer, lk_tile tile, lk_point wave)
{
    LK_STATIC_FOR (part, DEPTH / 32) {
        LK_A_TILE(lk_f16, TILE / 2, 32, 16) a;
        LK_B_TILE(lk_f16, TILE / 4, 32, 16) b;
        lk_operand_load(&b, lk_bind_shared(buffer + SLICE, SLICE), tile, wave.column, 32 * part);
        lk_operand_load(&a, lk_bind_shared(buffer, SLICE), tile, wave.row, 32 * part);
        lk_sums_multiply(sums, &a, &b);
    }
}

/* k is a multiple of 64. */
LK_KERNEL(pipelined, matmul_args, args, WAVES *LK_WAVE_SIZE)
{
    LK_SHARED_ARRAY(lk_f16, lds, 4 * SLICE); /* two buffers, each with a slice of A and of B */
    lk_tile tile = lk_mma_operand_tile(lk_f16, TILE, DEPTH);
    int down = (args.m - 1) / TILE + 1, across = (args.n - 1) / TILE + 1;
    lk_point block = lk_grouped_tile(
        lk_chiplet_order(lk_block_id(LK_X), down * across, LK_CHIPLETS), down, across, 8);
    int top = block.row * TILE, left = block.column * TILE;
    lk_point wave = {lk_wave_id() / 4 * (TILE / 2), lk_wave_id() % 4 * (TILE / 4)};

    stage a, b;
    lk_stage_aim(&a, tile, lk_tile_strided(args.m - top, DEPTH, args.k));
    lk_stage_aim(&b, tile, lk_tile_strided(args.n - left, DEPTH, args.k));
    wave_sums sums;
    LK_CLEAR(sums);
    lk_f16 *ready = lds, *next = lds + 2 * SLICE;
    LK_NO_UNROLL
    for (int k = 0; k <= args.k; k += DEPTH) {
        lk_shared_f16 next_a = lk_bind_shared(next, SLICE);
        lk_shared_f16 next_b = lk_bind_shared(next + SLICE, SLICE);
        lk_stage_start(&a, next_a, step_of(args.a, args.m, args.k, top, k));
        lk_stage_start(&b, next_b, step_of(args.b, args.n, args.k, left, k));
        if (k > 0)
            multiply(&sums, ready, tile, wave);
        lk_stage_finish(&a, next_a, 0);
        lk_stage_finish(&b, next_b, 0);
        lk_shared_barrier();
        lk_f16 *done = ready;
        ready = next;
        next = done;
    }

    lk_sums_store(lk_bind_global(args.c, args.m * args.n), lk_tile_strided(args.m, args.n, args.n),
                  top + wave.row, left + wave.column, &sums);
}
