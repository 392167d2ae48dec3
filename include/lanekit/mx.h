/* OCP's microscaling (MX) formats, for the host and for kernels. A block of 32 values of fp8, fp6
 * or fp4 shares one scale, which is a power of two. To quantise a block, divide it by its
 * lk_mx_scale and round with saturation. */
#ifndef LANEKIT_MX_H
#define LANEKIT_MX_H

#include <lanekit/target/soft_float.h>

#define LK_MX_BLOCK 32

/* Gives the bits in one value of a type that a block may hold, and zero for any other type. */
#define LKI_MX_BITS(type)                               \
    ((type) == LK_E4M3 || (type) == LK_E5M2         ? 8 \
     : (type) == LK_E2M3X32 || (type) == LK_E3M2X32 ? 6 \
     : (type) == LK_E2M1X2                          ? 4 \
                                                    : 0)

/* Describes one value of fp4 or fp6. These formats have neither infinities nor NaNs. */
typedef struct lki_mx_format {
    int bits, mantissa, bias;
} lki_mx_format;

LK_HOST_DEVICE lki_mx_format lki_mx_format_of(lk_type type)
{
    const lki_mx_format e2m1 = {4, 1, 1}, e2m3 = {6, 3, 1}, e3m2 = {6, 2, 3};
    return type == LK_E2M1X2 ? e2m1 : type == LK_E2M3X32 ? e2m3 : e3m2;
}

/* Decodes one value, and ignores any bits above it. */
LK_HOST_DEVICE float lki_mx_decode(lk_type type, uint32_t bits)
{
    lki_mx_format format = lki_mx_format_of(type);
    uint32_t magnitude = bits & ((1U << (format.bits - 1)) - 1);
    uint32_t normal = (magnitude << (23 - format.mantissa)) + ((uint32_t)(127 - format.bias) << 23);
    float step = lki_float_of((uint32_t)(128 - format.bias - format.mantissa) << 23);
    uint32_t size = magnitude >> format.mantissa ? normal : lki_bits_of((float)magnitude * step);
    return lki_float_of(size | bits >> (format.bits - 1) << 31);
}

LK_HOST_DEVICE float lki_mx_largest(lk_type type)
{
    return LKI_IS_FLOAT(type) ? lki_soft_decode(type, lki_format_of(type).largest)
                              : lki_mx_decode(type, (1U << (lki_mx_format_of(type).bits - 1)) - 1);
}

LK_HOST_DEVICE uint32_t lki_mx_encode(lk_type type, float value)
{
    lki_mx_format format = lki_mx_format_of(type);
    uint32_t largest = lki_bits_of(lki_mx_largest(type)), least = (uint32_t)(128 - format.bias);
    uint32_t size = lki_bits_of(value) & 0x7FFFFFFF;
    size = size < largest ? size : largest;
    uint32_t exponent = size >> 23 < least ? least : size >> 23;
    /* The last bit of this sum is worth one step of the format, so the addition rounds. */
    uint32_t offset = (exponent + 23 - (uint32_t)format.mantissa) << 23;
    uint32_t steps = lki_bits_of(lki_float_of(size) + lki_float_of(offset)) - offset;
    uint32_t sign = lki_bits_of(value) >> 31 << (format.bits - 1);
    return value != value ? 0 : sign | (steps + ((exponent - least) << format.mantissa));
}

/* The words are chosen by comparisons, so that they stay in registers under a run-time index. */
LK_HOST_DEVICE float lki_fp6_get(lk_type type, const uint32_t *words, int which)
{
    uint32_t low = 0, high = 0;
    LKI_UNROLL
    for (int word = 0; word < 6; word++) {
        low |= word == 6 * which / 32 ? words[word] : 0;
        high |= word == 6 * which / 32 + 1 ? words[word] : 0;
    }
    return lki_mx_decode(type, (uint32_t)(((uint64_t)high << 32 | low) >> 6 * which % 32));
}

LK_HOST_DEVICE void lki_fp6_pack(lk_type type, uint32_t *words, const float *values)
{
    LKI_UNROLL
    for (int i = 0; i < LK_MX_BLOCK; i++) {
        uint32_t bits = lki_mx_encode(type, values[i]);
        words[6 * i / 32] |= bits << 6 * i % 32;
        if (6 * i % 32 > 26)
            words[6 * i / 32 + 1] |= bits >> (32 - 6 * i % 32);
    }
}

/* These three pack floats as fp4 or fp6. They round to nearest even and saturate, and a NaN becomes
 * zero. */
LK_HOST_DEVICE lk_e2m1x2 lk_e2m1x2_pack(float first, float second)
{
    lk_e2m1x2 pair = {
        (uint8_t)(lki_mx_encode(LK_E2M1X2, first) | lki_mx_encode(LK_E2M1X2, second) << 4)};
    return pair;
}

LK_HOST_DEVICE lk_e2m3x32 lk_e2m3x32_pack(const float values[LK_MX_BLOCK])
{
    lk_e2m3x32 block = {{0}};
    lki_fp6_pack(LK_E2M3X32, block.words, values);
    return block;
}

LK_HOST_DEVICE lk_e3m2x32 lk_e3m2x32_pack(const float values[LK_MX_BLOCK])
{
    lk_e3m2x32 block = {{0}};
    lki_fp6_pack(LK_E3M2X32, block.words, values);
    return block;
}

/* These three return the value at index `which` of a pair or a block, without any scale. */
LK_HOST_DEVICE float lk_e2m1x2_get(lk_e2m1x2 pair, int which)
{
    return lki_mx_decode(LK_E2M1X2, (uint32_t)pair.bits >> 4 * which);
}

LK_HOST_DEVICE float lk_e2m3x32_get(lk_e2m3x32 block, int which)
{
    return lki_fp6_get(LK_E2M3X32, block.words, which);
}

LK_HOST_DEVICE float lk_e3m2x32_get(lk_e3m2x32 block, int which)
{
    return lki_fp6_get(LK_E3M2X32, block.words, which);
}

/* Returns the scale's value, which is 2^(bits - 127), or NaN if all bits are set. */
LK_HOST_DEVICE float lk_e8m0_get(lk_e8m0 scale)
{
    bool is_at_an_end = scale.bits == 0 || scale.bits == 0xFF;
    return lki_float_of((uint32_t)scale.bits << 23 | (is_at_an_end ? 0x400000 : 0));
}

/* Returns the nearest scale, and the larger one at a tie. A value that is too large or not positive
 * becomes NaN. */
LK_HOST_DEVICE lk_e8m0 lk_e8m0_pack(float value)
{
    uint32_t nearest = value < 0x1.8p-127F ? 0 : (lki_bits_of(value) + 0x400000) >> 23;
    lk_e8m0 scale = {(uint8_t)(value > 0 ? nearest : 0xFF)};
    return scale;
}

/* Returns the scale for a block of LK_E4M3, LK_E5M2, LK_E2M3X32, LK_E3M2X32 or LK_E2M1X2, given the
 * block's value of largest magnitude. Divided by the scale, that value has the type's largest
 * exponent, unless even the smallest scale is too large. An infinity or a NaN gives NaN. */
LK_HOST_DEVICE lk_e8m0 lk_mx_scale(lk_type type, float largest)
{
    int exponent = (int)(lki_bits_of(largest) >> 23 & 0xFF);
    int bits = exponent - ((int)(lki_bits_of(lki_mx_largest(type)) >> 23) - 127);
    lk_e8m0 scale = {(uint8_t)(exponent == 0xFF ? 0xFF : bits < 0 ? 0 : bits)};
    return scale;
}

#endif
