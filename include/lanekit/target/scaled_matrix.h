/* gfx950's matrix instructions for the MX formats, real or modelled. */
#ifndef LANEKIT_TARGET_SCALED_MATRIX_H
#define LANEKIT_TARGET_SCALED_MATRIX_H

#include <lanekit/mx.h>
#include <lanekit/target/target.h>

#define LKI_HAS_SCALED_MATRIX (LK_FAMILY == LK_FAMILY_CDNA4)

#if LKI_HAS_SCALED_MATRIX

/* A lane's 32 values of one operand, and a scale in the low byte. */
typedef struct lki_scaled_block {
    lk_type type;
    const uint32_t *words;
    uint32_t scale;
} lki_scaled_block;

#ifdef LKI_EMULATE

LK_DEVICE void lki_scaled_instruction(int side, float *d, lki_scaled_block a, lki_scaled_block b,
                                      const char *site)
{
    lki_matrix_operands operands;
    operands.a_type = (uint8_t)a.type;
    operands.b_type = (uint8_t)b.type;
    operands.a_scale = (uint8_t)a.scale;
    operands.b_scale = (uint8_t)b.scale;
    LKI_COPY(operands.a, a.words, 4 * LKI_MX_BITS(a.type));
    LKI_COPY(operands.b, b.words, 4 * LKI_MX_BITS(b.type));
    LKI_COPY(operands.d, d, side * side / 16);
    lki_wave_instruction(
        LKI_OPERATION(LKI_WAIT_MATRIX, side == 16 ? LKI_SMALL_SCALED_MATRIX : LKI_SCALED_MATRIX),
        (uintptr_t)&operands, UINT64_MAX, site);
    LKI_COPY(d, operands.d, side * side / 16);
}

#else

/* The formats are immediates, so each pair is a call of its own until inlining picks one. */
#define LKI_BY_FORMAT(type, NEXT, ...)             \
    ((type) == LK_E4M3      ? NEXT(__VA_ARGS__, 0) \
     : (type) == LK_E5M2    ? NEXT(__VA_ARGS__, 1) \
     : (type) == LK_E2M3X32 ? NEXT(__VA_ARGS__, 2) \
     : (type) == LK_E3M2X32 ? NEXT(__VA_ARGS__, 3) \
                            : NEXT(__VA_ARGS__, 4))
#define LKI_ISSUE_SCALED(name, a_format, b_format)                                    \
    __builtin_amdgcn_mfma_scale_f32_##name##_f8f6f4(x, y, sum, a_format, b_format, 0, \
                                                    (int)a.scale, 0, (int)b.scale)
/* A macro does not expand inside itself, so B's choice is spelled out. */
#define LKI_BY_FORMAT_OF_B(...)                                \
    (b.type == LK_E4M3      ? LKI_ISSUE_SCALED(__VA_ARGS__, 0) \
     : b.type == LK_E5M2    ? LKI_ISSUE_SCALED(__VA_ARGS__, 1) \
     : b.type == LK_E2M3X32 ? LKI_ISSUE_SCALED(__VA_ARGS__, 2) \
     : b.type == LK_E3M2X32 ? LKI_ISSUE_SCALED(__VA_ARGS__, 3) \
                            : LKI_ISSUE_SCALED(__VA_ARGS__, 4))

LK_DEVICE void lki_scaled_instruction(int side, float *d, lki_scaled_block a, lki_scaled_block b,
                                      const char *site)
{
    (void)site;
    LKI_VECTOR(int32_t, 8) x = {0}, y = {0};
    LKI_UNROLL
    for (int i = 0; i < 8; i++) {
        x[i] = i < LKI_MX_BITS(a.type) ? (int32_t)a.words[i] : 0;
        y[i] = i < LKI_MX_BITS(b.type) ? (int32_t)b.words[i] : 0;
    }
    if (side == 16) {
        lki_sums_SMALL_F32 sum;
        LKI_COPY(&sum, d, sizeof sum);
        sum = LKI_BY_FORMAT(a.type, LKI_BY_FORMAT_OF_B, 16x16x128);
        LKI_COPY(d, &sum, sizeof sum);
    } else {
        lki_sums_MFMA_F32 sum;
        LKI_COPY(&sum, d, sizeof sum);
        sum = LKI_BY_FORMAT(a.type, LKI_BY_FORMAT_OF_B, 32x32x64);
        LKI_COPY(d, &sum, sizeof sum);
    }
}

#endif
#endif

#endif
