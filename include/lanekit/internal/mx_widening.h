/* MX values times their scale as bf16, for targets that have no scaled matrix instruction. */
#ifndef LANEKIT_INTERNAL_MX_WIDENING_H
#define LANEKIT_INTERNAL_MX_WIDENING_H

#include <lanekit/mx.h>
#include <lanekit/target/convert.h>

/* Two floats that need no rounding, as a pair of bf16. */
LK_DEVICE uint32_t lki_upper_halves(float first, float second)
{
    return lki_pick_bytes(lki_bits_of(first), lki_bits_of(second), 0x07060302);
}

/* Three bits pick one of eight bytes, so fp4's magnitudes are looked up four at a time, in one
 * table of their low bytes and one of their high bytes. A block's words share the tables. */
LK_DEVICE void lki_widen_fp4(uint32_t *to, uint32_t word, float scale)
{
    const float sizes[8] = {0, 0.5F, 1, 1.5F, 2, 3, 4, 6};
    uint32_t low[2], high[2];
    LKI_UNROLL
    for (int half = 0; half < 2; half++) {
        uint32_t first = lki_upper_halves(sizes[4 * half] * scale, sizes[4 * half + 1] * scale);
        uint32_t second =
            lki_upper_halves(sizes[4 * half + 2] * scale, sizes[4 * half + 3] * scale);
        low[half] = lki_pick_bytes(first, second, 0x06040200);
        high[half] = lki_pick_bytes(first, second, 0x07050301);
    }
    LKI_UNROLL
    for (int odd = 0; odd < 2; odd++) {
        uint32_t magnitudes = word >> 4 * odd & 0x07070707,
                 signs = word << (4 - 4 * odd) & 0x80808080;
        uint32_t lows = lki_pick_bytes(low[0], low[1], magnitudes);
        uint32_t highs = lki_pick_bytes(high[0], high[1], magnitudes) | signs;
        to[2 * odd] = lki_pick_bytes(lows, highs, 0x05010400);
        to[2 * odd + 1] = lki_pick_bytes(lows, highs, 0x07030602);
    }
}

/* The value's bits become those of an f16, which then differs from it by a power of two, subnormal
 * or not. That takes half the instructions of decoding it field by field. */
LK_DEVICE float lki_mx_value(lk_type type, const uint32_t *block, int which)
{
    const int bits = LKI_MX_BITS(type), first = bits * which;
    const int exponent_bits = type == LK_E5M2      ? 5
                              : type == LK_E4M3    ? 4
                              : type == LK_E3M2X32 ? 3
                                                   : 2;
    uint64_t around = (uint64_t)block[(first + bits - 1) / 32] << 32 | block[first / 32];
    uint32_t code = (uint32_t)(around >> first % 32);
    if (lki_has_fp8(type))
        return lki_cvt_to_f32(type, code & 0xFF);
    uint32_t extended = (uint32_t)((int32_t)(code << (32 - bits)) >> (21 - exponent_bits));
    float half = lki_cvt_to_f32(LK_F16, extended & (0x8000 | ((0x400U << exponent_bits) - 1)));
    float value = half * (float)(1 << (16 - (1 << (exponent_bits - 1))));
    return type == LK_E4M3 && (code & 0x7F) == 0x7F ? lki_float_of(0x7FC00000) : value;
}

/* Widens the eight values from 8 * `run` on into four words. The even ones come first, as suits
 * fp4. A sum does not depend on that order, since every format shares it. */
LK_DEVICE void lki_mx_widen(uint32_t *to, lk_type type, const uint32_t *block, uint32_t scale_bits,
                            int run)
{
    lk_e8m0 held = {(uint8_t)scale_bits};
    float scale = lk_e8m0_get(held);
    if (type == LK_E2M1X2) {
        lki_widen_fp4(to, block[run], scale);
        return;
    }
    LKI_UNROLL_ON_GPU
    for (int word = 0; word < 4; word++) {
        int first = 8 * run + word % 2 * 4 + word / 2;
        to[word] = lki_upper_halves(lki_mx_value(type, block, first) * scale,
                                    lki_mx_value(type, block, first + 2) * scale);
    }
}

#endif
