/* The float instructions under math.h. The host's C library stands in for them in the emulator. */
#ifndef LANEKIT_TARGET_MATH_H
#define LANEKIT_TARGET_MATH_H

#include <lanekit/target/soft_float.h>

#if LKI_ON_GPU && LK_IS_NVIDIA

LK_HOST_DEVICE float lki_exp2(float x)
{
    asm("ex2.approx.f32 %0, %0;" : "+f"(x));
    return x;
}

LK_HOST_DEVICE float lki_rsqrt(float x)
{
    asm("rsqrt.approx.f32 %0, %0;" : "+f"(x));
    return x;
}

LK_HOST_DEVICE float lki_exp2_normal(float x)
{
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

#define lki_fma __fmaf_rn
#define lki_fminf fminf
#define lki_fmaxf fmaxf

#elif LKI_ON_GPU

#if __has_builtin(__builtin_amdgcn_exp2f)
#define lki_exp2 __builtin_exp2f
#define lki_exp2_normal __builtin_amdgcn_exp2f
#else
/* In these compilers it is the bare instruction, which gives zero for a subnormal result. */
#define lki_exp2_normal __builtin_exp2f

LK_HOST_DEVICE float lki_exp2(float x)
{
    bool tiny = x < -126;
    return lki_exp2_normal(tiny ? x + 64 : x) * (tiny ? 0x1p-64F : 1.0F);
}
#endif
#define lki_rsqrt __builtin_amdgcn_rsqf
#define lki_fma __builtin_fmaf
#define lki_fminf __builtin_fminf
#define lki_fmaxf __builtin_fmaxf

#else

#define lki_exp2 __builtin_exp2f
#define lki_fma __builtin_fmaf

LK_HOST_DEVICE float lki_exp2_normal(float x)
{
    return x < -126 ? 0.0F : __builtin_exp2f(x);
}

/* AMD's instruction takes a subnormal for zero. */
LK_HOST_DEVICE float lki_rsqrt(float x)
{
    return (float)(1 / __builtin_sqrt(x > -0x1p-126F && x < 0x1p-126F ? (double)x * 0 : (double)x));
}

/* On every GPU, -0 is below +0. */
LK_HOST_DEVICE float lki_fminf(float a, float b)
{
    return a == b ? lki_float_of(lki_bits_of(a) | lki_bits_of(b)) : b < a || a != a ? b : a;
}

LK_HOST_DEVICE float lki_fmaxf(float a, float b)
{
    return a == b ? lki_float_of(lki_bits_of(a) & lki_bits_of(b)) : b > a || a != a ? b : a;
}

#endif

#endif
