/* The f64 forms of the functions in math.h. They use only arithmetic that every target rounds
 * correctly. */
#ifndef LANEKIT_INTERNAL_WIDE_MATH_H
#define LANEKIT_INTERNAL_WIDE_MATH_H

#include <lanekit/target/compiler.h>

/* Horner's rule, highest power first. */
#define LKI_HORNER(T, fused, x, ...)                                            \
    __extension__({                                                             \
        const T lki_terms[] = {__VA_ARGS__};                                    \
        T lki_sum = lki_terms[0];                                               \
        LKI_UNROLL                                                              \
        for (unsigned lki_i = 1; lki_i < sizeof lki_terms / sizeof(T); lki_i++) \
            lki_sum = fused(lki_sum, x, lki_terms[lki_i]);                      \
        lki_sum;                                                                \
    })
#define LKI_WIDE_POLYNOMIAL(x, ...) LKI_HORNER(double, lki_wide_fma, x, __VA_ARGS__)

/* A constant with its rest has twice the precision. */
#define LKI_LN2 0x1.62e42fefa39efp-1
#define LKI_LN2_REST 0x1.abc9e3b39803fp-56
#define LKI_HALF_PI 0x1.921fb54442d18p0
#define LKI_HALF_PI_REST 0x1.1a62633145c07p-54

/* An angle as whole quarter turns and the rest, in radians. */
typedef struct lki_angle {
    int turns;
    double rest;
} lki_angle;

LK_HOST_DEVICE uint64_t lki_wide_bits_of(double value)
{
    uint64_t bits;
    LKI_COPY(&bits, &value, sizeof bits);
    return bits;
}

LK_HOST_DEVICE double lki_double_of(uint64_t bits)
{
    double value;
    LKI_COPY(&value, &bits, sizeof value);
    return value;
}

LK_HOST_DEVICE double lki_power_of_two(int exponent)
{
    return lki_double_of((uint64_t)(exponent + 1023) << 52);
}

LK_HOST_DEVICE double lki_wide_fma(double a, double b, double c)
{
    return __builtin_fma(a, b, c);
}

LK_HOST_DEVICE double lki_wide_sqrt(double x)
{
    return __builtin_sqrt(x);
}

LK_HOST_DEVICE double lki_wide_rsqrt(double x)
{
    return 1 / __builtin_sqrt(x);
}

LK_HOST_DEVICE double lki_wide_floor(double x)
{
    return __builtin_floor(x);
}

/* |x|, but at most `most`, which also stands in for NaN. */
LK_HOST_DEVICE double lki_wide_size(double x, double most)
{
    return __builtin_fabs(x) < most ? __builtin_fabs(x) : most;
}

/* e^r - 1 by Taylor's series, for an r within ln(2) / 2 of zero. */
LK_HOST_DEVICE double lki_small_expm1(double r)
{
    double rest = LKI_WIDE_POLYNOMIAL(r, 1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800,
                                      1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040,
                                      1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5);
    return lki_wide_fma(r * r, rest, r);
}

/* The number 2^exponent * (1 + fraction). */
typedef struct lki_exponential {
    int exponent;
    double fraction;
} lki_exponential;

LK_HOST_DEVICE lki_exponential lki_exponential_of(double x)
{
    double whole = __builtin_rint(x * 0x1.71547652b82fep0);
    double rest = lki_wide_fma(-whole, LKI_LN2_REST, lki_wide_fma(-whole, LKI_LN2, x));
    lki_exponential power = {(int)whole, lki_small_expm1(rest)};
    return power;
}

/* The exponent may be beyond a double's, so it is applied in halves, of which the first is exact.
 */
LK_HOST_DEVICE double lki_value_of_exponential(lki_exponential power)
{
    int half = power.exponent / 2;
    return (1 + power.fraction) * lki_power_of_two(half) * lki_power_of_two(power.exponent - half);
}

LK_HOST_DEVICE double lki_wide_exp(double x)
{
    lki_exponential power = lki_exponential_of(__builtin_copysign(lki_wide_size(x, 800), x));
    return x != x ? x : lki_value_of_exponential(power);
}

LK_HOST_DEVICE double lki_wide_exp2(double x)
{
    double bounded = __builtin_copysign(lki_wide_size(x, 1100), x);
    double whole = __builtin_rint(bounded), part = bounded - whole;
    lki_exponential power = {(int)whole,
                             lki_small_expm1(lki_wide_fma(part, LKI_LN2, part * LKI_LN2_REST))};
    return x != x ? x : lki_value_of_exponential(power);
}

LK_HOST_DEVICE double lki_wide_log(double x)
{
    bool tiny = x < 0x1p-1022;
    uint64_t bits = lki_wide_bits_of(tiny ? x * 0x1p52 : x);
    /* x = 2^exponent * (1 + f), with 1 + f from sqrt(1/2) to sqrt(2). */
    int exponent = (int)((int64_t)(bits - UINT64_C(0x3FE6A09E667F3BCD)) >> 52);
    double f = lki_double_of(bits - ((uint64_t)exponent << 52)) - 1;
    /* log(1 + f) is 2 atanh(s). Its first term, 2s, is f - sf, which hides the rounding of s. */
    double s = f / (2 + f), square = s * s;
    double series = LKI_WIDE_POLYNOMIAL(square, 2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13,
                                        2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3);
    double whole = exponent - (tiny ? 52 : 0);
    double small = lki_wide_fma(s, lki_wide_fma(series, square, -f), whole * LKI_LN2_REST);
    double result = lki_wide_fma(whole, LKI_LN2, f + small);
    return x > 0 && x < __builtin_huge_val() ? result
           : x == 0                          ? -__builtin_huge_val()
           : x < 0                           ? lki_double_of(UINT64_C(0x7FF8) << 48)
                                             : x;
}

LK_HOST_DEVICE double lki_wide_tanh(double x)
{
    lki_exponential power = lki_exponential_of(2 * lki_wide_size(x, 20));
    double scale = lki_power_of_two(power.exponent);
    double less_one = lki_wide_fma(scale, power.fraction, scale - 1);
    return x != x ? x : __builtin_copysign(less_one / (less_one + 2), x);
}

/* The coefficients are Chebyshev fits: of erf(x) / x - 1 below 1, and of erfc(x) e^(x^2) above. */
LK_HOST_DEVICE double lki_wide_erf(double x)
{
    double size = lki_wide_size(x, 6), square = size * size, t = (size - 3) / (size + 3);
    double near = LKI_WIDE_POLYNOMIAL(
        square, -7.795898827002142e-10, 1.3720064546777686e-08, -1.6208483801871705e-07,
        1.6447424703317362e-06, -1.492473690741966e-05, 0.00012055294904839707,
        -0.0008548325975389692, 0.0052239776071164225, -0.02686617064323777, 0.11283791670945006,
        -0.37612638903183543, 0.12837916709551256);
    double far = LKI_WIDE_POLYNOMIAL(
        t, 1.2801900862962662e-06, 2.023603179641757e-06, -8.008021319412685e-06,
        -1.284889451252353e-05, 6.406182073530546e-05, 4.525472635483354e-05,
        -0.0005970623517093284, 0.0007077464443901538, 0.004269136347508256, -0.024392499318273194,
        0.07166583719774874, -0.15011593650078744, 0.24560380171233195, -0.32623356004303716,
        0.17900115118138996);
    double value =
        size < 1 ? lki_wide_fma(near, size, size) : lki_wide_fma(-far, lki_wide_exp(-square), 1);
    return x != x ? x : __builtin_copysign(value, x);
}

/* The upper half of a product of 128 bits. */
LK_HOST_DEVICE uint64_t lki_upper_product(uint64_t a, uint64_t b)
{
    uint64_t a_low = (uint32_t)a, b_low = (uint32_t)b;
    uint64_t middle = (a >> 32) * b_low + (a_low * b_low >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) + ((a_low * (b >> 32) + (uint32_t)middle) >> 32);
}

/* Payne and Hanek's way. Of 2 / pi, only 192 bits matter: those before them give whole turns, and
 * those after them too little. The words are chosen by comparisons, since an index would need
 * memory. */
LK_HOST_DEVICE lki_angle lki_reduce_large_wide_angle(double size)
{
    const uint64_t two_over_pi[] = {0,
                                    0xA2F9836E4E441529,
                                    0xFC2757D1F534DDC0,
                                    0xDB6295993C439041,
                                    0xFE5163ABDEBBC561,
                                    0xB7246E3A424DD2E0,
                                    0x06492EEA09D1921C,
                                    0xFE1DEB1CB129A73E,
                                    0xE88235F52EBB4484,
                                    0xE99C7026B45F7E41,
                                    0x3991D639835339F4,
                                    0x9C845F8BBDF9283B,
                                    0x1FF897FFDE05980F,
                                    0xEF2F118B5A0A6D1F,
                                    0x6D367ECF27CB09B7,
                                    0x4F463F669E5FEA2D,
                                    0x7527BAC7EBE5F17B,
                                    0x3D0739F78A5292EA,
                                    0x6BFB5FB11F8D5D08,
                                    0x56033046FC7B6BAB};
    const uint64_t one = UINT64_C(1) << 52, bits = lki_wide_bits_of(size);
    uint64_t mantissa = one | bits % one, words[4] = {0};
    int first_bit = (int)(bits >> 52) - 1075 + 62, shift = first_bit % 64;
    LKI_UNROLL
    for (int first = 0; first < 17; first++) {
        LKI_UNROLL
        for (int i = 0; i < 4; i++)
            words[i] = first <= first_bit / 64 ? two_over_pi[first + i] : words[i];
    }
    LKI_UNROLL
    for (int i = 0; i < 3; i++)
        words[i] = words[i] << shift | words[i + 1] >> 1 >> (63 - shift);
    /* The product counts quarter turns, with two bits before its point. */
    uint64_t carried = lki_upper_product(mantissa, words[2]), low = mantissa * words[1] + carried;
    uint64_t high = mantissa * words[0] + lki_upper_product(mantissa, words[1]) + (low < carried);
    uint64_t turns = (high + (UINT64_C(1) << 61)) >> 62;
    int64_t part = (int64_t)(high - (turns << 62) + (low >> 63));
    double head = (double)part;
    double tail = lki_wide_fma((double)(int64_t)low, 0x1p-64, (double)(part - (int64_t)head));
    double small = lki_wide_fma(head, LKI_HALF_PI_REST, tail * LKI_HALF_PI);
    lki_angle angle = {(int)turns, lki_wide_fma(head, LKI_HALF_PI, small) * 0x1p-62};
    return angle;
}

LK_HOST_DEVICE lki_angle lki_reduce_wide_angle(double size)
{
    if (size > 0x1p30)
        return lki_reduce_large_wide_angle(size);
    double nearest = __builtin_rint(size * 0x1.45f306dc9c883p-1);
    double rest =
        lki_wide_fma(-nearest, LKI_HALF_PI_REST, lki_wide_fma(-nearest, LKI_HALF_PI, size));
    lki_angle angle = {(int)nearest, lki_wide_fma(nearest, 0x1.f1976b7ed8fbcp-110, rest)};
    return angle;
}

/* sin(|x| + turns * pi / 2), by Taylor's series. */
LK_HOST_DEVICE double lki_wide_turned_sine(double x, int turns)
{
    bool finite = __builtin_fabs(x) < __builtin_huge_val();
    lki_angle angle = lki_reduce_wide_angle(finite ? __builtin_fabs(x) : 0.0);
    double r = angle.rest, square = r * r;
    turns += angle.turns;
    double odd =
        LKI_WIDE_POLYNOMIAL(square, 1.0 / 355687428096000, -1.0 / 1307674368000, 1.0 / 6227020800,
                            -1.0 / 39916800, 1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6);
    double cosine =
        LKI_WIDE_POLYNOMIAL(square, 1.0 / 20922789888000, -1.0 / 87178291200, 1.0 / 479001600,
                            -1.0 / 3628800, 1.0 / 40320, -1.0 / 720, 1.0 / 24, -0.5, 1.0);
    double value = turns & 1 ? cosine : lki_wide_fma(r * square, odd, r);
    return !finite ? lki_double_of(UINT64_C(0x7FF8) << 48) : turns & 2 ? -value : value;
}

LK_HOST_DEVICE double lki_wide_sin(double x)
{
    return lki_wide_turned_sine(x, lki_wide_bits_of(x) >> 63 ? 2 : 0);
}

LK_HOST_DEVICE double lki_wide_cos(double x)
{
    return lki_wide_turned_sine(x, 1);
}

#endif
