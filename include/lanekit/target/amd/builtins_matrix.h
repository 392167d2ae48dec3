/* AMD hardware: MFMA and WMMA. */
#ifndef LANEKIT_TARGET_AMD_BUILTINS_MATRIX_H
#define LANEKIT_TARGET_AMD_BUILTINS_MATRIX_H

#include <lanekit/target/amd/builtins.h>
#include <lanekit/target/matrix_instructions.h>

typedef LKI_VECTOR(_Float16, 4) lki_f16v4;
typedef LKI_VECTOR(_Float16, 8) lki_f16v8;
typedef LKI_VECTOR(_Float16, 16) lki_f16v16;
typedef LKI_VECTOR(int16_t, 2) lki_i16v2;
typedef LKI_VECTOR(int16_t, 4) lki_i16v4;
typedef LKI_VECTOR(int16_t, 8) lki_i16v8;
typedef LKI_VECTOR(int16_t, 16) lki_i16v16;
typedef LKI_VECTOR(int32_t, 2) lki_i32v2;
typedef LKI_VECTOR(int32_t, 4) lki_i32v4;
#if LK_FAMILY == LK_FAMILY_CDNA4
typedef LKI_VECTOR(__bf16, 8) lki_bf16v8;
#endif

typedef LKI_VECTOR(float, 16) lki_sums_MFMA_F32;
typedef LKI_VECTOR(int32_t, 16) lki_sums_MFMA_I32;
typedef LKI_VECTOR(float, 4) lki_sums_SMALL_F32;
typedef LKI_VECTOR(double, 4) lki_sums_SMALL_F64;
typedef LKI_VECTOR(int32_t, 4) lki_sums_SMALL_I32;
typedef LKI_VECTOR(float, 8) lki_sums_WMMA_F32;
typedef LKI_VECTOR(int32_t, 8) lki_sums_WMMA_I32;
#define LKI_OPERANDS_MFMA_F32 x, y, sum, 0, 0, 0
#define LKI_OPERANDS_MFMA_I32 x, y, sum, 0, 0, 0
#define LKI_OPERANDS_SMALL_F32 x, y, sum, 0, 0, 0
#define LKI_OPERANDS_SMALL_F64 x, y, sum, 0, 0, 0
#define LKI_OPERANDS_SMALL_I32 x, y, sum, 0, 0, 0
#define LKI_OPERANDS_WMMA_F32 x, y, sum
#define LKI_OPERANDS_WMMA_I32 true, x, true, y, sum, false /* signed, signed, no clamp */

/* LLVM takes RDNA 3's WMMA for plain arithmetic, and sinks it past any branch that follows. All its
 * operands would then stay in registers, so each result is used where it is made. */
#if LK_FAMILY == LK_FAMILY_RDNA3
#define LKI_KEEP_IN_PLACE(sum) __asm__ volatile("" ::"v"(sum))
#else
#define LKI_KEEP_IN_PLACE(sum) ((void)0)
#endif

#define LKI_ISSUE(a_is, b_is, each, name, Operand, form)                \
    if (a_type == (a_is) && b_type == (b_is)) {                         \
        LK_STATIC_ASSERT(sizeof(Operand) == (each), "as in the table"); \
        Operand x, y;                                                   \
        lki_sums_##form sum;                                            \
        LKI_COPY(&x, a + turn * (each), each);                          \
        LKI_COPY(&y, b + turn * (each), each);                          \
        LKI_COPY(&sum, d, sizeof sum);                                  \
        sum = __builtin_amdgcn_##name(LKI_OPERANDS_##form);             \
        LKI_KEEP_IN_PLACE(sum);                                         \
        LKI_COPY(d, &sum, sizeof sum);                                  \
    }

LK_DEVICE void lki_matrix_instruction(lk_type a_type, lk_type b_type, int bytes, int turn, void *d,
                                      const char *a, const char *b)
{
    if (turn * lki_matrix_operand_bytes(a_type, b_type) >= bytes)
        return;
    LKI_MATRIX_INSTRUCTIONS(LKI_ISSUE);
}

/* As many in a row, on one accumulator, as use up `bytes` of A. */
LK_DEVICE void lki_matrix_instructions(lk_type a_type, lk_type b_type, int bytes, void *d,
                                       const void *a, const void *b, const char *site)
{
    (void)site;
    /* A loop would cost compile time at every call. */
    lki_matrix_instruction(a_type, b_type, bytes, 0, d, (const char *)a, (const char *)b);
    lki_matrix_instruction(a_type, b_type, bytes, 1, d, (const char *)a, (const char *)b);
    lki_matrix_instruction(a_type, b_type, bytes, 2, d, (const char *)a, (const char *)b);
    lki_matrix_instruction(a_type, b_type, bytes, 3, d, (const char *)a, (const char *)b);
}

#if LKI_TRAIT(MATRIX) == LKI_MFMA
LK_DEVICE void lki_small_matrix_instruction(lk_type a_type, lk_type b_type, int turn, void *d,
                                            const char *a, const char *b)
{
    if (turn * lki_matrix_operand_bytes(a_type, b_type) >= 16)
        return;
    LKI_SMALL_MATRIX_INSTRUCTIONS(LKI_ISSUE);
}

/* As many of 16 x 16 as use up 16 bytes of A. */
LK_DEVICE void lki_small_matrix_instructions(lk_type a_type, lk_type b_type, void *d, const void *a,
                                             const void *b, const char *site)
{
    (void)site;
    lki_small_matrix_instruction(a_type, b_type, 0, d, (const char *)a, (const char *)b);
    lki_small_matrix_instruction(a_type, b_type, 1, d, (const char *)a, (const char *)b);
    lki_small_matrix_instruction(a_type, b_type, 2, d, (const char *)a, (const char *)b);
    lki_small_matrix_instruction(a_type, b_type, 3, d, (const char *)a, (const char *)b);
}
#endif

#if LKI_HAS_DEEP_FP8
/* The formats are immediates. With scales of constant zero, LLVM picks the form that has none. */
#define LKI_ISSUE_DEEP(its_side, name, Sums, a_format, b_format)                                   \
    if (side == (its_side) && (a_type == LK_E5M2) == (a_format) &&                                 \
        (b_type == LK_E5M2) == (b_format)) {                                                       \
        Sums sum;                                                                                  \
        LKI_COPY(&sum, d, sizeof sum);                                                             \
        sum = __builtin_amdgcn_mfma_scale_f32_##name##_f8f6f4(x, y, sum, a_format, b_format, 0, 0, \
                                                              0, 0);                               \
        LKI_COPY(d, &sum, sizeof sum);                                                             \
    }
#define LKI_ISSUE_DEEP_FORMATS(...)   \
    LKI_ISSUE_DEEP(__VA_ARGS__, 0, 0) \
    LKI_ISSUE_DEEP(__VA_ARGS__, 0, 1) \
    LKI_ISSUE_DEEP(__VA_ARGS__, 1, 0) LKI_ISSUE_DEEP(__VA_ARGS__, 1, 1)

LK_DEVICE void lki_deep_fp8_instruction(int side, lk_type a_type, lk_type b_type, void *d,
                                        const void *a, const void *b)
{
    LKI_VECTOR(int32_t, 8) x, y;
    LKI_COPY(&x, a, sizeof x);
    LKI_COPY(&y, b, sizeof y);
    LKI_ISSUE_DEEP_FORMATS(16, 16x16x128, lki_sums_SMALL_F32);
    LKI_ISSUE_DEEP_FORMATS(32, 32x32x64, lki_sums_MFMA_F32);
}
#endif

#endif
