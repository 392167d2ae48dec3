/* A wave's part of the product of two slices in LDS. */

#ifdef LK_GEMM_WITHOUT_MATRIX_CORES

/* Each lane works out the sums that the matrix cores would have left it. */
LK_DEVICE void gemm_multiply_rolled(gemm_sums *sums, gemm_shared a_lds, gemm_shared b_lds,
                                    lk_point wave)
{
    lk_tile a_tile = lk_mma_operand_tile(gemm_element, LK_GEMM_M, LK_GEMM_K);
    lk_tile b_tile = lk_mma_operand_tile(gemm_element, LK_GEMM_N, LK_GEMM_K);
    enum { ROWS = LK_MMA_SLOTS / LK_MMA_SUM_COLUMNS };
    LK_NO_UNROLL
    for (int k = 0; k < LK_GEMM_K; k += GEMM_WIDTH) {
        LK_STATIC_BUFFER(gemm_vector, GEMM_ACROSS * LK_MMA_SUM_COLUMNS) b;
        LK_STATIC_FOR (j, LK_SIZE(b)) {
            int column = j / LK_MMA_SUM_COLUMNS * LK_MMA_SIZE +
                         lk_mma_sum_column(LK_MMA_SLOT(0, j % LK_MMA_SUM_COLUMNS));
            lk_load_fast(&LK_AT(b, j), b_lds, lk_tile_offset(b_tile, wave.column + column, k), 0);
        }
        LK_STATIC_FOR (i, GEMM_DOWN * ROWS) {
            gemm_vector a;
            int row = i / ROWS * LK_MMA_SIZE + lk_mma_sum_row(LK_MMA_SLOT(i % ROWS, 0));
            lk_load_fast(&a, a_lds, lk_tile_offset(a_tile, wave.row + row, k), 0);
            LK_STATIC_FOR (j, LK_SIZE(b)) {
                float *sum = &LK_AT(LK_AT(*sums, i / ROWS * GEMM_ACROSS + j / LK_MMA_SUM_COLUMNS),
                                    LK_MMA_SLOT(i % ROWS, j % LK_MMA_SUM_COLUMNS));
                LK_STATIC_FOR (e, GEMM_WIDTH)
                    *sum = lk_fma(LK_AT(a, e), LK_AT(LK_AT(b, j), e), *sum);
            }
        }
    }
}

#define gemm_multiply gemm_multiply_rolled

#else

/* Through a window, the row becomes the instruction's immediate offset. */
LK_DEVICE void gemm_load_fragment(gemm_fragment *fragment, gemm_shared lds, int row, int step)
{
    lk_mma_load(fragment, lk_window(lds, row * LK_GEMM_K, LK_MMA_SIZE * LK_GEMM_K),
                lk_mma_operand_tile(gemm_element, LK_MMA_SIZE, LK_GEMM_K), 0,
                step * LK_MMA_K(gemm_element));
}

/* The short form, for ragged slices. */
LK_DEVICE void gemm_multiply_rolled(gemm_sums *sums, gemm_shared a_lds, gemm_shared b_lds,
                                    lk_point wave)
{
    LK_NO_UNROLL
    for (int step = 0; step < LK_GEMM_K / LK_MMA_K(gemm_element); step++) {
        LK_STATIC_BUFFER(gemm_fragment, GEMM_ACROSS) b;
        LK_STATIC_FOR (j, GEMM_ACROSS)
            gemm_load_fragment(&LK_AT(b, j), b_lds, wave.column + j * LK_MMA_SIZE, step);
        LK_STATIC_FOR (i, GEMM_DOWN) {
            gemm_fragment a;
            gemm_load_fragment(&a, a_lds, wave.row + i * LK_MMA_SIZE, step);
            LK_STATIC_FOR (j, GEMM_ACROSS)
                lk_mma(&LK_AT(*sums, i * GEMM_ACROSS + j), &a, &LK_AT(b, j));
        }
    }
}

/* A turn multiplies one fragment of A by a step's fragments of B. A's are loaded two turns ahead,
 * and B's a step ahead where there are registers for it. */
LK_DEVICE void gemm_multiply(gemm_sums *sums, gemm_shared a_lds, gemm_shared b_lds, lk_point wave)
{
    enum {
        TURNS = LK_GEMM_K / LK_MMA_K(gemm_element) * GEMM_DOWN,
        B_SETS = GEMM_ACROSS * sizeof(gemm_fragment) <= 64 ? 2 : 1,
        B_AHEAD = B_SETS == 1      ? 0
                  : GEMM_DOWN == 1 ? 1
                                   : 2,
    };
    LK_STATIC_BUFFER(gemm_fragment, 3) a;
    LK_STATIC_BUFFER(gemm_fragment, B_SETS * GEMM_ACROSS) b;
    LK_STATIC_FOR (a_turn, TURNS + 2) {
        int turn = a_turn - 2, b_turn = turn + B_AHEAD;
        if (b_turn >= 0 && b_turn < TURNS && b_turn % GEMM_DOWN == 0) {
            LK_STATIC_FOR (j, GEMM_ACROSS)
                gemm_load_fragment(&LK_AT(b, b_turn / GEMM_DOWN % B_SETS * GEMM_ACROSS + j), b_lds,
                                   wave.column + j * LK_MMA_SIZE, b_turn / GEMM_DOWN);
        }
        if (a_turn < TURNS)
            gemm_load_fragment(&LK_AT(a, a_turn % 3), a_lds,
                               wave.row + a_turn % GEMM_DOWN * LK_MMA_SIZE, a_turn / GEMM_DOWN);
        if (turn < 0)
            continue;
        LK_STATIC_FOR (j, GEMM_ACROSS)
            lk_mma(&LK_AT(*sums, turn % GEMM_DOWN * GEMM_ACROSS + j), &LK_AT(a, turn % 3),
                   &LK_AT(b, turn / GEMM_DOWN % B_SETS * GEMM_ACROSS + j));
        if (a_turn < TURNS)
            lk_schedule_barrier();
    }
}

#endif
