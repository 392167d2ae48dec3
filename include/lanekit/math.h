/* Math functions for kernels, which need no device library. They also work on the host, with the C
 * math library. docs/reference.md gives each function's error. */
#ifndef LANEKIT_MATH_H
#define LANEKIT_MATH_H

#include <lanekit/internal/wide_math.h>
#include <lanekit/target/math.h>
#include <lanekit/target/soft_float.h>

#define LK_INFINITY __builtin_huge_valf()

/* These return the minimum and the maximum of two values of one arithmetic type. Given a number and
 * a NaN, they return the number. */
#define lk_min(a, b) LKI_EXTREME(lki_least, <, lki_fminf, a, b)
#define lk_max(a, b) LKI_EXTREME(lki_most, >, lki_fmaxf, a, b)
/* Returns the absolute value of x, of any arithmetic type. */
#define lk_abs(x)                                                                 \
    __extension__({                                                               \
        LKI_AUTO lki_signed = (x);                                                \
        LKI_SAME_TYPE(__typeof__(lki_signed), float)                              \
        ? (__typeof__(lki_signed))lki_fabsf((float)lki_signed)                    \
        : (__typeof__(lki_signed))(lki_signed > 0 ? lki_signed : 0 - lki_signed); \
    })

#define LKI_EXTREME(x, beats, for_floats, a, b)                                                  \
    __extension__({                                                                              \
        LKI_AUTO x##_a = (a);                                                                    \
        LKI_AUTO x##_b = (b);                                                                    \
        typedef __typeof__(x##_a + x##_b) x##_type;                                              \
        LKI_SAME_TYPE(x##_type, float)        ? (x##_type)for_floats((float)x##_a, (float)x##_b) \
        : x##_b beats x##_a || x##_a != x##_a ? (x##_type)x##_b                                  \
                                              : (x##_type)x##_a;                                 \
    })

LK_HOST_DEVICE bool lki_is_nan(float x)
{
    return x != x;
}

LK_HOST_DEVICE float lki_fabsf(float x)
{
    return lki_float_of(lki_bits_of(x) & 0x7FFFFFFF);
}

/* Returns a * b + c, rounded once. */
LK_HOST_DEVICE float lk_fma(float a, float b, float c)
{
    return lki_fma(a, b, c);
}

/* Returns 2^x. */
LK_HOST_DEVICE float lk_exp2(float x)
{
    return lki_exp2(x);
}

/* Returns 2^x, but zero in place of a subnormal result. It takes one instruction, where lk_exp2
 * takes five on AMD. */
LK_HOST_DEVICE float lk_exp2_normal(float x)
{
    return lki_exp2_normal(x);
}

/* Returns e^x. */
LK_HOST_DEVICE float lk_exp(float x)
{
    const float log2e = 0x1.715476p0F, log2e_rest = 0x1.4ae0cp-26F, ln2 = 0x1.62e43p-1F;
    x = x < -128.0F ? -128.0F : x > 128.0F ? 128.0F : x;
    /* The product's rounding error would cost up to 60 ulp, so a factor corrects for it. */
    float power = x * log2e;
    float lost = lk_fma(x, log2e_rest, lk_fma(x, log2e, -power));
    return lk_exp2(power) * lk_fma(lost, ln2, 1.0F);
}

/* The polynomials below are minimax fits or Taylor series. */
#define LKI_POLYNOMIAL(x, ...) LKI_HORNER(float, lk_fma, x, __VA_ARGS__)

LK_HOST_DEVICE float lki_with_sign_of(float size, float x)
{
    return lki_float_of(lki_bits_of(size) | (lki_bits_of(x) & 0x80000000));
}

/* Returns the natural logarithm. It avoids the hardware's log2, whose relative error is large near
 * 1. */
LK_HOST_DEVICE float lk_log(float x)
{
    bool tiny = x < 0x1p-126F;
    uint32_t bits = lki_bits_of(tiny ? x * 0x1p23F : x);
    /* x = 2^exponent * (1 + f), with 1 + f from sqrt(1/2) to sqrt(2). */
    int exponent = (int)(bits - 0x3F3504F3) >> 23;
    float f = lki_float_of(bits - ((uint32_t)exponent << 23)) - 1;
    float rest =
        LKI_POLYNOMIAL(f, -0.0762306079F, 0.129055023F, -0.132429808F, 0.141816348F, -0.166090563F,
                       0.200019851F, -0.250015855F, 0.333333254F, -0.499999881F);
    float result =
        lk_fma((float)(exponent - (tiny ? 23 : 0)), 0x1.62e43p-1F, lk_fma(rest * f, f, f));
    return x > 0 && x < LK_INFINITY ? result
           : x == 0                 ? -LK_INFINITY
           : x < 0                  ? lki_float_of(0x7FC00000)
                                    : x;
}

/* Returns 1 / sqrt(x). */
LK_HOST_DEVICE float lk_rsqrt(float x)
{
    bool tiny = x < 0x1p-126F;
    return lki_rsqrt(tiny ? x * 0x1p24F : x) * (tiny ? 0x1p12F : 1.0F);
}

/* This is Payne and Hanek's range reduction. The pieces of 2 / pi have 29 bits, so each product
 * with a float is exact, and its multiples of a full circle are removed before they can cost the
 * fraction any bits. */
LK_HOST_DEVICE lki_angle lki_reduce_large_angle(float x)
{
    const double pieces[] = {0x1.45f306dp-1,   0x1.9391054p-30, 0x1.4fe13abp-59, 0x1.d1f534dp-88,
                             0x1.b81b6c5p-117, 0x1.5993c4p-148, 0x1.c820ff2p-175};
    lki_angle angle = {0, 0};
    LKI_UNROLL
    for (int i = 0; i < 7; i++) {
        double term = (double)x * pieces[i];
        term -= 4 * __builtin_rint(term / 4);
        double whole = __builtin_rint(angle.rest + term);
        angle.rest = angle.rest - whole + term;
        angle.turns += (int)whole;
    }
    angle.rest *= LKI_HALF_PI;
    return angle;
}

LK_HOST_DEVICE lki_angle lki_reduce_angle(float x)
{
    if (lki_fabsf(x) > 0x1p28F)
        return lki_reduce_large_angle(x);
    double nearest = __builtin_rint((double)x * 0x1.45f306dc9c883p-1);
    double rest = __builtin_fma(-nearest, LKI_HALF_PI, (double)x);
    lki_angle angle = {(int)nearest, __builtin_fma(-nearest, LKI_HALF_PI_REST, rest)};
    return angle;
}

/* Returns sin(x + turns * pi / 2). It avoids the hardware's sine, whose error grows with the
 * angle. */
LK_HOST_DEVICE float lki_turned_sine(float x, int turns)
{
    bool finite = lki_fabsf(x) < LK_INFINITY;
    lki_angle angle = lki_reduce_angle(finite ? x : 0.0F);
    float r = x == 0 ? x : (float)angle.rest, square = r * r;
    turns += angle.turns;
    float sine =
        r * LKI_POLYNOMIAL(square, 1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1.0F);
    float cosine = LKI_POLYNOMIAL(square, 1.0F / 40320, -1.0F / 720, 1.0F / 24, -0.5F, 1.0F);
    float value = turns & 1 ? cosine : sine;
    return !finite ? lki_float_of(0x7FC00000) : turns & 2 ? -value : value;
}

/* Returns the sine of x, which is in radians. */
LK_HOST_DEVICE float lk_sin(float x)
{
    return lki_turned_sine(x, 0);
}

/* Returns the cosine of x, which is in radians. */
LK_HOST_DEVICE float lk_cos(float x)
{
    return lki_turned_sine(x, 1);
}

/* Returns the square root, correctly rounded. */
LK_HOST_DEVICE float lk_sqrt(float x)
{
    return __builtin_sqrtf(x);
}

/* Returns the largest whole number that is not above x. */
LK_HOST_DEVICE float lk_floor(float x)
{
    return __builtin_floorf(x);
}

/* Returns the hyperbolic tangent. */
LK_HOST_DEVICE float lk_tanh(float x)
{
    float size = lki_fabsf(x), square = x * x;
    float near = lk_fma(LKI_POLYNOMIAL(square, -0.00572163006F, 0.0206552185F, -0.0537451431F,
                                       0.133315146F, -0.333332837F) *
                            square,
                        size, size);
    float far = 1 - 2 / (lk_exp2_normal(size * 0x1.715476p1F) + 1);
    return lki_with_sign_of(size < 0.625F ? near : far, x);
}

/* Returns the error function. */
LK_HOST_DEVICE float lk_erf(float x)
{
    float size = lki_fabsf(x) > 4 ? 4.0F : lki_fabsf(x), square = size * size;
    float near = lk_fma(LKI_POLYNOMIAL(square, 7.8891193e-05F, -0.000802084105F, 0.00518953521F,
                                       -0.0268544443F, 0.112836003F, -0.37612626F, 0.128379166F),
                        size, size);
    float far = 1 - lk_exp2_normal(LKI_POLYNOMIAL(size, -2.60390098e-05F, 0.000569114171F,
                                                  -0.00570397172F, 0.0353225693F, -0.154654011F,
                                                  -0.915276289F, -1.62871313F, 6.50488291e-05F));
    return lki_with_sign_of(size < 1 ? near : far, x);
}

#define LKI_FOR_WIDTH_OF(x, name) \
    LKI_PICK(sizeof((x) * 1.0F) == sizeof(float), lk_##name, lki_wide_##name)

/* These macros make the functions above compute in f64 when an argument is a double. */
#ifdef __cplusplus
/* An argument may hold a lambda, as a collective does, and so must stay out of sizeof. */
template <class T> LK_HOST_DEVICE float lki_real(T x)
{
    return (float)x;
}

LK_HOST_DEVICE double lki_real(double x)
{
    return x;
}

template <class A, class B, class C>
LK_HOST_DEVICE auto lki_any_fma(A a, B b, C c) -> decltype(a * b + c)
{
    return LKI_FOR_WIDTH_OF(a * b + c, fma)(a, b, c);
}

#define LKI_OF_ANY_WIDTH(name)                              \
    template <class T> LK_HOST_DEVICE T lki_any_##name(T x) \
    {                                                       \
        return LKI_FOR_WIDTH_OF(x, name)(x);                \
    }
LKI_OF_ANY_WIDTH(sqrt)
LKI_OF_ANY_WIDTH(rsqrt)
LKI_OF_ANY_WIDTH(floor)
LKI_OF_ANY_WIDTH(exp)
LKI_OF_ANY_WIDTH(exp2)
LKI_OF_ANY_WIDTH(log)
LKI_OF_ANY_WIDTH(sin)
LKI_OF_ANY_WIDTH(cos)
LKI_OF_ANY_WIDTH(tanh)
LKI_OF_ANY_WIDTH(erf)

#define lk_fma(a, b, c) lki_any_fma(lki_real(a), lki_real(b), lki_real(c))
#define lk_sqrt(x) lki_any_sqrt(lki_real(x))
#define lk_rsqrt(x) lki_any_rsqrt(lki_real(x))
#define lk_floor(x) lki_any_floor(lki_real(x))
#define lk_exp(x) lki_any_exp(lki_real(x))
#define lk_exp2(x) lki_any_exp2(lki_real(x))
#define lk_log(x) lki_any_log(lki_real(x))
#define lk_sin(x) lki_any_sin(lki_real(x))
#define lk_cos(x) lki_any_cos(lki_real(x))
#define lk_tanh(x) lki_any_tanh(lki_real(x))
#define lk_erf(x) lki_any_erf(lki_real(x))
#else
#define lk_fma(a, b, c) LKI_FOR_WIDTH_OF((a) * (b) + (c), fma)(a, b, c)
#define lk_sqrt(x) LKI_FOR_WIDTH_OF(x, sqrt)(x)
#define lk_rsqrt(x) LKI_FOR_WIDTH_OF(x, rsqrt)(x)
#define lk_floor(x) LKI_FOR_WIDTH_OF(x, floor)(x)
#define lk_exp(x) LKI_FOR_WIDTH_OF(x, exp)(x)
#define lk_exp2(x) LKI_FOR_WIDTH_OF(x, exp2)(x)
#define lk_log(x) LKI_FOR_WIDTH_OF(x, log)(x)
#define lk_sin(x) LKI_FOR_WIDTH_OF(x, sin)(x)
#define lk_cos(x) LKI_FOR_WIDTH_OF(x, cos)(x)
#define lk_tanh(x) LKI_FOR_WIDTH_OF(x, tanh)(x)
#define lk_erf(x) LKI_FOR_WIDTH_OF(x, erf)(x)
#endif

#endif
