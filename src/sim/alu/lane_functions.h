/* What the vector unit computes in each lane. Types, halves and modifiers are functions too, and
 * the decoder chains them, so that one formula serves every form of an instruction. */
#ifndef SIM_ALU_LANE_FUNCTIONS_H
#define SIM_ALU_LANE_FUNCTIONS_H

#include "sim/instruction.h"

/* How unset bits of the operands reach the result. */
typedef enum spread {
    BITWISE,  /* they reach only the bits that change with them */
    UPWARD,   /* and every bit above those, as a carry may */
    WHOLE,    /* and all the rest */
    NARROWED, /* and all the rest of the low 16 bits */
    EQUALITY, /* they decide the result, unless bits that are set differ */
} spread;

/* A row is X(name, type of the result, spread, formula). The operands are A, B, C and D as bits,
 * with S before the letter as signed, F as f32, W as 64 bits and X as f64. A1 is the upper
 * half of a 64-bit A, and a result of type TWO is such a pair of halves. */
/* clang-format off */
#define EACH_LANE_FUNCTION(X)                                                                      \
    X(move,           B32, BITWISE, A)                                                             \
    X(move_64,        TWO, BITWISE, (A, A1))                                                       \
    X(select,         B32, BITWISE, choose_bits(C, B, A))                                          \
    X(insert,         B32, BITWISE, choose_bits(D << C, A << C, B))                                \
    X(set_sign,       B32, BITWISE, (A & B) ^ C)                                                   \
    X(set_sign_64,    TWO, BITWISE, (A, (A1 & B) ^ C))                                             \
    X(not,            B32, BITWISE, ~A)                                                            \
    X(and,            B32, BITWISE, A & B)                                                         \
    X(or,             B32, BITWISE, A | B)                                                         \
    X(xor,            B32, BITWISE, A ^ B)                                                         \
    X(xnor,           B32, BITWISE, ~(A ^ B))                                                      \
    X(or3,            B32, BITWISE, A | B | C)                                                     \
    X(xor3,           B32, BITWISE, A ^ B ^ C)                                                     \
    X(and_or,         B32, BITWISE, (A & B) | C)                                                   \
    X(bfi,            B32, BITWISE, choose_bits(A, B, C))                                          \
    X(bitop3,         B32, BITWISE, truth_table(A, B, C, D))                                       \
    X(shift_left,     B32, BITWISE, B << (A & C & 31))                                             \
    X(shift_right,    B32, BITWISE, B >> (A & C & 31))                                             \
    X(shift_signed,   B32, BITWISE, SB >> (A & C & 31))                                            \
    X(shift_left_64,  B64, BITWISE, WB << (A & 63))                                                \
    X(shift_right_64, B64, BITWISE, WB >> (A & 63))                                                \
    X(shift_signed_64, B64, BITWISE, (int64_t)WB >> (A & 63))                                      \
    X(shift_or,       B32, BITWISE, A << (B & 31) | C)                                             \
    X(field,          B32, BITWISE, A >> (B & 31) & ~(UINT32_MAX << (C & 31)))                     \
    X(signed_field,   B32, BITWISE, sign_extended((uint32_t)(SA >> (B & 31)), C & 31))             \
    X(field_mask,     B32, BITWISE, ~(UINT32_MAX << (A & 31)) << (B & 31))                         \
    X(align_bits,     B32, BITWISE, A << 1 << (~C & 31) | B >> (C & 31))                           \
    X(align_bytes,    B32, BITWISE, A << 1 << (~(C * 8) & 31) | B >> (C * 8 & 31))                 \
    X(permute,        B32, BITWISE, permuted(A, B, C))                                             \
    X(reverse,        B32, BITWISE, reversed(A))                                                   \
    X(count_ones,     B32, UPWARD,  (uint32_t)__builtin_popcount(A) + B)                           \
    X(count_below,    B32, UPWARD,  (uint32_t)__builtin_popcount(A & (uint32_t)(low_bits(i) >> C)) + B) \
    X(leading_zeros,  B32, WHOLE,   leading_zeros(A, 32))                                          \
    X(leading_signs,  B32, WHOLE,   leading_zeros(SA < 0 ? ~A : A, 32))                            \
    X(trailing_zeros, B32, WHOLE,   trailing_zeros(A))                                             \
                                                                                                   \
    X(add,            B32, UPWARD,  A + B)                                                         \
    X(subtract,       B32, UPWARD,  A - B)                                                         \
    X(add3,           B32, UPWARD,  A + B + C)                                                     \
    X(add_carry,      B32, UPWARD,  A + B + (C & 1))                                               \
    X(subtract_borrow, B32, UPWARD, A - B - (C & 1))                                               \
    X(carry,          B32, WHOLE,   choose_bits(A ^ B, ~(A + B + (C & 1)), A) >> 31)               \
    X(borrow,         B32, WHOLE,   choose_bits(A ^ B, B, A - B - (C & 1)) >> 31)                  \
    X(add_clamped,    B32, WHOLE,   A + least_unsigned(B, ~A))                                     \
    X(subtract_clamped, B32, WHOLE, A - least_unsigned(B, A))                                      \
    X(add_saturated,  B32, WHOLE,   saturated((int64_t)SA + SB))                                   \
    X(subtract_saturated, B32, WHOLE, saturated((int64_t)SA - SB))                                 \
    X(shift_add,      B32, UPWARD,  (A << (B & 31)) + C)                                           \
    X(shift_add_64,   TWO, UPWARD,  ((A << (B & 7)) + C, shifted_high(A1, A, B & 7) + C1 +         \
                                    ((A << (B & 7)) + C < C)))                                     \
    X(add_shift,      B32, UPWARD,  (A + B) << (C & 31))                                           \
    X(xor_add,        B32, UPWARD,  (A ^ B) + C)                                                   \
    X(distance_add,   B32, WHOLE,   most_unsigned(A, B) - least_unsigned(A, B) + C)                \
    X(multiply_add,   B32, UPWARD,  A * B + C)                                                     \
    X(multiply_u24,   B32, UPWARD,  (A & 0xFFFFFF) * (B & 0xFFFFFF) + C)                           \
    X(multiply_i24,   B32, UPWARD,  (uint32_t)signed_24(A) * (uint32_t)signed_24(B) + C)           \
    X(high_u24,       B32, WHOLE,   (uint64_t)(A & 0xFFFFFF) * (B & 0xFFFFFF) >> 32)               \
    X(high_i24,       B32, WHOLE,   (int64_t)signed_24(A) * signed_24(B) >> 32)                    \
    X(high_u32,       B32, WHOLE,   (uint64_t)A * B >> 32)                                         \
    X(high_i32,       B32, WHOLE,   (int64_t)SA * SB >> 32)                                        \
    X(mad_u64,        B64, UPWARD,  (uint64_t)A * B + WC)                                          \
    X(mad_i64,        B64, UPWARD,  (uint64_t)((int64_t)SA * SB) + WC)                             \
    X(mad_u64_carry,  B32, WHOLE,   (uint64_t)A * B + WC < WC)                                     \
    X(mad_i64_carry,  B32, WHOLE,   ((uint64_t)((int64_t)SA * SB) + WC < WC) ^                     \
                                    ((int64_t)SA * SB < 0) ^ (uint32_t)(WC >> 63))                 \
    X(dot2_16,        B32, WHOLE,   integer_dot(A, B, 16, D) + C)                                  \
    X(dot4_8,         B32, WHOLE,   integer_dot(A, B, 8, D) + C)                                   \
    X(dot8_4,         B32, WHOLE,   integer_dot(A, B, 4, D) + C)                                   \
    X(min_i,          B32, WHOLE,   least(SA, SB))                                                 \
    X(max_i,          B32, WHOLE,   most(SA, SB))                                                  \
    X(min_u,          B32, WHOLE,   least_unsigned(A, B))                                          \
    X(max_u,          B32, WHOLE,   most_unsigned(A, B))                                           \
    X(median_i,       B32, WHOLE,   most(least(SA, SB), least(most(SA, SB), SC)))                  \
    X(median_u,       B32, WHOLE,   most_unsigned(least_unsigned(A, B),                            \
                                                  least_unsigned(most_unsigned(A, B), C)))         \
    X(saturate_i16,   B32, NARROWED, most(least(SA, INT16_MAX), INT16_MIN) & 0xFFFF)               \
    X(saturate_u16,   B32, NARROWED, most(least(SA, UINT16_MAX), 0))                               \
                                                                                                   \
    X(equal,          B32, EQUALITY, ((A == B ? IS_EQUAL : IS_LESS) & C) != 0)                     \
    X(equal_64,       B32, EQUALITY, (((A ^ B) | (A1 ^ B1) ? IS_LESS : IS_EQUAL) & C) != 0)        \
    X(compare_i,      B32, WHOLE,   (RELATION(SA, SB) & C) != 0)                                   \
    X(compare_u,      B32, WHOLE,   (RELATION(A, B) & C) != 0)                                     \
    X(compare_i64,    B32, WHOLE,   (long_relation(RELATION(SA1, SB1), RELATION(A, B)) & C) != 0)  \
    X(compare_u64,    B32, WHOLE,   (long_relation(RELATION(A1, B1), RELATION(A, B)) & C) != 0)    \
    X(compare_f32,    B32, WHOLE,   (REAL_RELATION(FA, FB) & C) != 0)                              \
    X(compare_f64,    B32, WHOLE,   (REAL_RELATION(XA, XB) & C) != 0)                              \
    X(class_f16,      B32, WHOLE,   (class_of(A, 5, 10) & B) != 0)                                 \
    X(class_f32,      B32, WHOLE,   (class_of(A, 8, 23) & B) != 0)                                 \
    X(class_f64,      B32, WHOLE,   (class_of(WA, 11, 52) & B) != 0)                               \
                                                                                                   \
    X(add_f32,        F32, WHOLE,   FA + FB)                                                       \
    X(subtract_f32,   F32, WHOLE,   FA - FB)                                                       \
    X(multiply_f32,   F32, WHOLE,   FA * FB)                                                       \
    X(multiply_dx9,   F32, WHOLE,   FA == 0 || FB == 0 ? 0.0F : FA * FB)                           \
    X(fma_f32,        F32, WHOLE,   fmaf(FA, FB, FC))                                              \
    X(fma_f16,        F32, WHOLE,   fused_for_f16(FA, FB, FC))                                     \
    X(mad_f32,        F32, WHOLE,   flushed(flushed(flushed(FA) * flushed(FB)) + flushed(FC)))     \
    X(dot2_f16,       F32, WHOLE,   lki_dot2((int)D, LK_F16, A, B, FC))                            \
    X(dot2_bf16,      F32, WHOLE,   lki_dot2((int)D, LK_BF16, A, B, FC))                           \
    X(min_f32,        F32, WHOLE,   lki_fminf(FA, FB))                                             \
    X(max_f32,        F32, WHOLE,   lki_fmaxf(FA, FB))                                             \
    X(minimum_f32,    F32, WHOLE,   isunordered(FA, FB) ? NAN : lki_fminf(FA, FB))                 \
    X(maximum_f32,    F32, WHOLE,   isunordered(FA, FB) ? NAN : lki_fmaxf(FA, FB))                 \
    X(median_f32,     F32, WHOLE,   median(FA, FB, FC))                                            \
    X(clamp_f32,      F32, WHOLE,   FA > 1 ? 1.0F : FA > 0 ? FA : 0.0F)                            \
    X(floor_f32,      F32, WHOLE,   floorf(FA))                                                    \
    X(ceil_f32,       F32, WHOLE,   ceilf(FA))                                                     \
    X(trunc_f32,      F32, WHOLE,   truncf(FA))                                                    \
    X(round_f32,      F32, WHOLE,   rintf(FA))                                                     \
    X(fract_f32,      F32, WHOLE,   FA - floorf(FA) >= 1 ? FB : FA - floorf(FA))                   \
    X(ldexp_f32,      F32, WHOLE,   (float)(FA * power_of_two(most(least(SB, 400), -400))))        \
    X(fraction_f32,   F32, WHOLE,   (float)fraction_of(FA))                                        \
    X(exponent_f32,   B32, WHOLE,   exponent_of(FA))                                               \
    X(rcp_f32,        F32, WHOLE,   flushed(1 / flushed(FA)))                                      \
    X(rsq_f32,        F32, WHOLE,   lki_rsqrt(FA))                                                 \
    X(sqrt_f32,       F32, WHOLE,   sqrtf(flushed(FA)))                                            \
    X(exp_f32,        F32, WHOLE,   lki_exp2_normal(FA))                                           \
    X(log_f32,        F32, WHOLE,   log2f(flushed(FA)))                                            \
    X(sin_f32,        F32, WHOLE,   sine_of_turns(FA))                                             \
    X(cos_f32,        F32, WHOLE,   sine_of_turns(FA - rintf(FA) + 0.25))                          \
    X(div_scale_f32,  F32, WHOLE,   (float)scaled_for_division(FA, FB, FC, F32_FORMAT))            \
    X(div_moves_f32,  B32, WHOLE,   division_moves_quotient(FB, FC, F32_FORMAT))                   \
    X(div_fmas_f32,   F32, WHOLE,   D ? fma((double)FA, FB, FC) * scale_back(FC, F32_FORMAT)       \
                                      : fmaf(FA, FB, FC))                                          \
    X(div_fixup_f32,  F32, WHOLE,   (float)fixed_quotient(FA, FB, FC, F32_FORMAT))                 \
                                                                                                   \
    X(add_f64,        F64, WHOLE,   XA + XB)                                                       \
    X(multiply_f64,   F64, WHOLE,   XA * XB)                                                       \
    X(fma_f64,        F64, WHOLE,   fma(XA, XB, XC))                                               \
    X(min_f64,        F64, WHOLE,   least_double(XA, XB))                                          \
    X(max_f64,        F64, WHOLE,   most_double(XA, XB))                                           \
    X(clamp_f64,      F64, WHOLE,   XA > 1 ? 1.0 : XA > 0 ? XA : 0.0)                              \
    X(floor_f64,      F64, WHOLE,   floor(XA))                                                     \
    X(ceil_f64,       F64, WHOLE,   ceil(XA))                                                      \
    X(trunc_f64,      F64, WHOLE,   trunc(XA))                                                     \
    X(round_f64,      F64, WHOLE,   rint(XA))                                                      \
    X(fract_f64,      F64, WHOLE,   XA - floor(XA) >= 1 ? 1 - 0x1p-53 : XA - floor(XA))            \
    X(ldexp_f64,      F64, WHOLE,   ldexp(XA, SB))                                                 \
    X(fraction_f64,   F64, WHOLE,   fraction_of(XA))                                               \
    X(exponent_f64,   B32, WHOLE,   exponent_of(XA))                                               \
    X(rcp_f64,        F64, WHOLE,   1 / XA)                                                        \
    X(rsq_f64,        F64, WHOLE,   1 / sqrt(XA))                                                  \
    X(sqrt_f64,       F64, WHOLE,   sqrt(XA))                                                      \
    X(div_scale_f64,  F64, WHOLE,   scaled_for_division(XA, XB, XC, F64_FORMAT))                   \
    X(div_moves_f64,  B32, WHOLE,   division_moves_quotient(XB, XC, F64_FORMAT))                   \
    X(div_fmas_f64,   F64, WHOLE,   D ? rescaled_quotient(XA, XB, XC) : fma(XA, XB, XC))           \
    X(div_fixup_f64,  F64, WHOLE,   fixed_quotient(XA, XB, XC, F64_FORMAT))                        \
                                                                                                   \
    X(i32_to_f32,     F32, WHOLE,   (float)SA)                                                     \
    X(u32_to_f32,     F32, WHOLE,   (float)A)                                                      \
    X(byte_to_f32,    F32, UPWARD,  (float)(int32_t)(A >> (B & 31) & 0xFF))                        \
    X(f32_to_i32,     B32, WHOLE,   int_of(FA))                                                    \
    X(f32_to_u32,     B32, WHOLE,   unsigned_of(FA))                                               \
    X(i32_to_f64,     F64, WHOLE,   SA)                                                            \
    X(u32_to_f64,     F64, WHOLE,   A)                                                             \
    X(f32_to_f64,     F64, WHOLE,   FA)                                                            \
    X(f64_to_f32,     F32, WHOLE,   (float)XA)                                                     \
    X(f64_to_i32,     B32, WHOLE,   int_of(XA))                                                    \
    X(f64_to_u32,     B32, WHOLE,   unsigned_of(XA))                                               \
    X(from_f16,       F32, WHOLE,   lki_soft_decode(LK_F16, A >> (B & 31) & 0xFFFF))               \
    X(from_fp8,       F32, WHOLE,   lki_soft_decode((lk_type)B, A & 0xFF))                         \
    X(to_f16,         B32, NARROWED, lki_soft_encode(LK_F16, FA, false, 0))                        \
    X(to_f16_toward_zero, B32, NARROWED, f16_toward_zero(FA))                                      \
    X(to_bf16,        B32, NARROWED, lki_soft_encode(LK_BF16, FA, false, 0))                       \
    X(to_fp8,         B32, WHOLE,   lki_soft_encode((lk_type)B, FA, false, 0))                     \
    X(to_fp8_randomly, B32, WHOLE,  lki_soft_encode((lk_type)C, FA, true, B))
/* clang-format on */

#define FUNCTION_ID(name, ...) do_##name,
typedef enum function_id { NO_FUNCTION, EACH_LANE_FUNCTION(FUNCTION_ID) FUNCTIONS } function_id;

/* An operand of 64 bits is two rows. The result may be one of the operands. */
typedef void lane_function(row *result, const row *a, const row *b, const row *c, const row *d,
                           int lanes);

/* The fastest form of it that this host can run. */
lane_function *lki_lane_function(function_id id);
int lki_result_rows(function_id id);
spread lki_spread_of(function_id id);

#endif
