/* From any GEMM's finished sums to C, a run of up to eight neighbours in a row at a time. */
#ifndef LANEKIT_KERNELS_GEMM_EPILOGUE_H
#define LANEKIT_KERNELS_GEMM_EPILOGUE_H

#include <lanekit/kernels/gemm_arguments.h>
#include <lanekit/operators.h>
#include <lanekit/pointer.h>
#include <lanekit/tile.h>

enum { GEMM_RUN = 8 };
/* A buffer reaches 512 rows of floats that are this far apart. */
enum { GEMM_MOST_PITCH = 1 << 20 };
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

/* Loads this run's eight bias or scale values. */
LK_DEVICE gemm_floats gemm_load_columns(const float *vector, int n, gemm_spot spot)
{
    gemm_floats values;
    lk_load(&values, lk_bind_global(vector, n), spot.column & INT32_MAX);
    return values;
}

/* For loops that are compiled once, in which each value comes to the front in turn. */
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
    for (int i = 0; i < GEMM_RUN; i++)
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

/* Sums of integers that are stored as such travel through the epilogue as the bits of floats. */
LK_DEVICE float gemm_float_of_bits(int32_t sum)
{
    float bits;
    LKI_COPY(&bits, &sum, sizeof bits);
    return bits;
}
#define GEMM_AS_FLOAT(sum, keeps_bits) \
    ((keeps_bits) ? gemm_float_of_bits((int32_t)(sum)) : (float)(sum))

/* Integers wrap, as on the matrix cores. */
#define GEMM_ADD(a, b) \
    (LK_TYPE_OF(a) == LK_I32 ? (__typeof__(a))(int32_t)((uint32_t)(a) + (uint32_t)(b)) : (a) + (b))

/* This is exact where floats would round, above 2^24. It wraps, as the sums do. */
LK_DEVICE void gemm_finish_integers(lk_gemm_arguments args, gemm_spot spot, gemm_floats bits)
{
    LK_STATIC_BUFFER(uint32_t, GEMM_RUN) sums, results;
    LKI_COPY(&sums, &bits, sizeof sums);
    uint32_t alpha = args.has_alpha ? (uint32_t)(int)args.alpha : 1,
             beta = (uint32_t)(int)args.beta;
    lk_load_from(&results, (const uint32_t *)(beta ? args.addend : args.c) + spot.offset,
                 beta ? spot.count : 0);
    LK_STATIC_FOR (i, GEMM_RUN)
        LK_AT(results, i) = alpha * LK_AT(sums, i) + beta * LK_AT(results, i);
    lk_store_to((uint32_t *)args.c + spot.offset, &results, spot.count);
}

LK_DEVICE gemm_floats gemm_finish_floats(lk_gemm_arguments args, gemm_spot spot, gemm_floats values,
                                         bool is_fused)
{
    LK_STATIC_FOR (i, GEMM_RUN)
        LK_AT(values, i) *= args.has_alpha ? args.alpha : 1.0F;
    return is_fused ? gemm_fuse(args, spot, values) : values;
}

LK_DEVICE bool gemm_stores_sums_as_they_are(lk_gemm_arguments args)
{
    return !((uintptr_t)args.a_scales | (uintptr_t)args.b_scales | (uintptr_t)args.bias |
             (uintptr_t)args.activation) &&
           args.beta == 0 && (!args.has_alpha || args.alpha == 1);
}

/* The scale of row, or column, first + i of `count`. Absent scales are one. */
LK_DEVICE float gemm_scale_at(const float *scales, bool one_each, int first, int count, int i)
{
    lk_global_f32 all =
        lk_bind_global(scales + (one_each ? first : 0), one_each ? count - first : scales != NULL);
    float scale = lk_get(all, one_each ? i : 0);
    return scales ? scale : 1.0F;
}

/* Whether a wave's part of a matrix like C is whole, aligned runs that one buffer reaches. */
LK_DEVICE bool gemm_has_whole_runs(const void *matrix, lk_type type, gemm_spot corner, lk_tile part,
                                   int run)
{
    uint32_t bytes = gemm_is_narrow(type) ? 2 : 4, pitch = part.rows > 1 ? (uint32_t)part.pitch : 0;
    uint32_t start = (uint32_t)(uintptr_t)matrix + (uint32_t)corner.offset * bytes;
    uint32_t misaligned = (start | pitch * bytes) & (lk_min((uint32_t)run * bytes, 16U) - 1);
    return (misaligned | (uint32_t)part.columns % (uint32_t)run | (uint32_t)(part.pitch >> 32) |
            (uint32_t)part.pitch / GEMM_MOST_PITCH) == 0;
}

#endif
