/* For scales.h: the product of MX operands, whose scales go to the matrix cores with them. */
#include <lanekit/mx_tile.h>

enum {
    /* The elements along k that a wave holds at once. */
    GEMM_OWN(part_k) = GEMM_IS_STAGGERED ? LK_GEMM_K : LK_MX_DEPTH(LK_GEMM_MMA_SIDE) / GEMM_PACKING,
    GEMM_OWN(part_values) = GEMM_OWN(part_k) * GEMM_PACKING,
};

LK_STATIC_ASSERT(sizeof(gemm_element) == 1 &&
                     LK_TYPE_OF(gemm_element) == LK_TYPE_OF(LK_GEMM_B_TYPE) &&
                     GEMM_WAVE_K % GEMM_OWN(part_k) == 0,
                 "an MX GEMM's A and B are of one type, and a wave's step is whole LK_MX_DEPTHs");

typedef LK_MX_A_TILE(gemm_element, GEMM_UPPER_M, GEMM_OWN(part_values), LK_GEMM_MMA_SIDE)
    GEMM_OWN(rows);
typedef LK_MX_B_TILE(gemm_b_element, GEMM_WAVE_N, GEMM_OWN(part_values), LK_GEMM_MMA_SIDE)
    GEMM_OWN(columns);

LK_DEVICE lk_shared_e8m0 GEMM_OWN(bind_scales)(char *scales)
{
    return lk_bind_shared((lk_e8m0 *)scales, GEMM_SCALE_ROWS * GEMM_SCALE_BYTES);
}

LK_DEVICE lk_tile GEMM_OWN(scales_tile)(void)
{
    return lk_tile_strided(GEMM_SCALE_ROWS, GEMM_SCALE_BYTES, GEMM_SCALE_BYTES);
}

/* The values are at `row` of the tile in LDS. They are those of the block's rows from `top` on. */
LK_DEVICE void GEMM_OWN(load_rows)(GEMM_OWN(rows) * rows, GEMM_A(shared) shared, lk_tile tile,
                                   int row, int k, char *scales, int top)
{
    lk_mx_load(rows, shared, tile, row, k * GEMM_PACKING);
    lk_mx_load_scales(rows, GEMM_OWN(bind_scales)(scales), GEMM_OWN(scales_tile)(), top,
                      k * GEMM_PACKING);
}

LK_DEVICE void GEMM_OWN(load_columns)(GEMM_OWN(columns) * columns, GEMM_B(shared) shared,
                                      lk_tile tile, int column, int k, char *scales)
{
    lk_mx_load(columns, shared, tile, column, k * GEMM_PACKING);
    lk_mx_load_scales(columns, GEMM_OWN(bind_scales)(scales), GEMM_OWN(scales_tile)(),
                      GEMM_B_SCALES_ROW + column, k * GEMM_PACKING);
}

LK_DEVICE void GEMM_OWN(multiply_part)(gemm_sums *sums, int first, const GEMM_OWN(rows) * rows,
                                       const GEMM_OWN(columns) * columns)
{
    lk_mx_multiply_at(sums, first, 0, rows, columns);
}
