/* Each architecture's matrix instructions, for the hardware and for the emulator alike. A row is
 * X(type of A, type of B, bytes of A in a lane, name, C type of an operand, form of the call). */
#ifndef LANEKIT_TARGET_MATRIX_INSTRUCTIONS_H
#define LANEKIT_TARGET_MATRIX_INSTRUCTIONS_H

#include <lanekit/types.h>

/* clang-format off */
#define LKI_FP8_ROWS(X, E4M3, E5M2, name, suffix, T, form) \
    X(E4M3, E4M3, 8, name##_fp8_fp8##suffix, T, form)      \
    X(E4M3, E5M2, 8, name##_fp8_bf8##suffix, T, form)      \
    X(E5M2, E4M3, 8, name##_bf8_fp8##suffix, T, form)      \
    X(E5M2, E5M2, 8, name##_bf8_bf8##suffix, T, form)

#if LK_FAMILY == LK_FAMILY_CDNA1
#define LKI_MATRIX_INSTRUCTIONS(X)                                           \
    X(LK_F16,  LK_F16,  8, mfma_f32_32x32x8f16,     lki_f16v4, MFMA_F32)     \
    X(LK_BF16, LK_BF16, 4, mfma_f32_32x32x4bf16,    lki_i16v2, MFMA_F32)     \
    X(LK_F32,  LK_F32,  4, mfma_f32_32x32x2f32,     float,     MFMA_F32)     \
    X(LK_I8,   LK_I8,   4, mfma_i32_32x32x8i8,      int32_t,   MFMA_I32)
#elif LK_FAMILY == LK_FAMILY_CDNA2
#define LKI_MATRIX_INSTRUCTIONS(X)                                           \
    X(LK_F16,  LK_F16,  8, mfma_f32_32x32x8f16,     lki_f16v4, MFMA_F32)     \
    X(LK_BF16, LK_BF16, 8, mfma_f32_32x32x8bf16_1k, lki_i16v4, MFMA_F32)     \
    X(LK_F32,  LK_F32,  4, mfma_f32_32x32x2f32,     float,     MFMA_F32)     \
    X(LK_I8,   LK_I8,   4, mfma_i32_32x32x8i8,      int32_t,   MFMA_I32)
#elif LK_FAMILY == LK_FAMILY_CDNA3
#define LKI_MATRIX_INSTRUCTIONS(X)                                           \
    X(LK_F16,  LK_F16,  8, mfma_f32_32x32x8f16,     lki_f16v4, MFMA_F32)     \
    X(LK_BF16, LK_BF16, 8, mfma_f32_32x32x8bf16_1k, lki_i16v4, MFMA_F32)     \
    X(LK_F32,  LK_F32,  4, mfma_f32_32x32x2f32,     float,     MFMA_F32)     \
    X(LK_I8,   LK_I8,   8, mfma_i32_32x32x16_i8,    int64_t,   MFMA_I32)     \
    LKI_FP8_ROWS(X, LK_E4M3FNUZ, LK_E5M2FNUZ, mfma_f32_32x32x16, , int64_t, MFMA_F32)
#elif LK_FAMILY == LK_FAMILY_CDNA4
/* The deeper ones follow the same rule of layout, in section 7.1.4 of the CDNA 4 manual. */
#define LKI_MATRIX_INSTRUCTIONS(X)                                           \
    X(LK_F16,  LK_F16,  16, mfma_f32_32x32x16_f16,  lki_f16v8,  MFMA_F32)    \
    X(LK_BF16, LK_BF16, 16, mfma_f32_32x32x16_bf16, lki_bf16v8, MFMA_F32)    \
    X(LK_F32,  LK_F32,   4, mfma_f32_32x32x2f32,    float,      MFMA_F32)    \
    X(LK_I8,   LK_I8,   16, mfma_i32_32x32x32_i8,   lki_i32v4,  MFMA_I32)    \
    LKI_FP8_ROWS(X, LK_E4M3, LK_E5M2, mfma_f32_32x32x16, , int64_t, MFMA_F32)
#elif LK_FAMILY == LK_FAMILY_RDNA2
/* builtins_dot.h makes one product from 64 of these. It widens bf16, which has no dot product. */
#define LKI_MATRIX_INSTRUCTIONS(X)                               \
    X(LK_F16,  LK_F16,  32, "v_dot2c_f32_f16", uint32_t, DOT)    \
    X(LK_BF16, LK_BF16, 32, "v_fmac_f32",      uint32_t, DOT)    \
    X(LK_I8,   LK_I8,   32, "v_dot4c_i32_i8",  uint32_t, DOT)
#elif LK_FAMILY == LK_FAMILY_RDNA3
#define LKI_MATRIX_INSTRUCTIONS(X)                                                \
    X(LK_F16,  LK_F16,  32, wmma_f32_16x16x16_f16_w32,  lki_f16v16, WMMA_F32)     \
    X(LK_BF16, LK_BF16, 32, wmma_f32_16x16x16_bf16_w32, lki_i16v16, WMMA_F32)     \
    X(LK_I8,   LK_I8,   16, wmma_i32_16x16x16_iu8_w32,  lki_i32v4,  WMMA_I32)
#elif LK_FAMILY == LK_FAMILY_RDNA4
#define LKI_MATRIX_INSTRUCTIONS(X)                                                     \
    X(LK_F16,  LK_F16,  16, wmma_f32_16x16x16_f16_w32_gfx12,  lki_f16v8, WMMA_F32)     \
    X(LK_BF16, LK_BF16, 16, wmma_f32_16x16x16_bf16_w32_gfx12, lki_i16v8, WMMA_F32)     \
    X(LK_I8,   LK_I8,    8, wmma_i32_16x16x16_iu8_w32_gfx12,  lki_i32v2, WMMA_I32)     \
    LKI_FP8_ROWS(X, LK_E4M3, LK_E5M2, wmma_f32_16x16x16, _w32_gfx12, lki_i32v2, WMMA_F32)
#elif LK_FAMILY == LK_FAMILY_HOPPER
/* Here the C type is that of a sum, and the form its constraint. A lane has half as much of B. */
#define LKI_MATRIX_INSTRUCTIONS(X)                                                 \
    X(LK_F16,  LK_F16,  16, "m16n8k16.row.col.f32.f16.f16.f32",   float,   "+f")   \
    X(LK_BF16, LK_BF16, 16, "m16n8k16.row.col.f32.bf16.bf16.f32", float,   "+f")   \
    X(LK_I8,   LK_I8,   16, "m16n8k32.row.col.s32.s8.s8.s32",     int32_t, "+r")   \
    X(LK_E4M3, LK_E4M3, 16, "m16n8k32.row.col.f32.e4m3.e4m3.f32", float,   "+f")   \
    X(LK_E4M3, LK_E5M2, 16, "m16n8k32.row.col.f32.e4m3.e5m2.f32", float,   "+f")   \
    X(LK_E5M2, LK_E4M3, 16, "m16n8k32.row.col.f32.e5m2.e4m3.f32", float,   "+f")   \
    X(LK_E5M2, LK_E5M2, 16, "m16n8k32.row.col.f32.e5m2.e5m2.f32", float,   "+f")
#else
#error "this family lists no matrix instructions"
#endif

/* MFMA's instructions of 16 x 16. A lane has as many bytes of an operand as above. */
#if LK_FAMILY == LK_FAMILY_CDNA1
#define LKI_SMALL_MATRIX_INSTRUCTIONS(X)                                      \
    X(LK_F16,  LK_F16,  8, mfma_f32_16x16x16f16,     lki_f16v4, SMALL_F32)    \
    X(LK_BF16, LK_BF16, 4, mfma_f32_16x16x8bf16,     lki_i16v2, SMALL_F32)    \
    X(LK_F32,  LK_F32,  4, mfma_f32_16x16x4f32,      float,     SMALL_F32)    \
    X(LK_I8,   LK_I8,   4, mfma_i32_16x16x16i8,      int32_t,   SMALL_I32)
#elif LK_FAMILY == LK_FAMILY_CDNA2
#define LKI_SMALL_MATRIX_INSTRUCTIONS(X)                                      \
    X(LK_F16,  LK_F16,  8, mfma_f32_16x16x16f16,     lki_f16v4, SMALL_F32)    \
    X(LK_BF16, LK_BF16, 8, mfma_f32_16x16x16bf16_1k, lki_i16v4, SMALL_F32)    \
    X(LK_F32,  LK_F32,  4, mfma_f32_16x16x4f32,      float,     SMALL_F32)    \
    X(LK_F64,  LK_F64,  8, mfma_f64_16x16x4f64,      double,    SMALL_F64)    \
    X(LK_I8,   LK_I8,   4, mfma_i32_16x16x16i8,      int32_t,   SMALL_I32)
#elif LK_FAMILY == LK_FAMILY_CDNA3
#define LKI_SMALL_MATRIX_INSTRUCTIONS(X)                                      \
    X(LK_F16,  LK_F16,  8, mfma_f32_16x16x16f16,     lki_f16v4, SMALL_F32)    \
    X(LK_BF16, LK_BF16, 8, mfma_f32_16x16x16bf16_1k, lki_i16v4, SMALL_F32)    \
    X(LK_F32,  LK_F32,  4, mfma_f32_16x16x4f32,      float,     SMALL_F32)    \
    X(LK_F64,  LK_F64,  8, mfma_f64_16x16x4f64,      double,    SMALL_F64)    \
    X(LK_I8,   LK_I8,   8, mfma_i32_16x16x32_i8,     int64_t,   SMALL_I32)    \
    LKI_FP8_ROWS(X, LK_E4M3FNUZ, LK_E5M2FNUZ, mfma_f32_16x16x32, , int64_t, SMALL_F32)
#elif LK_FAMILY == LK_FAMILY_CDNA4
#define LKI_SMALL_MATRIX_INSTRUCTIONS(X)                                      \
    X(LK_F16,  LK_F16,  16, mfma_f32_16x16x32_f16,   lki_f16v8,  SMALL_F32)   \
    X(LK_BF16, LK_BF16, 16, mfma_f32_16x16x32_bf16,  lki_bf16v8, SMALL_F32)   \
    X(LK_F32,  LK_F32,   4, mfma_f32_16x16x4f32,     float,      SMALL_F32)   \
    X(LK_F64,  LK_F64,   8, mfma_f64_16x16x4f64,     double,     SMALL_F64)   \
    X(LK_I8,   LK_I8,   16, mfma_i32_16x16x64_i8,    lki_i32v4,  SMALL_I32)   \
    LKI_FP8_ROWS(X, LK_E4M3, LK_E5M2, mfma_f32_16x16x32, , int64_t, SMALL_F32)
#else
#define LKI_SMALL_MATRIX_INSTRUCTIONS(X)
#endif
/* clang-format on */

/* Beside f16, bf16 and i8, which every target multiplies. For #if. */
#define LK_MMA_HAS_F32 (LKI_TRAIT(MATRIX) == LKI_MFMA)
/* Only the tiles of wave_tile.h with a side of 16 take f64, and lk_mma does not. */
#define LK_MMA_HAS_F64 (LKI_TRAIT(MATRIX) == LKI_MFMA && LK_FAMILY != LK_FAMILY_CDNA1)
#define LK_MMA_HAS_FP8 LK_HAS_FP8
#define LK_MMA_HAS_FP8_FNUZ LK_HAS_FP8_FNUZ

/* The f8f6f4 instructions, which take 32 bytes of an fp8 from each lane. */
#define LKI_HAS_DEEP_FP8 (LK_FAMILY == LK_FAMILY_CDNA4)

#define LKI_IS_NATIVE_FP8(type)                                           \
    (LK_MMA_HAS_FP8_FNUZ ? (type) == LK_E4M3FNUZ || (type) == LK_E5M2FNUZ \
                         : LK_MMA_HAS_FP8 && ((type) == LK_E4M3 || (type) == LK_E5M2))
#define LKI_HAS_MATRIX_INSTRUCTION(a, b)                                                         \
    (((a) == (b) &&                                                                              \
      ((a) == LK_F16 || (a) == LK_BF16 || (a) == LK_I8 || ((a) == LK_F32 && LK_MMA_HAS_F32))) || \
     (LKI_IS_NATIVE_FP8(a) && LKI_IS_NATIVE_FP8(b)))

#define LKI_IF_TYPES_ARE(a, b, bytes, ...) a_type == (a) && b_type == (b) ? (bytes):
LK_DEVICE int lki_matrix_operand_bytes(lk_type a_type, lk_type b_type)
{
    return LKI_MATRIX_INSTRUCTIONS(LKI_IF_TYPES_ARE) a_type == LK_F64 ? 8 : 4;
}

#endif
