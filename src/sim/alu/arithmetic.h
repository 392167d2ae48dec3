/* The longer formulas of the scalar and vector instructions, from AMD's ISA manuals. */
#ifndef SIM_ALU_ARITHMETIC_H
#define SIM_ALU_ARITHMETIC_H

#include <lanekit/target/math.h>

#include <float.h>
#include <math.h>
#include <string.h>

#define FORMULA static inline __attribute__((always_inline, unused))

FORMULA double double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

FORMULA uint64_t bits_of_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

FORMULA int32_t least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

FORMULA int32_t most(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

FORMULA uint32_t least_unsigned(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

FORMULA uint32_t most_unsigned(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

FORMULA int32_t saturated(int64_t value)
{
    return value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : (int32_t)value;
}

FORMULA int32_t signed_24(uint32_t value)
{
    return (int32_t)(value << 8) >> 8;
}

FORMULA uint64_t low_bits(uint32_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* Extends the sign of the low `width` bits, of which there are fewer than 32. */
FORMULA int32_t sign_extended(uint32_t value, uint32_t width)
{
    return width ? (int32_t)(value << (-width & 31)) >> (-width & 31) : 0;
}

FORMULA uint32_t shifted_high(uint32_t high, uint32_t low, uint32_t shift)
{
    return high << shift | low >> 1 >> (31 - shift);
}

FORMULA uint32_t reversed(uint32_t bits)
{
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    return __builtin_bswap32((bits & 0x0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F));
}

FORMULA uint32_t leading_zeros(uint64_t value, int width)
{
    return value ? (uint32_t)(__builtin_clzll(value) - (64 - width)) : UINT32_MAX;
}

FORMULA uint32_t trailing_zeros(uint64_t value)
{
    return value ? (uint32_t)__builtin_ctzll(value) : UINT32_MAX;
}

/* One byte of v_perm_b32: a byte of the pair, the sign of one of its words, zero or all ones. */
FORMULA uint32_t permuted_byte(uint32_t high, uint32_t low, uint32_t selectors, int place)
{
    uint32_t selector = selectors >> place & 0xFF;
    uint32_t byte = (selector & 4 ? high : low) >> (selector & 3) * 8;
    uint32_t sign = -((selector & 2 ? high : low) >> ((selector & 1) * 16 + 15) & 1);
    uint32_t chosen = selector < 8 ? byte : selector < 12 ? sign : -(uint32_t)(selector > 12);
    return (chosen & 0xFF) << place;
}

FORMULA uint32_t permuted(uint32_t high, uint32_t low, uint32_t selectors)
{
    return permuted_byte(high, low, selectors, 0) | permuted_byte(high, low, selectors, 8) |
           permuted_byte(high, low, selectors, 16) | permuted_byte(high, low, selectors, 24);
}

FORMULA uint32_t choose_bits(uint32_t mask, uint32_t ones, uint32_t zeros)
{
    return (mask & ones) | (~mask & zeros);
}

/* Bit 4a + 2b + c of the table is the result for the bits a, b and c. */
FORMULA uint32_t truth_table(uint32_t a, uint32_t b, uint32_t c, uint32_t table)
{
#define PAIR(n) choose_bits(c, -(table >> ((n) + 1) & 1), -(table >> (n) & 1))
    return choose_bits(a, choose_bits(b, PAIR(6), PAIR(4)), choose_bits(b, PAIR(2), PAIR(0)));
#undef PAIR
}

/* The bits of `signs` say which of a and b hold signed elements. */
FORMULA uint32_t integer_dot(uint32_t a, uint32_t b, uint32_t width, uint32_t signs)
{
    uint32_t sum = 0, mask = (1U << width) - 1;
    for (uint32_t at = 0; at < 32; at += width)
        sum += (signs & 1 ? (uint32_t)sign_extended(a >> at, width) : a >> at & mask) *
               (signs & 2 ? (uint32_t)sign_extended(b >> at, width) : b >> at & mask);
    return sum;
}

enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };
#define RELATION(a, b) (IS_EQUAL - ((a) < (b)) + 2 * ((a) > (b)))
#define REAL_RELATION(a, b) (isunordered(a, b) ? IS_UNORDERED : RELATION(a, b))

/* Of two 64-bit integers, from the relations of their halves. That way it is vectorised. */
FORMULA uint32_t long_relation(uint32_t high, uint32_t low)
{
    return high == IS_EQUAL ? low : high;
}

/* The bit of v_cmp_class: the two NaNs, and then the classes from -inf up to +inf. */
FORMULA uint32_t class_of(uint64_t bits, int exponent_bits, int fraction_bits)
{
    uint64_t size = bits & low_bits((uint32_t)(exponent_bits + fraction_bits));
    uint64_t infinity = low_bits((uint32_t)exponent_bits) << fraction_bits;
    if (size > infinity)
        return 1U << (size >> (fraction_bits - 1) & 1);
    int rank = size == infinity ? 3 : size >> fraction_bits ? 2 : size != 0;
    return bits >> (exponent_bits + fraction_bits) & 1 ? 32U >> rank : 64U << rank;
}

FORMULA float flushed(float value)
{
    uint32_t bits = lki_bits_of(value);
    return lki_float_of(bits & 0x7F800000 ? bits : bits & 0x80000000);
}

/* These two give the other operand for a NaN, and take -0 to be below +0. */
FORMULA double least_double(double a, double b)
{
    return a == b ? double_of(bits_of_double(a) | bits_of_double(b)) : b < a || a != a ? b : a;
}

FORMULA double most_double(double a, double b)
{
    return -least_double(-a, -b);
}

FORMULA float median(float a, float b, float c)
{
    if (a != a || b != b || c != c)
        return lki_fminf(lki_fminf(a, b), c);
    return lki_fmaxf(lki_fminf(a, b), lki_fminf(lki_fmaxf(a, b), c));
}

FORMULA int32_t int_of(double value)
{
    return value != value       ? 0
           : value <= INT32_MIN ? INT32_MIN
           : value >= INT32_MAX ? INT32_MAX
                                : (int32_t)value;
}

FORMULA uint32_t unsigned_of(double value)
{
    return !(value > 0) ? 0 : value >= UINT32_MAX ? UINT32_MAX : (uint32_t)value;
}

/* Rounds to odd, so that a second rounding to f16 gives what one alone would. */
FORMULA float fused_for_f16(float a, float b, float c)
{
    double exact = (double)a * b + c;
    float nearest = (float)exact;
    uint32_t toward_zero = lki_bits_of(nearest) - (fabsf(nearest) > fabs(exact));
    return nearest == exact || exact != exact ? nearest : lki_float_of(toward_zero | 1);
}

FORMULA uint32_t f16_toward_zero(float value)
{
    uint32_t nearest = lki_soft_encode(LK_F16, value, false, 0);
    return nearest - (fabsf(lki_soft_decode(LK_F16, nearest)) > fabsf(value));
}

FORMULA int exponent_of(double value)
{
    int exponent = 0;
    if (isfinite(value))
        frexp(value, &exponent);
    return exponent;
}

FORMULA double fraction_of(double value)
{
    int exponent;
    return frexp(value, &exponent);
}

/* Its argument counts whole turns, and a half turn gives exactly zero. */
FORMULA float sine_of_turns(double turns)
{
    double part = turns - rint(turns);
    return turns == 0 ? (float)turns : fabs(part) == 0.5 ? 0.0F : (float)sin(2 * M_PI * part);
}

/* Division takes three instructions beside the reciprocal. v_div_scale moves the operands away from
 * the ends of the range, v_div_fmas moves the quotient back, and v_div_fixup has the special cases.
 */
typedef struct real_format {
    int bias, fraction_bits, scale;
    double least_normal;
} real_format;

#define F32_FORMAT ((real_format){127, 23, 64, FLT_MIN})
#define F64_FORMAT ((real_format){1023, 52, 128, DBL_MIN})

FORMULA int biased_exponent(double value, real_format format)
{
    int exponent = (int)(bits_of_double(value) >> 52 & 0x7FF) - 1023 + format.bias;
    return most(0, least(exponent, 2 * format.bias + 1));
}

/* Returns the power of two that scales `value`, and says whether the quotient changes. */
FORMULA int division_scale(double value, double denominator, double numerator, real_format format,
                           bool *moves_quotient)
{
    int below = biased_exponent(denominator, format), above = biased_exponent(numerator, format);
    bool is_huge = above - below >= (format.bias + 1) * 3 / 4;
    bool tiny_reciprocal = fabs(denominator) * format.least_normal > 1;
    bool tiny_quotient = fabs(numerator) / format.least_normal < fabs(denominator);
    *moves_quotient = is_huge || (below != 0 && tiny_quotient);
    if (is_huge)
        return value == denominator ? format.scale : 0;
    if (below == 0)
        return format.scale;
    if (tiny_reciprocal)
        return !tiny_quotient || value == denominator ? -format.scale : 0;
    if (tiny_quotient)
        return value == numerator ? format.scale : 0;
    return above <= format.fraction_bits + (format.bias > 127) ? format.scale : 0;
}

FORMULA double power_of_two(int exponent)
{
    return double_of((uint64_t)(1023 + exponent) << 52);
}

FORMULA double scaled_for_division(double value, double denominator, double numerator,
                                   real_format format)
{
    bool moves;
    int scale = division_scale(value, denominator, numerator, format, &moves);
    return denominator == 0 || numerator == 0 ? NAN : value * power_of_two(scale);
}

FORMULA bool division_moves_quotient(double denominator, double numerator, real_format format)
{
    bool moves;
    division_scale(0, denominator, numerator, format, &moves);
    return moves && denominator != 0 && numerator != 0;
}

FORMULA double scale_back(double quotient, real_format format)
{
    return power_of_two(fabs(quotient) >= 1 ? format.scale : -format.scale);
}

/* The sum is first rounded to odd, so that the narrowing is the only rounding that shows. */
FORMULA double rescaled_quotient(double residual, double reciprocal, double quotient)
{
    int exponent;
    long double sum = fmal(residual, reciprocal, quotient);
    long double lost = fmal(residual, reciprocal, quotient - sum);
    if (lost != 0 && fmodl(ldexpl(frexpl(sum, &exponent), LDBL_MANT_DIG), 2) == 0)
        sum = nextafterl(sum, copysignl(INFINITY, lost));
    return (double)(sum * scale_back(quotient, F64_FORMAT));
}

FORMULA double fixed_quotient(double quotient, double denominator, double numerator,
                              real_format format)
{
    double below = fabs(denominator), above = fabs(numerator);
    int distance = biased_exponent(numerator, format) - biased_exponent(denominator, format);
    bool vanishes = distance < -format.bias - format.fraction_bits;
    double size = below == 0 || above == INFINITY               ? INFINITY
                  : below == INFINITY || above == 0 || vanishes ? 0
                  : quotient != quotient                        ? INFINITY
                                                                : fabs(quotient);
    if (above != above)
        return numerator + numerator; /* The sum is quiet, and keeps the sign and the payload. */
    if (below != below || (below == above && (below == 0 || below == INFINITY)))
        return NAN;
    return copysign(size, copysign(1, denominator) * copysign(1, numerator));
}

#endif
