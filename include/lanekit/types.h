/* Element types and their codes. */
#ifndef LANEKIT_TYPES_H
#define LANEKIT_TYPES_H

#include <lanekit/status.h>

/* Small floats are structs, so that one cannot be mistaken for its bits or for another format. */
/* clang-format off */
typedef struct lk_f16 { uint16_t bits; } lk_f16;
typedef struct lk_bf16 { uint16_t bits; } lk_bf16;
typedef struct lk_e4m3 { uint8_t bits; } lk_e4m3; /* OCP */
typedef struct lk_e5m2 { uint8_t bits; } lk_e5m2; /* OCP */
typedef struct lk_e4m3fnuz { uint8_t bits; } lk_e4m3fnuz;
typedef struct lk_e5m2fnuz { uint8_t bits; } lk_e5m2fnuz;
typedef struct lk_i4x2 { uint8_t bits; } lk_i4x2; /* two int4, the first in the low four bits */
typedef struct __attribute__((aligned(4))) lk_f16x2 { lk_f16 x, y; } lk_f16x2;
typedef struct __attribute__((aligned(4))) lk_bf16x2 { lk_bf16 x, y; } lk_bf16x2;
/* These are OCP's microscaling formats. Packed values start at the lowest bit of the first byte. */
typedef struct lk_e8m0 { uint8_t bits; } lk_e8m0;
typedef struct lk_e2m1x2 { uint8_t bits; } lk_e2m1x2;
typedef struct lk_e2m3x32 { uint32_t words[6]; } lk_e2m3x32;
typedef struct lk_e3m2x32 { uint32_t words[6]; } lk_e3m2x32;
/* clang-format on */

typedef enum lk_type {
    LK_TYPE_OTHER = 0, /* any other type, which only a static buffer can hold */
    LK_F64 = 1,
    LK_F32 = 2,
    LK_F16 = 3,
    LK_BF16 = 4,
    LK_E4M3 = 5,
    LK_E5M2 = 6,
    LK_E4M3FNUZ = 7,
    LK_E5M2FNUZ = 8,
    LK_I8 = 9,
    LK_I16 = 10,
    LK_I32 = 11,
    LK_I64 = 12,
    LK_U8 = 13,
    LK_U16 = 14,
    LK_U32 = 15,
    LK_U64 = 16,
    LK_I4X2 = 17,
    LK_F16X2 = 18,
    LK_BF16X2 = 19,
    LK_E8M0 = 20,
    LK_E2M1X2 = 21,
    LK_E2M3X32 = 22,
    LK_E3M2X32 = 23,
} lk_type;

/* Each row gives a type's class and bits. A float's row also gives its mantissa bits, its exponent
 * bias, and the bit patterns of its largest value, of an overflow and of NaN. */
/* clang-format off */
#define LKI_BUFFER_TYPES(X)                                                               \
    X(f64,      double,      LK_F64,      LKI_FLOAT,    64, 52, 1023, 0x7FEFFFFFFFFFFFFF, 0x7FF0000000000000, 0x7FF8000000000000) \
    X(f32,      float,       LK_F32,      LKI_FLOAT,    32, 23, 127,  0x7F7FFFFF, 0x7F800000, 0x7FC00000) \
    X(f16,      lk_f16,      LK_F16,      LKI_FLOAT,    16, 10, 15,   0x7BFF, 0x7C00, 0x7E00) \
    X(bf16,     lk_bf16,     LK_BF16,     LKI_FLOAT,    16, 7,  127,  0x7F7F, 0x7F80, 0x7FC0) \
    X(e4m3,     lk_e4m3,     LK_E4M3,     LKI_FLOAT,    8,  3,  7,    0x7E,   0x7F,   0x7F) \
    X(e5m2,     lk_e5m2,     LK_E5M2,     LKI_FLOAT,    8,  2,  15,   0x7B,   0x7C,   0x7E) \
    X(e4m3fnuz, lk_e4m3fnuz, LK_E4M3FNUZ, LKI_FLOAT,    8,  3,  8,    0x7F,   0x80,   0x80) \
    X(e5m2fnuz, lk_e5m2fnuz, LK_E5M2FNUZ, LKI_FLOAT,    8,  2,  16,   0x7F,   0x80,   0x80) \
    X(i8,       int8_t,      LK_I8,       LKI_SIGNED,   8,  0,  0,    0,      0,      0) \
    X(i16,      int16_t,     LK_I16,      LKI_SIGNED,   16, 0,  0,    0,      0,      0) \
    X(i32,      int32_t,     LK_I32,      LKI_SIGNED,   32, 0,  0,    0,      0,      0) \
    X(i64,      int64_t,     LK_I64,      LKI_SIGNED,   64, 0,  0,    0,      0,      0) \
    X(u8,       uint8_t,     LK_U8,       LKI_UNSIGNED, 8,  0,  0,    0,      0,      0) \
    X(u16,      uint16_t,    LK_U16,      LKI_UNSIGNED, 16, 0,  0,    0,      0,      0) \
    X(u32,      uint32_t,    LK_U32,      LKI_UNSIGNED, 32, 0,  0,    0,      0,      0) \
    X(u64,      uint64_t,    LK_U64,      LKI_UNSIGNED, 64, 0,  0,    0,      0,      0) \
    X(i4x2,     lk_i4x2,     LK_I4X2,     LKI_PAIR,     8,  0,  0,    0,      0,      0) \
    X(f16x2,    lk_f16x2,    LK_F16X2,    LKI_PAIR,     32, 0,  0,    0,      0,      0) \
    X(bf16x2,   lk_bf16x2,   LK_BF16X2,   LKI_PAIR,     32, 0,  0,    0,      0,      0) \
    X(e8m0,     lk_e8m0,     LK_E8M0,     LKI_MX,       8,  0,  0,    0,      0,      0) \
    X(e2m1x2,   lk_e2m1x2,   LK_E2M1X2,   LKI_MX,       8,  0,  0,    0,      0,      0)
/* A dynamic buffer's elements have at most 64 bits, so a block of fp6 is moved as its six words. */
#define LKI_TYPES(X)                                                                      \
    LKI_BUFFER_TYPES(X)                                                                   \
    X(e2m3x32,  lk_e2m3x32,  LK_E2M3X32,  LKI_MX,      192, 0,  0,    0,      0,      0) \
    X(e3m2x32,  lk_e3m2x32,  LK_E3M2X32,  LKI_MX,      192, 0,  0,    0,      0,      0)
/* clang-format on */

enum { LKI_FLOAT, LKI_SIGNED, LKI_UNSIGNED, LKI_PAIR, LKI_MX };

/* A set of types is a mask with one bit per code, so that a membership test is a constant
 * expression. That leaves room for codes up to 30. */
#define LKI_IF_FLOAT(name, T, code, kind, ...) | ((kind) == LKI_FLOAT) << (code)
#define LKI_IF_SIGNED(name, T, code, kind, ...) | ((kind) == LKI_SIGNED) << (code)
#define LKI_IF_UNSIGNED(name, T, code, kind, ...) | ((kind) == LKI_UNSIGNED) << (code)
#define LKI_IF_MX(name, T, code, kind, ...) | ((kind) == LKI_MX) << (code)
#define LKI_IF_NARROW(name, T, code, kind, bits, ...) | ((bits) < 32) << (code)
#define LKI_IF_BYTE(name, T, code, kind, bits, ...) | ((bits) == 8) << (code)
#define LKI_IF_UNBOUNDED(name, T, code, kind, bits, mantissa, bias, largest, overflow, nan) \
    | ((overflow) != (nan)) << (code)
enum {
    LKI_FLOATS = 0 LKI_TYPES(LKI_IF_FLOAT),
    LKI_SMALL_FLOATS = LKI_FLOATS & (0 LKI_TYPES(LKI_IF_NARROW)),
    LKI_FP8S = LKI_FLOATS & (0 LKI_TYPES(LKI_IF_BYTE)),
    LKI_FLOATS_WITH_INFINITY = 0 LKI_TYPES(LKI_IF_UNBOUNDED),
    LKI_SIGNED_INTEGERS = 0 LKI_TYPES(LKI_IF_SIGNED),
    LKI_INTEGERS = LKI_SIGNED_INTEGERS LKI_TYPES(LKI_IF_UNSIGNED),
    LKI_SCALARS = LKI_FLOATS | LKI_INTEGERS,
    LKI_WITHOUT_ARITHMETIC = 1 << LK_I4X2 LKI_TYPES(LKI_IF_MX),
};
#define LKI_IS_AMONG(types, type) ((unsigned)(type) < 32 && ((types) >> (unsigned)(type) % 32 & 1))
#define LKI_IS_FLOAT(type) LKI_IS_AMONG(LKI_FLOATS, type)
#define LKI_IS_SMALL_FLOAT(type) LKI_IS_AMONG(LKI_SMALL_FLOATS, type)
#define LKI_IS_FP8(type) LKI_IS_AMONG(LKI_FP8S, type)
#define LKI_IS_SIGNED(type) LKI_IS_AMONG(LKI_SIGNED_INTEGERS, type)
#define LKI_IS_INTEGER(type) LKI_IS_AMONG(LKI_INTEGERS, type)
#define LKI_IS_SCALAR(type) LKI_IS_AMONG(LKI_SCALARS, type)

/* A family holds what is known of one type at compile time: its code, as the size of an array. */
#define LKI_DEFINE_FAMILY(name, T, type_code, ...) \
    struct lki_family_##name {                     \
        T plain;                                   \
        char code[(type_code) + 1];                \
        struct lk_global_##name *global;           \
        struct lk_shared_##name *shared;           \
        struct lk_constant_##name *constant;       \
        struct lk_local_##name *local;             \
        struct lk_cluster_##name *cluster;         \
    };
LKI_TYPES(LKI_DEFINE_FAMILY)

struct lki_family_of_a_type_that_dynamic_buffers_cannot_hold {
    char code[LK_TYPE_OTHER + 1];
};

/* The compilers' own small floats have the same bits as lanekit's. */
#if defined(__FLT16_MAX__) && !defined(__CUDACC__) && \
    (defined(__clang__) || !defined(__cplusplus) || __GNUC__ >= 13)
__extension__ typedef _Float16 lki_native_f16;
#define LKI_NATIVE_F16(X) X(f16, lki_native_f16, )
#else
#define LKI_NATIVE_F16(X)
#endif
#if defined(__clang__) && __clang_major__ >= 17 && !defined(__CUDACC__)
#define LKI_NATIVE_BF16(X) X(bf16, __bf16, )
#else
#define LKI_NATIVE_BF16(X)
#endif

#ifdef __cplusplus
/* The small floats of HIP's and CUDA's headers have the same bits too. */
struct __half;         /* NOLINT(bugprone-reserved-identifier) */
struct __hip_bfloat16; /* NOLINT(bugprone-reserved-identifier) */
struct __nv_bfloat16;  /* NOLINT(bugprone-reserved-identifier) */
#define LKI_FAMILY_CASE(name, T, ...) LKI_BOTH_SIDES lki_family_##name *lki_family(const T *);
LKI_TYPES(LKI_FAMILY_CASE)
LKI_NATIVE_F16(LKI_FAMILY_CASE)
LKI_NATIVE_BF16(LKI_FAMILY_CASE)
LKI_FAMILY_CASE(f16, __half, )
LKI_FAMILY_CASE(bf16, __hip_bfloat16, )
LKI_FAMILY_CASE(bf16, __nv_bfloat16, )
LKI_FAMILY_CASE(i64, long long, LK_I64)
LKI_FAMILY_CASE(u64, unsigned long long, LK_U64)
LKI_BOTH_SIDES lki_family_of_a_type_that_dynamic_buffers_cannot_hold *
lki_family(const volatile void *);
#define LKI_FAMILY(T) lki_family((__typeof__(T) *)0)
#else
#define LKI_FAMILY_CASE(name, T, ...) \
    T:                                \
    (struct lki_family_##name *)0,
/* clang-format off */
#define LKI_FAMILY(T) _Generic(*(__typeof__(T) *)0, LKI_TYPES(LKI_FAMILY_CASE) default: LKI_OTHER_FAMILY(T))
/* int64_t is either long or long long, and the other of the two must map to the same type. */
#define LKI_OTHER_FAMILY(T)                                                                     \
    _Generic(*(__typeof__(T) *)0, LKI_FAMILY_CASE(i64, long, ) LKI_FAMILY_CASE(i64, long long, ) \
             LKI_FAMILY_CASE(u64, unsigned long, ) LKI_FAMILY_CASE(u64, unsigned long long, )   \
             LKI_NATIVE_F16(LKI_FAMILY_CASE) LKI_NATIVE_BF16(LKI_FAMILY_CASE)                   \
             default: (struct lki_family_of_a_type_that_dynamic_buffers_cannot_hold *)0)
/* clang-format on */
#endif

/* Gives the lk_type of a type or of an expression, as a constant. */
#define LK_TYPE_OF(T) ((lk_type)(sizeof(LKI_FAMILY(T)->code) - 1))

LKI_BEGIN_C

/* Returns the type's name, such as "f32" or "e4m3fnuz", or "unknown" for any other value. */
LK_API const char *lk_type_name(lk_type type);
/* Gets the type that has this name, and fails if there is none. */
LK_API lk_status lk_type_parse(const char *text, lk_type *type);
/* Returns the size of one element in bytes, or zero for an unknown type. */
LK_API size_t lk_type_bytes(lk_type type);

LKI_END_C

#endif
