/* Conversions between element types, for the host and for kernels. Between float types, NaN stays
 * NaN. */
#ifndef LANEKIT_CONVERT_H
#define LANEKIT_CONVERT_H

#include <lanekit/static_buffer.h>
#include <lanekit/target/convert.h>

/* Converts x to T, rounding once to nearest even. A float too large for T becomes infinity, or NaN
 * if T has no infinity. A float is clamped to an integer type's range, and NaN becomes zero. An
 * integer wraps into a narrower one. */
#define LK_CONVERT(T, x) LKI_CONVERT(T, x, LKI_NEAREST, 0)
/* Converts x to T, and clamps a value that is too large, even an infinity, to T's finite range. */
#define LK_CONVERT_SATURATING(T, x) LKI_CONVERT(T, x, LKI_SATURATING, 0)
/* Converts x to a float type of 8 or 16 bits. It saturates, and rounds away from zero with a
 * probability equal to the discarded fraction. `random` is 32 random bits, as from lk_random. */
#define LK_CONVERT_STOCHASTIC(T, x, random) LKI_CONVERT(T, x, LKI_STOCHASTIC, random)

/* Converts x to float. */
#define lk_to_f32(x) LK_CONVERT(float, x)

/* These convert each element of a static buffer into another buffer of the same size. Pairs of
 * elements share one instruction where the target has one. */
#define LK_CONVERT_EACH(to, from) LKI_CONVERT_EACH(to, from, LKI_NEAREST)
#define LK_CONVERT_EACH_SATURATING(to, from) LKI_CONVERT_EACH(to, from, LKI_SATURATING)

/* Returns 32 pseudo-random bits that depend only on the arguments. They come from SplitMix64's
 * output at that index. */
LK_HOST_DEVICE uint32_t lk_random(uint64_t seed, uint64_t index)
{
    uint64_t bits = seed + (index + 1) * UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return (uint32_t)((bits ^ bits >> 31) >> 32);
}

/* Converts to float, rounding to odd, so that a second rounding to fewer bits gives the same result
 * as rounding the double directly. */
LK_HOST_DEVICE float lk_round_to_odd(double value)
{
    float nearest = (float)value;
    if ((double)nearest == value || value != value)
        return nearest;
    bool too_far = value > 0 ? (double)nearest > value : (double)nearest < value;
    return lki_float_of((lki_bits_of(nearest) - too_far) | 1);
}

/* Packs two values as int4, and clamps each to the range from -8 to 7. */
LK_HOST_DEVICE lk_i4x2 lk_i4x2_pack(int first, int second)
{
    first = first < -8 ? -8 : first > 7 ? 7 : first;
    second = second < -8 ? -8 : second > 7 ? 7 : second;
    lk_i4x2 pair = {(uint8_t)((first & 15) | (second & 15) << 4)};
    return pair;
}

/* Returns value 0 or value 1 of the pair. */
LK_HOST_DEVICE int lk_i4x2_get(lk_i4x2 pair, int which)
{
    return ((pair.bits >> 4 * which & 15) ^ 8) - 8;
}

enum { LKI_NEAREST, LKI_SATURATING, LKI_STOCHASTIC };

#define LKI_CONVERT(T, x, mode, random)                                                        \
    LKI_VALUE(({                                                                               \
        LKI_AUTO lki_from = (x);                                                               \
        __typeof__(T) lki_to;                                                                  \
        enum { lki_from_type = LK_TYPE_OF(lki_from), lki_to_type = LK_TYPE_OF(T) };            \
        LK_STATIC_ASSERT(LKI_IS_SCALAR((int)lki_from_type) && LKI_IS_SCALAR((int)lki_to_type), \
                         "only lanekit's scalar types convert");                               \
        LK_STATIC_ASSERT((int)(mode) != (int)LKI_STOCHASTIC ||                                 \
                             LKI_IS_SMALL_FLOAT((int)lki_to_type),                             \
                         "stochastic rounding is to a small float");                           \
        lki_convert(&lki_to, (lk_type)lki_to_type, sizeof lki_to, &lki_from,                   \
                    (lk_type)lki_from_type, sizeof lki_from, mode, random);                    \
        lki_to;                                                                                \
    }))

/* The conditions are constants, so the compiler's front end drops the branches that are not
 * taken. */
#define LKI_CONVERT_EACH(to, from, mode)                                                          \
    do {                                                                                          \
        LK_STATIC_ASSERT(LK_SIZE(to) == LK_SIZE(from), "the buffers differ in size");             \
        enum {                                                                                    \
            lki_count = LK_STATIC_SIZE(to),                                                       \
            lki_target = LK_ELEMENT_TYPE(to),                                                     \
            lki_source = LK_ELEMENT_TYPE(from),                                                   \
            lki_encodes = LKI_IS_AMONG(LKI_PAIRED_TYPES, lki_target) &&                           \
                          lki_source != lki_target &&                                             \
                          LKI_IS_AMONG(LKI_SMALL_FLOATS | 1 << LK_F32, lki_source),               \
            lki_decodes = LKI_IS_AMONG(LKI_NATIVE_FP8S, lki_source) &&                            \
                          (int)lki_target == (int)LK_F32 && (int)(mode) == (int)LKI_NEAREST,      \
            lki_paired = lki_encodes || lki_decodes ? lki_count / 2 * 2 : 0                       \
        };                                                                                        \
        if (lki_paired != 0)                                                                      \
            LK_STATIC_FOR (lki_each, lki_count / 2) {                                             \
                void *lki_into = &(to).lki_data[2 * lki_each];                                    \
                lki_two_floats lki_pair;                                                          \
                if ((int)lki_source == (int)LK_F32)                                               \
                    lki_pair = lki_two_at(&(from).lki_data[2 * lki_each]);                        \
                else                                                                              \
                    lki_pair =                                                                    \
                        lki_decode_pair((lk_type)lki_source, &(from).lki_data[2 * lki_each]);     \
                if (lki_decodes)                                                                  \
                    LKI_COPY(lki_into, &lki_pair, 2 * sizeof(LK_ELEMENT(to)));                    \
                else if ((int)(mode) == (int)LKI_NEAREST && !LKI_IS_FP8(lki_target))              \
                    lki_put_bits(lki_into, 4,                                                     \
                                 lki_cvt_pair_from_f32((lk_type)lki_target, lki_pair.first,       \
                                                       lki_pair.second));                         \
                else                                                                              \
                    lki_encode_pair(lki_into, (lk_type)lki_target, lki_pair, mode);               \
            }                                                                                     \
        if (lki_paired != lki_count)                                                              \
            LK_STATIC_FOR (lki_each, lki_count - lki_paired)                                      \
                (to).lki_data[lki_paired + lki_each] =                                            \
                    LKI_CONVERT(LK_ELEMENT(to), (from).lki_data[lki_paired + lki_each], mode, 0); \
    } while (0)

LK_HOST_DEVICE uint64_t lki_get_bits(const void *from, int bytes)
{
    uint8_t b8;
    uint16_t b16;
    uint32_t b32;
    uint64_t b64;
    switch (bytes) {
    case 1: LKI_COPY(&b8, from, 1); return b8;
    case 2: LKI_COPY(&b16, from, 2); return b16;
    case 4: LKI_COPY(&b32, from, 4); return b32;
    default: LKI_COPY(&b64, from, 8); return b64;
    }
}

LK_HOST_DEVICE void lki_put_bits(void *to, int bytes, uint64_t bits)
{
    uint8_t b8 = (uint8_t)bits;
    uint16_t b16 = (uint16_t)bits;
    uint32_t b32 = (uint32_t)bits;
    switch (bytes) {
    case 1: LKI_COPY(to, &b8, 1); break;
    case 2: LKI_COPY(to, &b16, 2); break;
    case 4: LKI_COPY(to, &b32, 4); break;
    default: LKI_COPY(to, &bits, 8); break;
    }
}

/* Holds a value that is clamped to a type's range, and the bits to flip in its encoding. Flipping
 * them changes the largest value into the overflow or the NaN that was clamped. */
typedef struct lki_clamped {
    float value;
    uint32_t flips;
} lki_clamped;

LK_HOST_DEVICE lki_clamped lki_clamp_float(lk_type type, float value, int mode)
{
    lki_format format = lki_format_of(type);
    uint32_t largest = lki_bits_of(lki_soft_decode(type, format.largest));
    uint32_t magnitude = lki_bits_of(value) & 0x7FFFFFFF, sign = lki_bits_of(value) & 0x80000000;
    /* Half a step above the largest value is a tie, which overflows if that value is odd. */
    uint32_t last_finite = largest + (1U << (22 - format.mantissa)) - (format.largest & 1);
    bool is_special = magnitude > (mode == LKI_NEAREST ? last_finite : 0x7F800000);
    uint32_t special = magnitude > 0x7F800000 ? format.nan : format.overflow;
    uint32_t bits = sign | (magnitude < largest ? magnitude : largest);
    /* FNUZ's only NaN is the sign bit alone, whatever the sign of the value. */
    lki_clamped clamped = {lki_float_of(is_special && format.nan == format.sign ? largest : bits),
                           is_special ? special ^ format.largest : 0};
    return clamped;
}

LK_HOST_DEVICE uint32_t lki_encode(lk_type type, float value, int mode, uint32_t random)
{
    if (mode == LKI_NEAREST && !lki_has_fp8(type))
        return lki_cvt_from_f32(type, value, false, 0);
    lki_clamped clamped = lki_clamp_float(type, value, mode);
    return lki_cvt_from_f32(type, clamped.value, mode == LKI_STOCHASTIC, random) ^ clamped.flips;
}

LK_HOST_DEVICE void lki_encode_pair(void *to, lk_type type, lki_two_floats pair, int mode)
{
    int bytes = LKI_IS_FP8(type) ? 1 : 2;
    lki_clamped first = lki_clamp_float(type, pair.first, mode);
    lki_clamped second = lki_clamp_float(type, pair.second, mode);
    uint32_t bits = lki_cvt_pair_from_f32(type, first.value, second.value);
    lki_put_bits(to, 2 * bytes, bits ^ (first.flips | second.flips << 8 * bytes));
}

LK_HOST_DEVICE lki_two_floats lki_two_at(const void *from)
{
    lki_two_floats pair = {((const float *)from)[0], ((const float *)from)[1]};
    return pair;
}

LK_HOST_DEVICE lki_two_floats lki_decode_pair(lk_type type, const void *from)
{
    if (lki_has_fp8(type))
        return lki_cvt_pair_to_f32(type, (uint32_t)lki_get_bits(from, 2));
    int bytes = LKI_IS_FP8(type) ? 1 : 2;
    lki_two_floats pair = {
        lki_cvt_to_f32(type, (uint32_t)lki_get_bits(from, bytes)),
        lki_cvt_to_f32(type, (uint32_t)lki_get_bits((const char *)from + bytes, bytes))};
    return pair;
}

/* Clamps an integer, given as a sign and a magnitude, to the type's range. */
LK_HOST_DEVICE uint64_t lki_clamp_integer(bool negative, uint64_t magnitude, lk_type type,
                                          int bytes)
{
    bool is_signed = LKI_IS_SIGNED(type);
    uint64_t largest = UINT64_MAX >> (64 - 8 * bytes + is_signed);
    uint64_t limit = !negative ? largest : is_signed ? largest + 1 : 0;
    magnitude = magnitude < limit ? magnitude : limit;
    return negative ? 0 - magnitude : magnitude;
}

LK_HOST_DEVICE uint64_t lki_from_double(double value, lk_type type, int bytes, int mode,
                                        uint32_t random)
{
    if (LKI_IS_SMALL_FLOAT(type))
        return lki_encode(type, lk_round_to_odd(value), mode, random);
    if (LKI_IS_INTEGER(type)) {
        double size = value < 0 ? -value : value;
        /* Adding 2^52 leaves no bit for a fraction, so the addition does the rounding. */
        size = size < 0x1p52 ? size + 0x1p52 - 0x1p52 : size;
        uint64_t magnitude = size < 0x1p64 ? (uint64_t)size : size == size ? UINT64_MAX : 0;
        return lki_clamp_integer(value < 0, magnitude, type, bytes);
    }
    double largest = type == LK_F32 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023;
    if (mode != LKI_NEAREST)
        value = value > largest ? largest : value < -largest ? -largest : value;
    return type == LK_F32 ? lki_bits_of((float)value) : lki_get_bits(&value, 8);
}

LK_HOST_DEVICE uint64_t lki_from_float(float value, lk_type type, int bytes, int mode,
                                       uint32_t random)
{
    if (LKI_IS_SMALL_FLOAT(type))
        return lki_encode(type, value, mode, random);
    if (type == LK_F32 && mode == LKI_NEAREST)
        return lki_bits_of(value);
    if (LKI_IS_INTEGER(type) && bytes <= 2) {
        float size = value < 0 ? -value : value;
        size = size < 0x1p17F ? size + 0x1p23F - 0x1p23F : size == size ? 0x1p17F : 0;
        return lki_clamp_integer(value < 0, (uint32_t)size, type, bytes);
    }
    return lki_from_double((double)value, type, bytes, mode, random);
}

LK_HOST_DEVICE uint64_t lki_from_integer(uint64_t bits, lk_type from_type, int from_bytes,
                                         lk_type type, int bytes, int mode, uint32_t random)
{
    int spare = 64 - 8 * from_bytes;
    int64_t extended = LKI_IS_SIGNED(from_type) ? (int64_t)(bits << spare) >> spare : (int64_t)bits;
    bool negative = LKI_IS_SIGNED(from_type) && extended < 0;
    uint64_t magnitude = negative ? 0 - (uint64_t)extended : (uint64_t)extended;
    if (LKI_IS_INTEGER(type))
        return mode == LKI_NEAREST ? (uint64_t)extended
                                   : lki_clamp_integer(negative, magnitude, type, bytes);
    if (from_type == LK_U64 && type == LK_F32)
        return lki_bits_of((float)bits);
    if (from_bytes <= 2 || type == LK_F32)
        return lki_from_float((float)extended, type, bytes, mode, random);
    if (magnitude >> 53 != 0 && type != LK_F64) /* This rounds to odd. */
        magnitude = (magnitude | ((magnitude & 0x7FF) + 0x7FF)) & ~UINT64_C(0x7FF);
    return lki_from_double(negative ? -(double)magnitude : (double)magnitude, type, bytes, mode,
                           random);
}

LK_HOST_DEVICE void lki_convert(void *to, lk_type type, int bytes, const void *from,
                                lk_type from_type, int from_bytes, int mode, uint32_t random)
{
    uint64_t bits = lki_get_bits(from, from_bytes);
    if (type == from_type && mode == LKI_NEAREST) {
        /* The bits are right already. */
    } else if (LKI_IS_INTEGER(from_type)) {
        bits = lki_from_integer(bits, from_type, from_bytes, type, bytes, mode, random);
    } else if (from_type == LK_F64) {
        double value;
        lki_put_bits(&value, 8, bits);
        bits = lki_from_double(value, type, bytes, mode, random);
    } else {
        float value = from_type == LK_F32 ? lki_float_of((uint32_t)bits)
                                          : lki_cvt_to_f32(from_type, (uint32_t)bits);
        bits = lki_from_float(value, type, bytes, mode, random);
    }
    lki_put_bits(to, bytes, bits);
}

#endif
