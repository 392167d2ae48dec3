/* From a wave's sums to C. The usual epilogues are straight-line code, with every load before the
 * first store. The others go through a loop over the runs, so that they are compiled once. */
#include <lanekit/kernels/gemm/epilogue.h>
#include <lanekit/kernels/gemm/pack.h>

/* The type of C that gets straight-line code, beside that of the sums. */
typedef __typeof__(*LKI_PICK(sizeof(LK_GEMM_TYPE) == 1, (lk_bf16 *)0,
                             (LK_GEMM_TYPE *)0)) GEMM_OWN(usual);
/* Floats are worked on in place, which keeps them in the vectors that the matrix cores left. */
typedef LK_SUM_TILE(float, GEMM_WAVE_M, GEMM_WAVE_N, LK_GEMM_MMA_SIDE) GEMM_OWN(floats);
typedef __typeof__(*LKI_PICK(LK_TYPE_OF(gemm_sum) == LK_F32, (gemm_sums *)0,
                             (GEMM_OWN(floats) *)0)) GEMM_OWN(values);

/* A part of whole runs spans under 2^31 bytes, which spares the wide products. */
LK_DEVICE int GEMM_OWN(span_of_whole)(lk_tile part)
{
    LK_STATIC_ASSERT(GEMM_WAVE_M <= 512, "a wave has at most 512 rows");
    return ((part.rows - 1) * (int)part.pitch + part.columns) & (INT32_MAX / 4);
}

/* The wave's part of C, from its first element on. */
LK_DEVICE lk_tile GEMM_OWN(wave_part)(lk_gemm_arguments args, gemm_spot corner)
{
    return lk_tile_strided(lk_min(args.m - corner.row, GEMM_WAVE_M),
                           lk_min(corner.count, GEMM_WAVE_N), args.ldc);
}

/* Applies all but the activation. The addend is of the usual type, and its runs are whole. */
LK_DEVICE void GEMM_OWN(apply_linear)(GEMM_OWN(values) * values, lk_gemm_arguments args,
                                      gemm_spot corner)
{
    LK_ROW_VALUES(float, GEMM_WAVE_M, LK_GEMM_MMA_SIDE) rows;
    LK_COLUMN_VALUES(float, GEMM_WAVE_N, LK_GEMM_MMA_SIDE) columns;
    float alpha = args.has_alpha ? args.alpha : 1.0F;
    if (alpha != 1 || (!GEMM_IS_UNFUSED && (args.a_scales || args.b_scales))) {
        const float *a_scales = GEMM_IS_UNFUSED ? NULL : args.a_scales;
        const float *b_scales = GEMM_IS_UNFUSED ? NULL : args.b_scales;
        LK_STATIC_FOR (i, LK_SIZE(rows))
            LK_AT(rows, i) = gemm_scale_at(a_scales, args.a_scale_per_row, corner.row, args.m,
                                           lk_sums_row(*values, i));
        LK_STATIC_FOR (j, LK_SIZE(columns))
            LK_AT(columns, j) = gemm_scale_at(b_scales, args.b_scale_per_column, corner.column,
                                              args.n, lk_sums_column(*values, j));
        LK_STATIC_FOR (i, LK_SIZE(rows))
            LK_AT(rows, i) *= alpha;
        GEMM_EACH_PACK (i, p, *values)
            GEMM_PACK_AT(*values, i, p) =
                GEMM_PACK_AT(*values, i, p) * rows.lki_data[i] * GEMM_PACK_OF(columns, p);
    }
    if (!GEMM_IS_UNFUSED && args.beta != 0) {
        lk_tile part = GEMM_OWN(wave_part)(args, corner);
        /* Widened all at once, it would take as many registers as the sums. */
        LK_SUM_TILE(GEMM_OWN(usual), GEMM_WAVE_M, GEMM_WAVE_N, LK_GEMM_MMA_SIDE) addend;
        lk_sums_load_fast(&addend,
                          lk_bind_global((const GEMM_OWN(usual) *)args.addend + corner.offset,
                                         GEMM_OWN(span_of_whole)(part)),
                          part, 0, 0);
        LK_EACH_SUM (i, j, addend)
            LK_SUM_AT(*values, i, j) =
                lk_fma(args.beta, lk_to_f32(LK_SUM_AT(addend, i, j)), LK_SUM_AT(*values, i, j));
    }
    if (!GEMM_IS_UNFUSED && args.bias) {
        lk_global_f32 bias = lk_bind_global(args.bias + corner.column, corner.count);
        LK_STATIC_FOR (j, LK_SIZE(columns))
            LK_AT(columns, j) = lk_get(bias, lk_sums_column(*values, j));
        GEMM_EACH_PACK (i, p, *values)
            GEMM_PACK_AT(*values, i, p) += GEMM_PACK_OF(columns, p);
    }
}

/* Finishes and stores each run as `args` says. If C is of i32, the values hold integers' bits. */
LK_DEVICE void GEMM_OWN(store_runs)(lk_gemm_arguments args, lk_gemm_arguments left,
                                    gemm_spot corner, const GEMM_OWN(values) * values)
{
    (void)args;
    enum {
        RUN = sizeof(char[LK_SUM_RUN(*values)]),
        ACROSS = sizeof(char[LK_LANE_COLUMNS(*values)]) / RUN,
        RUNS = sizeof(char[LK_LANE_ROWS(*values)]) * ACROSS,
    };
    LK_NO_UNROLL
    for (int run = 0; run < RUNS; run++) {
        gemm_floats picked;
        LK_CLEAR(picked);
        LK_STATIC_FOR (held, LK_IS_EMULATED ? 1 : RUNS) {
            int wanted = LK_IS_EMULATED ? run : held;
            if (wanted != run)
                continue;
            LK_STATIC_FOR (p, RUN / GEMM_PACK)
                GEMM_PACK_OF(picked, p) =
                    GEMM_PACK_AT(*values, wanted / ACROSS, wanted % ACROSS * RUN / GEMM_PACK + p);
            /* This keeps compilers from merging the branches by way of scratch. */
            lk_schedule_barrier();
        }
        int row = lk_sums_row(*values, run / ACROSS);
        int column = lk_sums_column(*values, run % ACROSS * RUN);
        gemm_spot spot = {corner.offset + row * args.ldc + column, corner.row + row,
                          corner.column + column, lk_min(corner.count - column, (int)RUN)};
        if (spot.row >= args.m || spot.count <= 0)
            continue;
        if (LK_TYPE_OF(gemm_sum) == LK_I32 && args.out_type == LK_I32) {
            gemm_finish_integers(left, spot, picked);
            continue;
        }
        picked = gemm_finish_floats(left, spot, picked, !GEMM_IS_UNFUSED);
#ifdef LK_GEMM_EPILOGUE
        LK_STATIC_FOR (e, RUN)
            if (e < spot.count)
                LK_AT(picked, e) = LK_GEMM_EPILOGUE(LK_AT(picked, e), spot.row, (spot.column + e));
#endif
        gemm_store_floats(args.c, args.out_type, spot, picked);
    }
}

/* Sums of f64 take only alpha and beta, in their own precision. */
LK_DEVICE void GEMM_OWN(store_doubles)(lk_gemm_arguments args, gemm_spot corner,
                                       const gemm_sums *sums)
{
    LK_STATIC_FOR (i, LK_LANE_ROWS(*sums))
        LK_STATIC_FOR (pair, LK_LANE_COLUMNS(*sums) / 2) {
            int row = lk_sums_row(*sums, i), column = lk_sums_column(*sums, 2 * pair);
            int64_t offset = corner.offset + row * args.ldc + column;
            int count = corner.row + row < args.m ? corner.count - column : 0;
            LK_STATIC_BUFFER(double, 2) values;
            LK_CLEAR(values);
            if (!GEMM_IS_UNFUSED && args.beta_f64 != 0)
                lk_load_from(&values, (const double *)args.addend + offset, count);
            LK_STATIC_FOR (e, 2) {
                double *value = &LK_AT(values, e);
                *value = lk_fma(args.beta_f64, *value,
                                args.alpha_f64 * LK_SUM_AT(*sums, i, 2 * pair + e));
#ifdef LK_GEMM_EPILOGUE
                if (e < count)
                    *value =
                        LK_GEMM_EPILOGUE(*value, (corner.row + row), (corner.column + column + e));
#endif
            }
            lk_store_to((double *)args.c + offset, &values, count);
        }
}

LK_DEVICE void GEMM_OWN(store_job)(lk_gemm_arguments args, gemm_job job, gemm_sums *sums)
{
    lk_point wave = gemm_wave_corner();
    int row = job.first_row + wave.row, column = job.first_column + wave.column;
    if (GEMM_OWN(wave_layer)() != 0 || row >= args.m || column >= args.n)
        return;
    gemm_spot corner = {job.c_offset + row * args.ldc + column, row, column, args.n - column};
    if (LK_TYPE_OF(gemm_sum) == LK_F64) {
        GEMM_OWN(store_doubles)(args, corner, sums);
        return;
    }
    lk_tile part = GEMM_OWN(wave_part)(args, corner);
    bool is_usual = args.out_type == LK_TYPE_OF(GEMM_OWN(usual));
    bool keeps_integers = LK_TYPE_OF(gemm_sum) == LK_I32 && args.out_type == LK_I32;
    bool is_whole = gemm_has_whole_runs(args.c, args.out_type, corner, part, LK_SUM_RUN(*sums));

    GEMM_OWN(floats) converted;
    GEMM_OWN(values) *values = LKI_PICK(LK_TYPE_OF(gemm_sum) == LK_F32, sums, &converted);
    if (LK_TYPE_OF(gemm_sum) != LK_F32) {
        LK_EACH_SUM (i, j, *values)
            LK_SUM_AT(*values, i, j) = GEMM_AS_FLOAT(LK_SUM_AT(*sums, i, j), keeps_integers);
    }

    /* What is still to be applied. */
    lk_gemm_arguments left = args;
    left.a_scales = left.b_scales = left.bias = NULL;
    left.a_scale_per_row = left.b_scale_per_column = false;
    bool is_done = gemm_stores_sums_as_they_are(args);
    if (!is_done && !keeps_integers) {
        lk_gemm_arguments now = args;
        if (is_usual &&
            gemm_has_whole_runs(args.addend, args.out_type, corner, part, LK_SUM_RUN(*sums)))
            left.beta = 0;
        else
            now.beta = 0;
        GEMM_OWN(apply_linear)(values, now, corner);
        left.has_alpha = false;
        if (!GEMM_IS_UNFUSED && left.beta == 0 && args.activation == LK_ACTIVATION_RELU) {
            GEMM_EACH_PACK (i, p, *values)
                GEMM_PACK_AT(*values, i, p) = gemm_relu(GEMM_PACK_AT(*values, i, p));
            left.activation = LK_ACTIVATION_NONE;
        }
        is_done = left.beta == 0 && left.activation == LK_ACTIVATION_NONE;
    }

    is_done = is_done && !GEMM_HAS_OWN_EPILOGUE;
    if (is_done && is_whole && !gemm_is_narrow(args.out_type))
        lk_sums_store_fast(
            lk_bind_global((float *)args.c + corner.offset, GEMM_OWN(span_of_whole)(part)), part, 0,
            0, values);
    else if (is_done && is_whole && is_usual)
        lk_sums_store_fast(lk_bind_global((GEMM_OWN(usual) *)args.c + corner.offset,
                                          GEMM_OWN(span_of_whole)(part)),
                           part, 0, 0, values);
    else
        GEMM_OWN(store_runs)(args, left, corner, values);
}
