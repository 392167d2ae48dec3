/* How a wave holds its operands of a step and multiplies them, with block scales or without. */
#undef GEMM_ROWS
#undef GEMM_COLUMNS
#undef GEMM_LOAD_ROWS
#undef GEMM_LOAD_COLUMNS
#undef GEMM_MULTIPLY

#if !LK_GEMM_SCALE_BLOCK

/* What a staggered wave holds of a step: `m` of its rows, which are those from `top` on in the
 * block's tile, and all of its columns. */
#define GEMM_ROWS(m) LK_A_TILE(gemm_element, m, LK_GEMM_K, LK_GEMM_MMA_SIDE)
#define GEMM_COLUMNS LK_B_TILE(gemm_b_element, GEMM_WAVE_N, LK_GEMM_K, LK_GEMM_MMA_SIDE)
#define GEMM_LOAD_ROWS(rows, shared, tile, row, k, scales, top) \
    lk_operand_load(rows, shared, tile, row, k)
#define GEMM_LOAD_COLUMNS(columns, shared, tile, column, k, scales) \
    lk_operand_load(columns, shared, tile, column, k)
#define GEMM_MULTIPLY(sums, first, rows, columns) lk_sums_multiply_at(sums, first, 0, rows, columns)

#else
#include <lanekit/kernels/gemm/scales.h>

#define GEMM_ROWS(m) GEMM_OWN(rows)
#define GEMM_COLUMNS GEMM_OWN(columns)
#define GEMM_LOAD_ROWS GEMM_OWN(load_rows)
#define GEMM_LOAD_COLUMNS GEMM_OWN(load_columns)
#define GEMM_MULTIPLY GEMM_OWN(multiply_part)

#if LK_GEMM_SCALE_BLOCK == LK_MX_BLOCK
#include <lanekit/kernels/gemm/mx_product.h>
#else
#include <lanekit/kernels/gemm/scaled_product.h>
#endif

/* For the streamed loop: a wave's part of the product of one step. */
LK_DEVICE void GEMM_OWN(multiply_scaled)(gemm_sums *sums, char *stage, lk_point wave, int first_k,
                                         char *scales)
{
    LK_STATIC_FOR (part, GEMM_WAVE_K / GEMM_OWN(part_k)) {
        int k = first_k + part * GEMM_OWN(part_k);
        GEMM_OWN(columns) columns;
        GEMM_OWN(rows) rows;
        GEMM_OWN(load_columns)(&columns, GEMM_B(bind_lds)(stage + GEMM_B_AT), GEMM_B(lds_tile)(),
                               wave.column, k, scales);
        GEMM_OWN(load_rows)(&rows, GEMM_A(bind_lds)(stage), GEMM_A(lds_tile)(), wave.row, k, scales,
                            wave.row);
        GEMM_OWN(multiply_part)(sums, 0, &rows, &columns);
        lk_schedule_barrier();
    }
}

#endif
