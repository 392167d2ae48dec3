/* Conversion instructions between f32 and the small floats that a target has in hardware. */
#ifndef LANEKIT_TARGET_CONVERT_H
#define LANEKIT_TARGET_CONVERT_H

#include <lanekit/target/soft_float.h>

/* Whether the target's fp8 instructions work in this very format. */
LK_HOST_DEVICE bool lki_has_fp8(lk_type type)
{
#if !LK_FAMILY || (!LKI_ON_GPU && !LK_IS_EMULATED)
    (void)type;
    return false;
#else
    return (LK_HAS_FP8 && (type == LK_E4M3 || type == LK_E5M2)) ||
           (LK_HAS_FP8_FNUZ && (type == LK_E4M3FNUZ || type == LK_E5M2FNUZ));
#endif
}

/* The fp8 instructions disagree on overflow and NaN, so lki_encode gives them neither. */
#if LKI_ON_GPU && LK_IS_NVIDIA

LK_HOST_DEVICE float lki_cvt_to_f32(lk_type type, uint32_t bits)
{
    uint32_t pair = bits;
    float value;
    if (type == LK_E4M3)
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"((uint16_t)bits));
    else if (type == LK_E5M2)
        asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(pair) : "h"((uint16_t)bits));
    else if (type != LK_F16)
        return lki_soft_decode(type, bits);
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((uint16_t)pair));
    return value;
}

LK_HOST_DEVICE uint32_t lki_cvt_from_f32(lk_type type, float value, bool stochastic,
                                         uint32_t random)
{
    uint16_t bits;
    if (stochastic || type == LK_E4M3FNUZ || type == LK_E5M2FNUZ)
        return lki_soft_encode(type, value, stochastic, random);
    if (type == LK_F16)
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    else if (type == LK_BF16)
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    else if (type == LK_E4M3)
        asm("cvt.rn.satfinite.e4m3x2.f32 %0, 0f00000000, %1;" : "=h"(bits) : "f"(value));
    else
        asm("cvt.rn.satfinite.e5m2x2.f32 %0, 0f00000000, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

#elif LKI_ON_GPU && LK_FAMILY

LK_HOST_DEVICE float lki_cvt_to_f32(lk_type type, uint32_t bits)
{
#if LK_HAS_FP8 || LK_HAS_FP8_FNUZ
    if (lki_has_fp8(type))
        return lki_format_of(type).mantissa == 3 ? __builtin_amdgcn_cvt_f32_fp8((int)bits, 0)
                                                 : __builtin_amdgcn_cvt_f32_bf8((int)bits, 0);
#endif
    if (type == LK_F16)
        return (float)__builtin_bit_cast(_Float16, (uint16_t)bits);
    return lki_soft_decode(type, bits);
}

LK_HOST_DEVICE uint32_t lki_cvt_from_f32(lk_type type, float value, bool stochastic,
                                         uint32_t random)
{
#if LK_HAS_FP8 || LK_HAS_FP8_FNUZ
    bool e4m3 = lki_format_of(type).mantissa == 3;
    if (lki_has_fp8(type) && stochastic)
        return 0xFF & (e4m3 ? __builtin_amdgcn_cvt_sr_fp8_f32(value, (int)random, 0, 0)
                            : __builtin_amdgcn_cvt_sr_bf8_f32(value, (int)random, 0, 0));
    if (lki_has_fp8(type))
        return 0xFF & (e4m3 ? __builtin_amdgcn_cvt_pk_fp8_f32(value, value, 0, false)
                            : __builtin_amdgcn_cvt_pk_bf8_f32(value, value, 0, false));
#endif
#if LK_FAMILY == LK_FAMILY_CDNA4
    if (type == LK_BF16 && !stochastic)
        return __builtin_bit_cast(uint16_t, (__bf16)value);
#endif
    if (type == LK_F16 && !stochastic)
        return __builtin_bit_cast(uint16_t, (_Float16)value);
    return lki_soft_encode(type, value, stochastic, random);
}

#else

LK_HOST_DEVICE float lki_cvt_to_f32(lk_type type, uint32_t bits)
{
    return lki_soft_decode(type, bits);
}

/* The model answers an fp8 overflow as NVIDIA does, with the largest value, or as AMD does. */
LK_HOST_DEVICE uint32_t lki_cvt_from_f32(lk_type type, float value, bool stochastic,
                                         uint32_t random)
{
    uint32_t bits = lki_soft_encode(type, value, stochastic, random);
#if LK_IS_NVIDIA
    lki_format format = lki_format_of(type);
    if (lki_has_fp8(type) && !stochastic && value == value &&
        (bits & ~format.sign) > format.largest)
        return (bits & format.sign) | format.largest;
#endif
    return bits;
}

#endif

#endif
