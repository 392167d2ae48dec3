/* The main loop for a tile that has its compute unit to itself. The block's halves run one barrier
 * apart, so on each SIMD one wave multiplies while another moves data.
 *
 * A step has two phases: B with the wave's upper rows of A, then its lower rows. Each phase refills
 * the part of LDS that the one before has read, so that even one stage is a pipeline. */

LK_STATIC_ASSERT(GEMM_WAVES % 2 == 0 && LK_GEMM_WAVES_K == 1 && GEMM_LOWER_M > 0 &&
                     LK_GEMM_STAGES == 1 + GEMM_IS_DIRECT,
                 "staggered waves are an even number, do not share k, and have two fragments of "
                 "rows or more; they take two stages if the copies are direct, and otherwise one");

typedef struct GEMM_OWN(copies) {
    GEMM_A(copy) upper;
    GEMM_LOWER(copy) lower;
    GEMM_B(copy) b;
} GEMM_OWN(copies);

LK_DEVICE void GEMM_OWN(aim)(GEMM_OWN(copies) * copies, lk_gemm_arguments args, gemm_panel a,
                             gemm_panel b)
{
    GEMM_B(aim)(&copies->b, args, b);
    GEMM_A(aim)(&copies->upper, args, a);
    GEMM_LOWER(aim)(&copies->lower, args, a);
}

LK_DEVICE void GEMM_OWN(fetch_upper)(GEMM_OWN(copies) * copies, char *stage, gemm_panel a,
                                     gemm_panel b, int k)
{
    GEMM_B(fetch)(&copies->b, stage + GEMM_B_AT, b, k);
    GEMM_A(fetch)(&copies->upper, stage, a, k);
}

LK_DEVICE void GEMM_OWN(stash_upper)(GEMM_OWN(copies) * copies, char *stage, lk_gemm_arguments args,
                                     gemm_panel a, gemm_panel b, int k)
{
    GEMM_B(stash)(&copies->b, stage + GEMM_B_AT, args, b, k);
    GEMM_A(stash)(&copies->upper, stage, args, a, k);
}

/* Fills the first stage, and starts the next step's first phase. */
LK_DEVICE void GEMM_OWN(prime)(GEMM_OWN(copies) * copies, char *lds, lk_gemm_arguments args,
                               gemm_panel a, gemm_panel b, gemm_steps steps)
{
    if (steps.starts_ragged) {
        GEMM_B(copy_ragged)(lds + GEMM_B_AT, args, b, steps.first_k);
        GEMM_A(copy_ragged)(lds, args, a, steps.first_k);
        GEMM_LOWER(copy_ragged)(lds + GEMM_LOWER_AT, args, a, steps.first_k);
    } else {
        GEMM_OWN(copies) first = *copies;
        GEMM_B(fetch_first)(&first.b, lds + GEMM_B_AT, b, steps);
        GEMM_A(fetch_first)(&first.upper, lds, a, steps);
        GEMM_LOWER(fetch_first)(&first.lower, lds + GEMM_LOWER_AT, a, steps);
        GEMM_OWN(stash_upper)(&first, lds, args, a, b, steps.first_k);
        GEMM_LOWER(stash)(&first.lower, lds + GEMM_LOWER_AT, args, a, steps.first_k);
    }
    GEMM_OWN(fetch_upper)(copies, lds + GEMM_IS_DIRECT * GEMM_STAGE_BYTES, a, b,
                          gemm_fast_k(steps, 1, LK_GEMM_K));
    if (GEMM_IS_DIRECT)
        lk_async_wait_until(GEMM_STAGE_VECTORS);
}

/* Hands the matrix cores over. A whole step's direct copies stay in flight. */
LK_DEVICE void GEMM_OWN(begin_products)(void)
{
    if (GEMM_IS_DIRECT)
        lk_async_wait_until(GEMM_STAGE_VECTORS);
    lk_schedule_barrier();
    lk_counted_barrier();
    lk_set_priority(1);
    lk_schedule_barrier();
}

LK_DEVICE void GEMM_OWN(end_products)(void)
{
    lk_schedule_barrier();
    lk_set_priority(0);
    lk_counted_barrier();
    lk_schedule_barrier();
}

LK_DEVICE void GEMM_OWN(run_steps)(gemm_sums *sums, GEMM_OWN(copies) copies, char *lds,
                                   lk_gemm_arguments args, gemm_panel a, gemm_panel b,
                                   gemm_steps steps)
{
#if LK_GEMM_SCALE_BLOCK
    GEMM_OWN(scales) scales;
    GEMM_OWN(prime_scales)(&scales, lds, args, a, b, steps);
#endif
    GEMM_OWN(prime)(&copies, lds, args, a, b, steps);
    lk_shared_barrier();
    bool is_late = lk_wave_id() >= GEMM_WAVES / 2;
    if (is_late)
        lk_counted_barrier();

    int wave_row = lk_wave_id() / LK_GEMM_WAVES_N, wave_column = gemm_wave_corner().column;
    int current = 0, step = 0;
    LK_NO_UNROLL
    do {
        char *stage = lds + current;
        current = gemm_next_stage(current, GEMM_STAGE_BYTES, LK_GEMM_STAGES);
        int next_k = gemm_fast_k(steps, step + 1, LK_GEMM_K);

        GEMM_COLUMNS columns;
        GEMM_ROWS(GEMM_UPPER_M) upper;
        GEMM_LOAD_COLUMNS(&columns, GEMM_B(bind_lds)(stage + GEMM_B_AT), GEMM_B(lds_tile)(),
                          wave_column, 0, GEMM_OWN(scales_of_step)(lds, step));
        GEMM_LOAD_ROWS(&upper, GEMM_A(bind_lds)(stage), GEMM_A(lds_tile)(), wave_row * GEMM_UPPER_M,
                       0, GEMM_OWN(scales_of_step)(lds, step), wave_row * GEMM_WAVE_M);
#if LK_GEMM_SCALE_BLOCK
        GEMM_OWN(advance_scales)(&scales, lds, steps, step);
#endif
        if (step > 0)
            GEMM_LOWER(stash)(&copies.lower, stage + GEMM_LOWER_AT, args, a,
                              gemm_fast_k(steps, step, LK_GEMM_K));
        GEMM_LOWER(fetch)(&copies.lower, lds + current + GEMM_LOWER_AT, a, next_k);
        GEMM_OWN(begin_products)();
        GEMM_MULTIPLY(sums, 0, &upper, &columns);
        GEMM_OWN(end_products)();

        GEMM_ROWS(GEMM_LOWER_M) lower;
        GEMM_LOAD_ROWS(&lower, GEMM_LOWER(bind_lds)(stage + GEMM_LOWER_AT), GEMM_LOWER(lds_tile)(),
                       wave_row * GEMM_LOWER_M, 0, GEMM_OWN(scales_of_step)(lds, step),
                       wave_row * GEMM_WAVE_M + GEMM_UPPER_M);
        GEMM_OWN(stash_upper)(&copies, stage, args, a, b, next_k);
        GEMM_OWN(fetch_upper)(&copies, stage, a, b, gemm_fast_k(steps, step + 2, LK_GEMM_K));
        GEMM_OWN(begin_products)();
        GEMM_MULTIPLY(sums, GEMM_UPPER_M, &lower, &columns);
        GEMM_OWN(end_products)();
    } while (++step < steps.count);

    if (!is_late)
        lk_counted_barrier();
}
