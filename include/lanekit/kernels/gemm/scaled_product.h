/* For scales.h: the product of operands whose scales are floats. A step lies within one block, so
 * its sums start from zero, and join the wave's with one factor for each row. */

/* NOLINTBEGIN(misc-redundant-expression) */
LK_STATIC_ASSERT(LK_GEMM_SCALE_BLOCK == 128 && 128 % LK_GEMM_K == 0 && 128 % GEMM_WAVE_N == 0 &&
                     (128 % LK_GEMM_N == 0 || LK_GEMM_N % 128 == 0) &&
                     LK_TYPE_OF(gemm_sum) == LK_F32,
                 "LK_GEMM_SCALE_BLOCK is 32, or 128 for sums of float, with a step and a wave's "
                 "columns that divide 128");
/* NOLINTEND(misc-redundant-expression) */

enum {
    GEMM_OWN(part_k) = GEMM_WAVE_K,
    GEMM_OWN(fragments) = GEMM_UPPER_M / LK_GEMM_MMA_SIDE,
};

typedef struct GEMM_OWN(rows) {
    struct {
        LK_A_TILE(gemm_element, LK_GEMM_MMA_SIDE, GEMM_WAVE_K, LK_GEMM_MMA_SIDE) values;
        LK_ROW_VALUES(float, LK_GEMM_MMA_SIDE, LK_GEMM_MMA_SIDE) scales;
    } of[GEMM_OWN(fragments)];
} GEMM_OWN(rows);

typedef struct GEMM_OWN(columns) {
    LK_B_TILE(gemm_b_element, GEMM_WAVE_N, GEMM_WAVE_K, LK_GEMM_MMA_SIDE) values;
    float scale;
} GEMM_OWN(columns);

typedef LK_SUM_TILE(float, LK_GEMM_MMA_SIDE, GEMM_WAVE_N, LK_GEMM_MMA_SIDE) GEMM_OWN(unscaled);

/* The values are at `row` of the tile in LDS. They are those of the block's rows from `top` on. */
LK_DEVICE void GEMM_OWN(load_rows)(GEMM_OWN(rows) * rows, GEMM_A(shared) shared, lk_tile tile,
                                   int row, int k, char *scales, int top)
{
    LK_STATIC_FOR (f, GEMM_OWN(fragments)) {
        lk_operand_load(&rows->of[f].values, shared, tile, row + f * LK_GEMM_MMA_SIDE, k);
        LK_STATIC_FOR (i, LK_SIZE(rows->of[f].scales))
            LK_AT(rows->of[f].scales, i) =
                lk_get(lk_bind_shared((float *)scales, LK_GEMM_M),
                       top + lk_sums_row(*(gemm_sums *)NULL, f * LK_SIZE(rows->of[f].scales) + i));
    }
}

LK_DEVICE void GEMM_OWN(load_columns)(GEMM_OWN(columns) * columns, GEMM_B(shared) shared,
                                      lk_tile tile, int column, int k, char *scales)
{
    lk_operand_load(&columns->values, shared, tile, column, k);
    columns->scale = lk_get(lk_bind_shared((float *)scales, GEMM_SCALE_ROWS),
                            GEMM_B_SCALES_ROW + column / GEMM_SCALE_COLUMNS);
}

LK_DEVICE void GEMM_OWN(multiply_part)(gemm_sums *sums, int first, const GEMM_OWN(rows) * rows,
                                       const GEMM_OWN(columns) * columns)
{
    LK_STATIC_FOR (f, GEMM_OWN(fragments)) {
        GEMM_OWN(unscaled) unscaled;
        LK_CLEAR(unscaled);
        lk_sums_multiply(&unscaled, &rows->of[f].values, &columns->values);
        int line = (first / LK_GEMM_MMA_SIDE + f) * LK_LANE_ROWS(unscaled);
        LK_EACH_SUM (i, j, unscaled)
            LK_SUM_AT(*sums, line + i, j) =
                lk_fma(LK_SUM_AT(unscaled, i, j), rows->of[f].scales.lki_data[i] * columns->scale,
                       LK_SUM_AT(*sums, line + i, j));
    }
}
