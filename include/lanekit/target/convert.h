/* Conversion instructions between f32 and the small floats that a target has in hardware. */
#ifndef LANEKIT_TARGET_CONVERT_H
#define LANEKIT_TARGET_CONVERT_H

#include <lanekit/target/soft_float.h>

/* The formats that the target's fp8 instructions work in. */
#if !LK_FAMILY || (!LKI_ON_GPU && !LK_IS_EMULATED)
#define LKI_NATIVE_FP8S 0
#elif LK_HAS_FP8
#define LKI_NATIVE_FP8S (1 << LK_E4M3 | 1 << LK_E5M2)
#else
#define LKI_NATIVE_FP8S (LK_HAS_FP8_FNUZ << LK_E4M3FNUZ | LK_HAS_FP8_FNUZ << LK_E5M2FNUZ)
#endif
/* The types that lki_cvt_pair_from_f32 takes. lki_cvt_pair_to_f32 takes the fp8s among them. */
#define LKI_PAIRED_TYPES (LKI_NATIVE_FP8S | 1 << LK_F16 | 1 << LK_BF16)

LK_HOST_DEVICE bool lki_has_fp8(lk_type type)
{
    return LKI_IS_AMONG(LKI_NATIVE_FP8S, type);
}

/* Each byte of `selectors`, from 0 to 7, picks a byte of the two words. */
LK_HOST_DEVICE uint32_t lki_pick_bytes(uint32_t low, uint32_t high, uint32_t selectors)
{
#if LKI_ON_GPU && LK_IS_NVIDIA
    return __byte_perm(low, high, __byte_perm(selectors | selectors >> 4, 0, 0x4420));
#elif LKI_ON_GPU && LK_FAMILY
    return __builtin_amdgcn_perm(high, low, selectors);
#else
    uint64_t both = (uint64_t)high << 32 | low;
    uint32_t picked = 0;
    for (int at = 0; at < 32; at += 8)
        picked |= (uint32_t)(both >> 8 * (selectors >> at & 7) & 0xFF) << at;
    return picked;
#endif
}

/* Neighbouring values. Where they are packed, the first is in the low bits. */
typedef struct lki_two_floats {
    float first, second;
} lki_two_floats;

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

LK_HOST_DEVICE lki_two_floats lki_cvt_pair_to_f32(lk_type type, uint32_t bits)
{
    if (type == LK_E4M3)
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(bits) : "h"((uint16_t)bits));
    else
        asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(bits) : "h"((uint16_t)bits));
    lki_two_floats pair = {lki_cvt_to_f32(LK_F16, bits), lki_cvt_to_f32(LK_F16, bits >> 16)};
    return pair;
}

/* These instructions take the upper value first. */
LK_HOST_DEVICE uint32_t lki_cvt_pair_from_f32(lk_type type, float first, float second)
{
    uint16_t bytes;
    uint32_t halves;
    if (type == LK_F16)
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(second), "f"(first));
    else if (type == LK_BF16)
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(second), "f"(first));
    else if (type == LK_E4M3)
        asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(bytes) : "f"(second), "f"(first));
    else
        asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(bytes) : "f"(second), "f"(first));
    return LKI_IS_FP8(type) ? bytes : halves;
}

#elif LKI_ON_GPU && LK_FAMILY

typedef float lki_f32_pair __attribute__((ext_vector_type(2)));

/* Rounds to bf16, in the upper half, with three instructions. The addition can turn a NaN into a
 * number, so the last step of a division by one follows it: that passes a quotient on, unless the
 * numerator is NaN, and makes infinity of one that overflowed. */
LK_HOST_DEVICE uint32_t lki_round_upper_half(float value)
{
    uint32_t bits = lki_bits_of(value), rounded = bits + 0x7FFF + (bits >> 16 & 1);
    return lki_bits_of(__builtin_amdgcn_div_fixupf(lki_float_of(rounded), 1.0F, value));
}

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
#else
    if (type == LK_BF16 && !stochastic && !LKI_IS_CONSTANT(value))
        return lki_round_upper_half(value) >> 16;
#endif
    if (type == LK_F16 && !stochastic)
        return __builtin_bit_cast(uint16_t, (_Float16)value);
    return lki_soft_encode(type, value, stochastic, random);
}

LK_HOST_DEVICE lki_two_floats lki_cvt_pair_to_f32(lk_type type, uint32_t bits)
{
#if LK_HAS_FP8 || LK_HAS_FP8_FNUZ
    lki_f32_pair both = type == LK_E4M3 || type == LK_E4M3FNUZ
                            ? __builtin_amdgcn_cvt_pk_f32_fp8((int)bits, false)
                            : __builtin_amdgcn_cvt_pk_f32_bf8((int)bits, false);
    lki_two_floats pair = {both[0], both[1]};
#else
    lki_two_floats pair = {lki_soft_decode(type, bits & 0xFF), lki_soft_decode(type, bits >> 8)};
#endif
    return pair;
}

LK_HOST_DEVICE uint32_t lki_cvt_pair_from_f32(lk_type type, float first, float second)
{
    typedef _Float16 f16_pair __attribute__((ext_vector_type(2)));
    lki_f32_pair both = {first, second};
    if (type == LK_F16)
        return __builtin_bit_cast(uint32_t, __builtin_convertvector(both, f16_pair));
#if LK_HAS_FP8 || LK_HAS_FP8_FNUZ
    /* The instruction keeps half of a register, which may as well be one that it has just read. */
    int kept = (int)lki_bits_of(first);
    if (type != LK_BF16)
        return 0xFFFF & (type == LK_E4M3 || type == LK_E4M3FNUZ
                             ? __builtin_amdgcn_cvt_pk_fp8_f32(first, second, kept, false)
                             : __builtin_amdgcn_cvt_pk_bf8_f32(first, second, kept, false));
#endif
#if LK_FAMILY == LK_FAMILY_CDNA4
    typedef __bf16 bf16_pair __attribute__((ext_vector_type(2)));
    return __builtin_bit_cast(uint32_t, __builtin_convertvector(both, bf16_pair));
#else
    return lki_pick_bytes(lki_round_upper_half(first), lki_round_upper_half(second), 0x07060302);
#endif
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

LK_HOST_DEVICE lki_two_floats lki_cvt_pair_to_f32(lk_type type, uint32_t bits)
{
    lki_two_floats pair = {lki_soft_decode(type, bits & 0xFF), lki_soft_decode(type, bits >> 8)};
    return pair;
}

LK_HOST_DEVICE uint32_t lki_cvt_pair_from_f32(lk_type type, float first, float second)
{
    return lki_cvt_from_f32(type, first, false, 0) | lki_cvt_from_f32(type, second, false, 0)
                                                         << (LKI_IS_FP8(type) ? 8 : 16);
}

#endif

#endif
