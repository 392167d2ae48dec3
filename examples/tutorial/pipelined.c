#include "tutorial.h"

#include <lanekit/device.h>

enum {
    WAVES = 8, /* two down the tile, and four across */
    TILE = TILE_PER_LANE * LK_WAVE_SIZE,
    DEPTH = LK_IS_CDNA && LK_MAX_SHARED_BYTES > 65536 ? 64 : 32,
    SLICE = TILE * DEPTH,
};
typedef struct operand {
    const lk_f16 *first_row;
    lk_f16 *lds; /* two slices, which even and odd steps take in turn */
    int rows, k;
    LK_STAGE(lk_f16, TILE, DEPTH, WAVES *LK_WAVE_SIZE) stage;
} operand;

LK_DEVICE lk_shared_f16 slice(const operand *x, int step)
{
    return lk_bind_shared(x->lds + (step & 1) * SLICE, SLICE);
}

/* Past the last step the buffer is empty, so nothing is read. */
LK_DEVICE void start(operand *x, int step)
{
    int size = step * DEPTH < x->k ? x->rows * x->k - step * DEPTH : 0;
    lk_stage_start(&x->stage, slice(x, step), lk_bind_global(x->first_row + step * DEPTH, size));
}

LK_DEVICE void prime(operand *x, const lk_f16 *first_row, int rows, int k, lk_f16 *lds)
{
    x->first_row = first_row;
    x->rows = rows;
    x->k = k;
    x->lds = lds;
    lk_stage_aim(&x->stage, lk_mma_operand_tile(lk_f16, TILE, DEPTH),
                 lk_tile_strided(rows, DEPTH, k));
    start(x, 0);
    lk_stage_finish(&x->stage, slice(x, 0), 0);
    start(x, 1);
}

/* The compiler would otherwise move products across the barrier. */
LK_DEVICE void end_phase(void)
{
    lk_schedule_barrier();
    lk_counted_barrier();
    lk_schedule_barrier();
}

/* k is a multiple of 64. */
LK_KERNEL(pipelined, matmul_args, args, WAVES *LK_WAVE_SIZE)
{
    LK_SHARED_ARRAY(lk_f16, lds, 4 * SLICE);
    lk_tile tile = lk_mma_operand_tile(lk_f16, TILE, DEPTH);
    int down = (args.m - 1) / TILE + 1, across = (args.n - 1) / TILE + 1;
    lk_point block = lk_grouped_tile(
        lk_chiplet_order(lk_block_id(LK_X), down * across, LK_CHIPLETS), down, across, 8);
    int top = block.row * TILE, left = block.column * TILE;
    lk_point wave = {lk_wave_id() / 4 * (TILE / 2), lk_wave_id() % 4 * (TILE / 4)};
    operand a, b;
    prime(&a, args.a + top * args.k, args.m - top, args.k, lds);
    prime(&b, args.b + left * args.k, args.n - left, args.k, lds + 2 * SLICE);
    lk_shared_barrier();

    LK_SUM_TILE(float, TILE / 2, TILE / 4, 16) sums;
    LK_CLEAR(sums);
    /* A direct copy would overwrite the slice that the late waves are still reading. */
    bool is_late = !LK_STAGE_IS_DIRECT && lk_wave_id() >= WAVES / 2;
    if (is_late)
        lk_counted_barrier();
    LK_NO_UNROLL
    for (int step = 0; step < args.k / DEPTH; step++) {
        LK_A_TILE(lk_f16, TILE / 2, DEPTH, 16) rows;
        LK_B_TILE(lk_f16, TILE / 4, DEPTH, 16) columns;
        lk_operand_load(&columns, slice(&b, step), tile, wave.column, 0);
        lk_operand_load(&rows, slice(&a, step), tile, wave.row, 0);
        lk_stage_finish(&a.stage, slice(&a, step + 1), 0);
        lk_stage_finish(&b.stage, slice(&b, step + 1), 0);
        end_phase();

        start(&a, step + 2);
        start(&b, step + 2);
        lk_sums_multiply(&sums, &rows, &columns);
        LK_STATIC_FOR (load, 2 * LK_STAGE_VECTORS(a.stage)) {
            lk_schedule_group(LK_SCHEDULE_MATRIX, 4);
            lk_schedule_group(LK_SCHEDULE_GLOBAL_LOAD, 1);
        }
        if (!LK_STAGE_IS_DIRECT)
            end_phase();
    }
    if (!LK_STAGE_IS_DIRECT && !is_late)
        lk_counted_barrier();
    lk_async_wait();
    lk_sums_store(lk_bind_global(args.c, args.m * args.n), lk_tile_strided(args.m, args.n, args.n),
                  top + wave.row, left + wave.column, &sums);
}
