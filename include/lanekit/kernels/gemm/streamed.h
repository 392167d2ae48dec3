/* The main loop in which all waves keep in step, and read their operands from LDS as they multiply.
 * Other blocks on the compute unit fill the time that this one waits. */
#if !LK_GEMM_SCALE_BLOCK
#include <lanekit/kernels/gemm/multiply.h>
#endif

typedef struct GEMM_OWN(copies) {
    GEMM_A(copy) a;
    GEMM_B(copy) b;
} GEMM_OWN(copies);

LK_DEVICE void GEMM_OWN(aim)(GEMM_OWN(copies) * copies, lk_gemm_arguments args, gemm_panel a,
                             gemm_panel b)
{
    GEMM_B(aim)(&copies->b, args, b);
    GEMM_A(aim)(&copies->a, args, a);
}

LK_DEVICE void GEMM_OWN(fetch)(GEMM_OWN(copies) * copies, char *stage, gemm_panel a, gemm_panel b,
                               int k)
{
    GEMM_B(fetch)(&copies->b, stage + GEMM_B_AT, b, k);
    GEMM_A(fetch)(&copies->a, stage, a, k);
}

LK_DEVICE void GEMM_OWN(stash)(GEMM_OWN(copies) * copies, char *stage, lk_gemm_arguments args,
                               gemm_panel a, gemm_panel b, int k)
{
    GEMM_B(stash)(&copies->b, stage + GEMM_B_AT, args, b, k);
    GEMM_A(stash)(&copies->a, stage, args, a, k);
}

/* Fills the first stage, and starts the steps that the loop expects to be in flight. */
LK_DEVICE void GEMM_OWN(prime)(GEMM_OWN(copies) * copies, char *lds, lk_gemm_arguments args,
                               gemm_panel a, gemm_panel b, gemm_steps steps)
{
    GEMM_OWN(copies) first = copies[0];
    if (steps.starts_ragged) {
        GEMM_A(copy_ragged)(lds, args, a, steps.first_k);
        GEMM_B(copy_ragged)(lds + GEMM_B_AT, args, b, steps.first_k);
    } else {
        GEMM_B(fetch_first)(&first.b, lds + GEMM_B_AT, b, steps);
        GEMM_A(fetch_first)(&first.a, lds, a, steps);
    }
    LK_STATIC_FOR (ahead, GEMM_IS_DIRECT ? LK_GEMM_STAGES - 2 : GEMM_SETS)
        GEMM_OWN(fetch)(&copies[ahead % GEMM_SETS],
                        lds + GEMM_IS_DIRECT * (ahead + 1) * GEMM_STAGE_BYTES, a, b,
                        gemm_fast_k(steps, ahead + 1, LK_GEMM_K));
    if (!steps.starts_ragged)
        GEMM_OWN(stash)(&first, lds, args, a, b, steps.first_k);
}

LK_DEVICE void GEMM_OWN(run_steps)(gemm_sums *sums, GEMM_OWN(copies) aimed, char *lds,
                                   lk_gemm_arguments args, gemm_panel a, gemm_panel b,
                                   gemm_steps steps)
{
    GEMM_OWN(copies) copies[GEMM_SETS];
    LK_STATIC_FOR (set, GEMM_SETS)
        copies[set] = aimed;
#if LK_GEMM_SCALE_BLOCK
    GEMM_OWN(scales) scales;
    GEMM_OWN(prime_scales)(&scales, lds, args, a, b, steps);
#endif
    GEMM_OWN(prime)(copies, lds, args, a, b, steps);
    lk_point wave = gemm_wave_corner();
    int wave_k = GEMM_OWN(wave_layer)() * GEMM_WAVE_K;
    int current = 0, previous = (LK_GEMM_STAGES - 1) * GEMM_STAGE_BYTES, step = 0;
    LK_NO_UNROLL
    do {
        /* A step past the last multiplies zeros, which costs less than a way out of the loop. */
        LK_STATIC_FOR (set, GEMM_SETS) {
            int next = gemm_next_stage(current, GEMM_STAGE_BYTES, LK_GEMM_STAGES);
            if (GEMM_IS_DIRECT)
                lk_async_wait_until((LK_GEMM_STAGES - 2) * GEMM_STAGE_VECTORS);
            lk_shared_barrier();
#if LK_GEMM_SCALE_BLOCK
            GEMM_OWN(advance_scales)(&scales, lds, steps, step);
#endif
            if (GEMM_IS_DIRECT)
                GEMM_OWN(fetch)(copies, lds + previous, a, b,
                                gemm_fast_k(steps, step + LK_GEMM_STAGES - 1, LK_GEMM_K));
            lk_schedule_barrier();
#if LK_GEMM_SCALE_BLOCK
            GEMM_OWN(multiply_scaled)(sums, lds + current, wave, wave_k,
                                      GEMM_OWN(scales_of_step)(lds, step));
#else
            GEMM_OWN(multiply)(sums, lds + current, wave, wave_k);
#endif
            if (!GEMM_IS_DIRECT) {
                if (LK_GEMM_STAGES == 1)
                    lk_shared_barrier();
                GEMM_OWN(stash)(&copies[set], lds + next, args, a, b,
                                gemm_fast_k(steps, step + 1, LK_GEMM_K));
                GEMM_OWN(fetch)(&copies[set], lds, a, b,
                                gemm_fast_k(steps, step + 1 + GEMM_SETS, LK_GEMM_K));
            }
            if (GEMM_IS_DIRECT)
                previous = current;
            current = next;
            step++;
        }
    } while (step < steps.count);
}
