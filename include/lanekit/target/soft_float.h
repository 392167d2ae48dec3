/* Small floats in integer arithmetic: for the host, for targets without an instruction, and as the
 * emulator's model of those instructions. */
#ifndef LANEKIT_TARGET_SOFT_FLOAT_H
#define LANEKIT_TARGET_SOFT_FLOAT_H

#include <lanekit/types.h>

typedef struct lki_format {
    int mantissa, bias;
    uint32_t sign, largest, overflow, nan; /* bit patterns; overflow is infinity, or NaN */
} lki_format;

#define LKI_FORMAT_CASE(name, T, code, kind, bits, mantissa, bias, largest, overflow, nan) \
    if ((kind) == LKI_FLOAT && type == (code)) {                                           \
        const lki_format own = {mantissa,                                                  \
                                bias,                                                      \
                                1U << ((bits) - 1) % 32,                                   \
                                (uint32_t)(largest),                                       \
                                (uint32_t)(overflow),                                      \
                                (uint32_t)(nan)};                                          \
        return own;                                                                        \
    }

/* The bit patterns are those of floats of up to 32 bits. */
LK_HOST_DEVICE lki_format lki_format_of(lk_type type)
{
    LKI_TYPES(LKI_FORMAT_CASE)
    const lki_format none = {1, 0, 0, 0, 0, 0};
    return none;
}

LK_HOST_DEVICE uint32_t lki_bits_of(float value)
{
    uint32_t bits;
    LKI_COPY(&bits, &value, sizeof bits);
    return bits;
}

LK_HOST_DEVICE float lki_float_of(uint32_t bits)
{
    float value;
    LKI_COPY(&value, &bits, sizeof value);
    return value;
}

LK_HOST_DEVICE float lki_soft_decode(lk_type type, uint32_t bits)
{
    if (type == LK_BF16)
        return lki_float_of(bits << 16);
    lki_format format = lki_format_of(type);
    uint32_t magnitude = bits & (format.sign - 1);
    uint32_t result = (magnitude << (23 - format.mantissa)) + ((uint32_t)(127 - format.bias) << 23);
    if (magnitude >> format.mantissa == 0) {
        float step = lki_float_of((uint32_t)(128 - format.bias - format.mantissa) << 23);
        result = lki_bits_of((float)(int)magnitude * step);
    }
    if (magnitude > format.largest || bits == format.nan)
        result = magnitude == format.overflow && magnitude != format.nan ? 0x7F800000 : 0x7FC00000;
    return lki_float_of(result | (bits & format.sign ? 0x80000000 : 0));
}

/* Rounds to nearest even or, if stochastic, up with the probability of the discarded fraction. */
LK_HOST_DEVICE uint32_t lki_soft_encode(lk_type type, float value, bool stochastic, uint32_t random)
{
    if (type == LK_BF16 && !stochastic) {
        uint32_t whole = lki_bits_of(value), rounded = whole + 0x7FFF + (whole >> 16 & 1);
        return (value == value ? rounded : (whole & 0x80000000) | 0x7FC00000) >> 16;
    }
    lki_format format = lki_format_of(type);
    uint32_t bits = lki_bits_of(value) & 0x7FFFFFFF;
    uint32_t sign = lki_bits_of(value) >> 31 ? format.sign : 0;
    uint32_t fraction = bits - ((uint32_t)(127 - format.bias) << 23);
    int shift = 23 - format.mantissa;
    int below_normal = 128 - format.bias - (int)(bits >> 23);
    if (type != LK_BF16 && below_normal > 0) {
        shift += below_normal;
        fraction = shift > 31 ? 0 : (bits & 0x7FFFFF) | 0x800000;
        shift = shift > 31 ? 31 : shift;
    }
    uint32_t push =
        stochastic ? random >> (32 - shift) : (1U << (shift - 1)) - 1 + (fraction >> shift & 1);
    uint32_t magnitude = (fraction + push) >> shift;
    if (bits > 0x7F800000)
        return sign | format.nan;
    if (magnitude > format.largest)
        return sign | format.overflow;
    /* In FNUZ the pattern of negative zero means NaN. */
    return magnitude == 0 && format.nan == format.sign ? 0 : sign | magnitude;
}

#endif
