/* A block's work on one tile of C. The including file has defined the operands and a main loop. */
#include <lanekit/kernels/gemm/store.h>

/* The first of the waves that share k adds the others' sums to its own, in a fixed order. */
LK_DEVICE void GEMM_OWN(join_layers)(gemm_sums *sums, char *lds)
{
#if LK_GEMM_WAVES_K > 1
    LK_SHARED(gemm_sum) handed =
        lk_bind_shared((gemm_sum *)lds, GEMM_OWN(handed_bytes) / sizeof(gemm_sum));
    lk_tile tile = lk_tile_strided((LK_GEMM_WAVES_K - 1) * LK_GEMM_M, LK_GEMM_N, LK_GEMM_N);
    lk_point wave = gemm_wave_corner();
    int layer = GEMM_OWN(wave_layer)();
    if (layer > 0) {
        lk_sums_store_fast(handed, tile, (layer - 1) * LK_GEMM_M + wave.row, wave.column, sums);
        LK_CLEAR(*sums);
    }
    lk_shared_barrier();
    if (layer == 0) {
        LK_STATIC_FOR (other, LK_GEMM_WAVES_K - 1) {
            gemm_sums theirs;
            lk_sums_load_fast(&theirs, handed, tile, other * LK_GEMM_M + wave.row, wave.column);
            lk_sums_combine(sums, GEMM_ADD, &theirs);
        }
    }
    lk_shared_barrier();
#else
    (void)sums, (void)lds;
#endif
}

LK_DEVICE void GEMM_OWN(sum_job)(gemm_sums *sums, lk_gemm_arguments args, gemm_job job, char *lds)
{
    /* The problem counts values of k, and from here on elements are counted. */
    job.first_k /= GEMM_PACKING;
    job.depth /= GEMM_PACKING;
    gemm_panel a = gemm_panel_of(job, job.first_row, lk_min(args.m - job.first_row, LK_GEMM_M),
                                 args.transpose_a);
    gemm_panel b = gemm_panel_of(job, job.first_column,
                                 lk_min(args.n - job.first_column, LK_GEMM_N), !args.transpose_b);
    GEMM_A(locate)(&a, args, args.a, job.a_offset / GEMM_PACKING, args.lda / GEMM_PACKING);
    GEMM_B(locate)(&b, args, args.b, job.b_offset / GEMM_PACKING, args.ldb / GEMM_PACKING);
#if LK_GEMM_SCALE_BLOCK
    a.obstacles |= !GEMM_OWN(find_scales)(&args, job.matrix);
#endif
    GEMM_OWN(copies) copies;
#if LK_IS_EMULATED
    /* GCC warns when the parts that no step has loaded yet are duplicated. */
    __builtin_memset(&copies, 0, sizeof copies);
#endif
    GEMM_OWN(aim)(&copies, args, a, b);

    /* Where the fast loads cannot be used, every step is ragged, and is a pass of its own. */
    bool allows_fast = (a.obstacles | b.obstacles) == 0;
    LK_NO_UNROLL
    for (int left = job.depth; left > 0;) {
        int last_k = (left - 1) & -LK_GEMM_K;
        gemm_steps steps = {allows_fast ? (int)((unsigned)last_k / LK_GEMM_K) + 1 : 1, last_k,
                            left - last_k, !allows_fast || left % GEMM_WIDTH != 0};
        left = allows_fast ? 0 : last_k;
        GEMM_OWN(run_steps)(sums, copies, lds, args, a, b, steps);
        /* The copies past the last step still write their zeros. */
        if (GEMM_IS_DIRECT)
            lk_async_wait_until(0);
        lk_shared_barrier();
    }
    GEMM_OWN(join_layers)(sums, lds);
}

LK_DEVICE void gemm_do_job(lk_gemm_arguments args, gemm_job job, char *lds)
{
    gemm_sums sums;
    LK_CLEAR(sums);
    GEMM_OWN(sum_job)(&sums, args, job, lds);
    GEMM_OWN(store_job)(args, job, &sums);
}

#ifndef LK_GEMM_A_LAYOUT
LK_DEVICE void GEMM_OWN(tile)(lk_gemm_arguments args, int row, int column, char *lds)
{
    gemm_do_job(args, gemm_job_at(args, row, column), lds);
}

LK_DEVICE void GEMM_OWN(sum)(gemm_sums *sums, lk_gemm_arguments args, int row, int column,
                             char *lds)
{
    GEMM_OWN(sum_job)(sums, args, gemm_job_at(args, row, column), lds);
}

LK_DEVICE void GEMM_OWN(store)(lk_gemm_arguments args, int row, int column, gemm_sums *sums)
{
    GEMM_OWN(store_job)(args, gemm_job_at(args, row, column), sums);
}
#endif
