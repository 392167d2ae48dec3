/* From a GEMM's finished sums to C, eight neighbours in a row at a time. The including file defines
 * the type gemm_sum, and may define LK_GEMM_EPILOGUE. */
#include <lanekit/kernels/gemm_arguments.h>
#include <lanekit/pointer.h>

enum { GEMM_RUN = 8 };
typedef LK_STATIC_BUFFER(gemm_sum, GEMM_RUN) gemm_run;
typedef LK_STATIC_BUFFER(float, GEMM_RUN) gemm_floats;
typedef LK_STATIC_BUFFER(uint16_t, GEMM_RUN) gemm_halves;

/* Where a run lies in C, and how many of its elements are inside. */
typedef struct gemm_spot {
    int64_t offset;
    int row, column, count;
} gemm_spot;

LK_DEVICE bool gemm_is_narrow(lk_type type)
{
    return type == LK_F16 || type == LK_BF16;
}

/* Of a vector that has one for each column. */
LK_DEVICE gemm_floats gemm_load_columns(const float *vector, int n, gemm_spot spot)
{
    gemm_floats values;
    lk_load(&values, lk_bind_global(vector, n), spot.column & INT32_MAX);
    return values;
}

/* For loops that are compiled once, in which the values take turns at the front. */
LK_DEVICE void gemm_shift_in(gemm_floats *values, float last)
{
    LK_STATIC_FOR (i, GEMM_RUN - 1)
        LK_AT(*values, i) = LK_AT(*values, i + 1);
    LK_AT(*values, GEMM_RUN - 1) = last;
}

LK_DEVICE float gemm_widen(lk_type type, uint16_t bits)
{
    lk_f16 half = {bits};
    lk_bf16 brain = {bits};
    return type == LK_F16 ? lk_to_f32(half) : lk_to_f32(brain);
}

/* Unrolled, the ragged case would take registers that the sums still hold. */
LK_DEVICE gemm_floats gemm_load_addend(const void *addend, lk_type type, gemm_spot spot)
{
    const float *wide = (const float *)addend + spot.offset;
    const uint16_t *narrow = (const uint16_t *)addend + spot.offset;
    gemm_floats values;
    LK_CLEAR(values);
    if (spot.count >= GEMM_RUN && gemm_is_narrow(type) && lk_is_aligned(narrow, 16)) {
        gemm_halves bits;
        lk_load_from(&bits, narrow, GEMM_RUN);
        LK_STATIC_FOR (i, GEMM_RUN)
            LK_AT(values, i) = gemm_widen(type, LK_AT(bits, i));
    } else if (spot.count >= GEMM_RUN && !gemm_is_narrow(type) && lk_is_aligned(wide, 16)) {
        lk_load_from(&values, wide, GEMM_RUN);
    } else {
        LK_NO_UNROLL
        for (int i = 0; i < GEMM_RUN; i++) {
            int inside = lk_min(i, spot.count - 1);
            gemm_shift_in(&values,
                          gemm_is_narrow(type) ? gemm_widen(type, narrow[inside]) : wide[inside]);
        }
    }
    return values;
}

LK_DEVICE void gemm_store_floats(void *c, lk_type type, gemm_spot spot, gemm_floats values)
{
    if (!gemm_is_narrow(type)) {
        lk_store_to((float *)c + spot.offset, &values, spot.count);
        return;
    }
    gemm_halves bits;
    if (type == LK_F16) {
        LK_STATIC_FOR (i, GEMM_RUN)
            LK_AT(bits, i) = LK_CONVERT(lk_f16, LK_AT(values, i)).bits;
    } else {
        LK_STATIC_FOR (i, GEMM_RUN)
            LK_AT(bits, i) = LK_CONVERT(lk_bf16, LK_AT(values, i)).bits;
    }
    lk_store_to((uint16_t *)c + spot.offset, &bits, spot.count);
}

LK_DEVICE gemm_floats gemm_activate(lk_activation activation, gemm_floats values)
{
    LK_NO_UNROLL
    for (int turn = 0; turn < GEMM_RUN; turn++)
        gemm_shift_in(&values, lk_activate(activation, LK_AT(values, 0)));
    return values;
}

LK_DEVICE gemm_floats gemm_fuse(lk_gemm_arguments args, gemm_spot spot, gemm_floats values)
{
    if (args.a_scales || args.b_scales) {
        float a_scale = args.a_scales ? args.a_scales[args.a_scale_per_row ? spot.row : 0] : 1.0F;
        gemm_floats b_scales;
        if (args.b_scale_per_column)
            b_scales = gemm_load_columns(args.b_scales, args.n, spot);
        else
            LK_FILL(b_scales, args.b_scales ? args.b_scales[0] : 1.0F);
        LK_STATIC_FOR (i, GEMM_RUN)
            LK_AT(values, i) *= a_scale * LK_AT(b_scales, i);
    }
    if (args.beta != 0) {
        gemm_floats addend = gemm_load_addend(args.addend, args.out_type, spot);
        LK_STATIC_FOR (i, GEMM_RUN)
            LK_AT(values, i) = lk_fma(args.beta, LK_AT(addend, i), LK_AT(values, i));
    }
    if (args.bias) {
        gemm_floats bias = gemm_load_columns(args.bias, args.n, spot);
        LK_STATIC_FOR (i, GEMM_RUN)
            LK_AT(values, i) += LK_AT(bias, i);
    }
    if (args.activation == LK_ACTIVATION_RELU) {
        LK_STATIC_FOR (i, GEMM_RUN)
            LK_AT(values, i) = lk_relu(LK_AT(values, i));
    } else if (args.activation != LK_ACTIVATION_NONE) {
        values = gemm_activate(args.activation, values);
    }
    return values;
}

/* Exact, where floats would round above 2^24. It wraps, as the sums do. */
LK_DEVICE void gemm_finish_integers(lk_gemm_arguments args, gemm_spot spot, gemm_run sums)
{
    LK_STATIC_BUFFER(uint32_t, GEMM_RUN) results;
    uint32_t alpha = args.has_alpha ? (uint32_t)(int)args.alpha : 1,
             beta = (uint32_t)(int)args.beta;
    lk_load_from(&results, (const uint32_t *)(beta ? args.addend : args.c) + spot.offset,
                 beta ? spot.count : 0);
    LK_STATIC_FOR (i, GEMM_RUN)
        LK_AT(results, i) = alpha * (uint32_t)LK_AT(sums, i) + beta * LK_AT(results, i);
    lk_store_to((uint32_t *)args.c + spot.offset, &results, spot.count);
}

LK_DEVICE void gemm_finish(lk_gemm_arguments args, gemm_spot spot, gemm_run sums)
{
    if (LK_TYPE_OF(gemm_sum) == LK_I32 && args.out_type == LK_I32) {
        gemm_finish_integers(args, spot, sums);
        return;
    }
    gemm_floats values;
    LK_STATIC_FOR (i, GEMM_RUN)
        LK_AT(values, i) = (float)LK_AT(sums, i) * (args.has_alpha ? args.alpha : 1.0F);
#ifndef LK_GEMM_UNFUSED
    values = gemm_fuse(args, spot, values);
#endif
#ifdef LK_GEMM_EPILOGUE
    LK_STATIC_FOR (i, GEMM_RUN)
        if (i < spot.count)
            LK_AT(values, i) = LK_GEMM_EPILOGUE(LK_AT(values, i), spot.row, (spot.column + i));
#endif
    gemm_store_floats(args.c, args.out_type, spot, values);
}
