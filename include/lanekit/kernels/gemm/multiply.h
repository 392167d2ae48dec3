/* A wave's part of the product of the step that one stage of LDS holds. */

#ifdef LK_GEMM_WITHOUT_MATRIX_CORES

/* Each lane works out the sums that the matrix cores would have left it. */
LK_DEVICE void GEMM_OWN(multiply)(gemm_sums *sums, char *stage, lk_point wave, int first_k)
{
    GEMM_A(shared) a_lds = GEMM_A(bind_lds)(stage);
    GEMM_B(shared) b_lds = GEMM_B(bind_lds)(stage + GEMM_B_AT);
    typedef LK_STATIC_BUFFER(gemm_element, GEMM_WIDTH) vector;
    enum { ROWS = sizeof(char[LK_LANE_ROWS(*sums)]) };
    LK_NO_UNROLL
    for (int step = 0; step < GEMM_WAVE_K; step += GEMM_WIDTH) {
        /* NVIDIA's swizzle puts four neighbouring lanes' columns in the same banks, so each of them
         * takes the vectors of k in an order of its own. */
        int k = first_k + (step ^ (LK_IS_NVIDIA ? lk_lane_id() % 4 * GEMM_WIDTH : 0));
        LK_STATIC_BUFFER(vector, ROWS) a;
        LK_STATIC_FOR (i, ROWS)
            lk_load_fast(&LK_AT(a, i), a_lds,
                         lk_tile_offset(GEMM_A(lds_tile)(), wave.row + lk_sums_row(*sums, i), k),
                         0);
        LK_STATIC_FOR (j, LK_LANE_COLUMNS(*sums)) {
            vector b;
            int column = wave.column + lk_sums_column(*sums, j);
            lk_load_fast(&b, b_lds, lk_tile_offset(GEMM_B(lds_tile)(), column, k), 0);
            LK_STATIC_FOR (i, ROWS)
                LK_STATIC_FOR (e, GEMM_WIDTH)
                    LK_SUM_AT(*sums, i, j) =
                        lk_fma(LK_AT(LK_AT(a, i), e), LK_AT(b, e), LK_SUM_AT(*sums, i, j));
        }
    }
}

#else

/* An iteration multiplies one fragment of A by a slice's fragments of B. A is loaded two iterations
 * ahead, and B a slice ahead where there are registers for it. */
LK_DEVICE void GEMM_OWN(multiply)(gemm_sums *sums, char *stage, lk_point wave, int first_k)
{
    enum {
        SIDE = LK_GEMM_MMA_SIDE,
        DEEPEST = LK_TILE_DEPTH(gemm_element, SIDE),
        DEPTH = DEEPEST < GEMM_WAVE_K ? DEEPEST : GEMM_WAVE_K,
        DOWN = GEMM_WAVE_M / SIDE,
        ITERATIONS = GEMM_WAVE_K / DEPTH * DOWN,
    };
    typedef LK_A_TILE(gemm_element, SIDE, DEPTH, SIDE) a_tile;
    typedef LK_B_TILE(gemm_b_element, GEMM_WAVE_N, DEPTH, SIDE) b_tile;
    enum {
        B_SETS = sizeof(b_tile) <= 64 ? 2 : 1,
        B_AHEAD = B_SETS == 1 ? 0
                  : DOWN == 1 ? 1
                              : 2,
    };
    a_tile a[3];
    b_tile b[B_SETS];
    LK_STATIC_FOR (for_a, ITERATIONS + 2) {
        int now = for_a - 2, for_b = now + B_AHEAD;
        if (for_b >= 0 && for_b < ITERATIONS && for_b % DOWN == 0)
            lk_operand_load(&b[for_b / DOWN % B_SETS], GEMM_B(bind_lds)(stage + GEMM_B_AT),
                            GEMM_B(lds_tile)(), wave.column, first_k + for_b / DOWN * DEPTH);
        if (for_a < ITERATIONS)
            lk_operand_load(&a[for_a % 3], GEMM_A(bind_lds)(stage), GEMM_A(lds_tile)(),
                            wave.row + for_a % DOWN * SIDE, first_k + for_a / DOWN * DEPTH);
        if (now < 0)
            continue;
        lk_sums_multiply_at(sums, now % DOWN * SIDE, 0, &a[now % 3], &b[now / DOWN % B_SETS]);
        if (for_a < ITERATIONS)
            lk_schedule_barrier();
    }
}

#endif
