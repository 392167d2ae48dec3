/* Math for kernels, with no device library. Also usable on the host, with the C math library. */
#ifndef LANEKIT_MATH_H
#define LANEKIT_MATH_H

#include <lanekit/target/math.h>
#include <lanekit/target/soft_float.h>

#define LK_INFINITY __builtin_huge_valf()

/* For any one arithmetic type. Of a number and a NaN, they give the number. */
#define lk_min(a, b) LKI_EXTREME(lki_least, <, lki_fminf, a, b)
#define lk_max(a, b) LKI_EXTREME(lki_most, >, lki_fmaxf, a, b)
#define lk_abs(x)                                                                     \
    __extension__({                                                                   \
        LKI_AUTO lki_signed = (x);                                                    \
        LKI_SAME_TYPE(__typeof__(lki_signed), float)                                  \
            ? (__typeof__(lki_signed))lki_fabsf((float)lki_signed)                    \
            : (__typeof__(lki_signed))(lki_signed > 0 ? lki_signed : 0 - lki_signed); \
    })

#define LKI_EXTREME(x, beats, for_floats, a, b)                                  \
    __extension__({                                                              \
        LKI_AUTO x##_a = (a);                                                    \
        LKI_AUTO x##_b = (b);                                                    \
        typedef __typeof__(x##_a + x##_b) x##_type;                              \
        LKI_SAME_TYPE(x##_type, float) ? (x##_type)for_floats((float)x##_a, (float)x##_b) \
        : x##_b beats x##_a || x##_a != x##_a ? (x##_type)x##_b : (x##_type)x##_a; \
    })

LK_HOST_DEVICE float lki_fabsf(float x)
{
    return lki_float_of(lki_bits_of(x) & 0x7FFFFFFF);
}

/* a * b + c, rounded once. */
LK_HOST_DEVICE float lk_fma(float a, float b, float c)
{
    return lki_fma(a, b, c);
}

LK_HOST_DEVICE float lk_exp2(float x)
{
    return lki_exp2(x);
}

LK_HOST_DEVICE float lk_exp(float x)
{
    const float log2e = 0x1.715476p0F, log2e_rest = 0x1.4ae0cp-26F, ln2 = 0x1.62e43p-1F;
    x = x < -128.0F ? -128.0F : x > 128.0F ? 128.0F : x;
    /* What the product loses would cost up to 60 ulp, so it is applied as a factor. */
    float power = x * log2e;
    float lost = lk_fma(x, log2e_rest, lk_fma(x, log2e, -power));
    return lk_exp2(power) * lk_fma(lost, ln2, 1.0F);
}

#endif
