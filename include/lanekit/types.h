/* Element types and their codes. */
#ifndef LANEKIT_TYPES_H
#define LANEKIT_TYPES_H

#include <lanekit/status.h>

/* Structs, so that a small float cannot be mistaken for its bits or for another format. */
/* clang-format off */
typedef struct lk_f16 { uint16_t bits; } lk_f16;
typedef struct lk_bf16 { uint16_t bits; } lk_bf16;
typedef struct lk_e4m3 { uint8_t bits; } lk_e4m3; /* OCP */
typedef struct lk_e5m2 { uint8_t bits; } lk_e5m2; /* OCP */
typedef struct lk_e4m3fnuz { uint8_t bits; } lk_e4m3fnuz;
typedef struct lk_e5m2fnuz { uint8_t bits; } lk_e5m2fnuz;
typedef struct lk_i4x2 { uint8_t bits; } lk_i4x2; /* the first in the low four bits */
typedef struct __attribute__((aligned(4))) lk_f16x2 { lk_f16 x, y; } lk_f16x2;
typedef struct __attribute__((aligned(4))) lk_bf16x2 { lk_bf16 x, y; } lk_bf16x2;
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
} lk_type;

#define LKI_TYPES(X)                      \
    X(f64, double, LK_F64)                \
    X(f32, float, LK_F32)                 \
    X(f16, lk_f16, LK_F16)                \
    X(bf16, lk_bf16, LK_BF16)             \
    X(e4m3, lk_e4m3, LK_E4M3)             \
    X(e5m2, lk_e5m2, LK_E5M2)             \
    X(e4m3fnuz, lk_e4m3fnuz, LK_E4M3FNUZ) \
    X(e5m2fnuz, lk_e5m2fnuz, LK_E5M2FNUZ) \
    X(i8, int8_t, LK_I8)                  \
    X(i16, int16_t, LK_I16)               \
    X(i32, int32_t, LK_I32)               \
    X(i64, int64_t, LK_I64)               \
    X(u8, uint8_t, LK_U8)                 \
    X(u16, uint16_t, LK_U16)              \
    X(u32, uint32_t, LK_U32)              \
    X(u64, uint64_t, LK_U64)              \
    X(i4x2, lk_i4x2, LK_I4X2)             \
    X(f16x2, lk_f16x2, LK_F16X2)          \
    X(bf16x2, lk_bf16x2, LK_BF16X2)

/* A family holds what is known of one type at compile time: its code, as the size of an array. */
#define LKI_DEFINE_FAMILY(name, T, type_code) \
    struct lki_family_##name {                \
        T plain;                              \
        char code[(type_code) + 1];           \
        struct lk_global_##name *global;      \
        struct lk_shared_##name *shared;      \
        struct lk_constant_##name *constant;  \
        struct lk_local_##name *local;        \
        struct lk_cluster_##name *cluster;    \
    };
LKI_TYPES(LKI_DEFINE_FAMILY)

struct lki_family_of_a_type_that_dynamic_buffers_cannot_hold {
    char code[LK_TYPE_OTHER + 1];
};

#ifdef __cplusplus
#define LKI_FAMILY_CASE(name, T, code) LKI_BOTH_SIDES lki_family_##name *lki_family(const T *);
LKI_TYPES(LKI_FAMILY_CASE)
LKI_FAMILY_CASE(i64, long long, LK_I64)
LKI_FAMILY_CASE(u64, unsigned long long, LK_U64)
LKI_BOTH_SIDES lki_family_of_a_type_that_dynamic_buffers_cannot_hold *
lki_family(const volatile void *);
#define LKI_FAMILY(T) lki_family((__typeof__(T) *)0)
#else
#define LKI_FAMILY_CASE(name, T, code) \
    T:                                 \
    (struct lki_family_##name *)0,
/* clang-format off */
#define LKI_FAMILY(T) _Generic(*(__typeof__(T) *)0, LKI_TYPES(LKI_FAMILY_CASE) default: LKI_OTHER_FAMILY(T))
/* int64_t is one of long and long long, and the other is the same in all but name. */
#define LKI_OTHER_FAMILY(T)                                                                     \
    _Generic(*(__typeof__(T) *)0, LKI_FAMILY_CASE(i64, long, ) LKI_FAMILY_CASE(i64, long long, ) \
             LKI_FAMILY_CASE(u64, unsigned long, ) LKI_FAMILY_CASE(u64, unsigned long long, )   \
             default: (struct lki_family_of_a_type_that_dynamic_buffers_cannot_hold *)0)
/* clang-format on */
#endif

/* The lk_type of a type or of an expression, as a constant. */
#define LK_TYPE_OF(T) ((lk_type)(sizeof(LKI_FAMILY(T)->code) - 1))

LKI_BEGIN_C

/* "f32", "e4m3fnuz" and so on; "unknown" for anything else. */
LK_API const char *lk_type_name(lk_type type);
LK_API lk_status lk_type_parse(const char *text, lk_type *type);
/* Zero for an unknown type. */
LK_API size_t lk_type_bytes(lk_type type);

LKI_END_C

#endif
