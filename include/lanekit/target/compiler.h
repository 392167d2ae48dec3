/* What differs between C and C++, and between the compilers that build kernels. */
#ifndef LANEKIT_TARGET_COMPILER_H
#define LANEKIT_TARGET_COMPILER_H

#include <lanekit/target/traits.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__CUDACC__)
#define LKI_DEVICE_SIDE __device__
#define LKI_BOTH_SIDES __host__ __device__
#elif defined(__HIP__)
#define LKI_DEVICE_SIDE __attribute__((device))
#define LKI_BOTH_SIDES __attribute__((host, device))
#else
#define LKI_DEVICE_SIDE
#define LKI_BOTH_SIDES
#endif

/* At -O0 nothing would fold after inlining, and one kernel would take minutes to compile. */
#if defined(__OPTIMIZE__) || defined(__CUDACC__)
#define LKI_INLINE static inline __attribute__((always_inline, unused))
#else
#define LKI_INLINE static inline __attribute__((unused))
#endif

/* A function for kernels, and one for kernels and host code alike. */
#define LK_DEVICE LKI_INLINE LKI_DEVICE_SIDE
#define LK_HOST_DEVICE LKI_INLINE LKI_BOTH_SIDES
/* A function for kernels that stays a call, and so may recurse. Calls are costly on a GPU. */
#define LK_DEVICE_NOINLINE static __attribute__((noinline, unused)) LKI_DEVICE_SIDE

#define LK_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define LK_STATIC_ASSERT static_assert
#define LKI_AUTO auto
#define LKI_EXTERN extern "C"
#define LKI_CHOOSE(condition, a, b) ((condition) ? (a) : (b))
#define LKI_SAME_TYPE(A, B) __is_same(A, B)
#define LKI_BEGIN_C extern "C" {
#define LKI_END_C }
#else
#define LK_STATIC_ASSERT _Static_assert
#define LKI_AUTO __auto_type
#define LKI_EXTERN extern
#define LKI_CHOOSE __builtin_choose_expr
#define LKI_SAME_TYPE __builtin_types_compatible_p
#define LKI_BEGIN_C
#define LKI_END_C
#endif

#if defined(__cplusplus) && __cplusplus >= 201402L
#define LKI_HAS_CONSTEXPR 1
#else
#define LKI_HAS_CONSTEXPR 0
#endif

/* One of two values, with its own type. C++ evaluates both. */
#ifdef __cplusplus
template <class A, class B> LK_HOST_DEVICE A lki_pick(char (*)[2], A a, B)
{
    return a;
}
template <class A, class B> LK_HOST_DEVICE B lki_pick(char (*)[1], A, B b)
{
    return b;
}
#define LKI_PICK(condition, a, b) lki_pick((char (*)[(condition) ? 2 : 1])0, a, b)
#else
#define LKI_PICK __builtin_choose_expr
#endif

/* HIP lets an enum name a variable only under sizeof. */
#define LKI_CLASS_OF(x) sizeof(char[__builtin_classify_type(*(__typeof__(x) *)0)])
#define LKI_IS_POINTER(x) (LKI_CLASS_OF(x) == 5)
#define LKI_IS_STRUCT(x) (LKI_CLASS_OF(x) == 12)

/* Wraps a statement expression. nvcc crashes on a member of one, but not on a member of a call. */
#ifdef __CUDACC__
#define LKI_VALUE ([](auto lki_value) { return lki_value; })
#else
#define LKI_VALUE __extension__
#endif

#define LKI_TEXT(x) #x
#define LKI_EXPANDED_TEXT(x) LKI_TEXT(x)
#define LKI_SITE __FILE__ ":" LKI_EXPANDED_TEXT(__LINE__)
#if defined(__clang__) || defined(__CUDA_ARCH__)
#define LKI_ASSUME __builtin_assume
#else
#define LKI_ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#endif
#ifdef __CUDA_ARCH__ /* which cannot ask, so its callers take the general way */
#define LKI_IS_CONSTANT(x) false
#else
#define LKI_IS_CONSTANT __builtin_constant_p
#endif
#define LKI_LIKELY(condition) __builtin_expect(!!(condition), 1)

#if defined(__CUDACC__)
#define LKI_COPY memcpy
#define LKI_SET_BYTES memset
#else
#define LKI_COPY __builtin_memcpy
#define LKI_SET_BYTES __builtin_memset
#endif

/* The checked build of a kernel keeps its loops: it compiles faster and loses no source line. */
#if defined(LKI_CHECKED) || !(defined(__OPTIMIZE__) || defined(__CUDA_ARCH__)) || \
    (defined(__CUDACC__) && !defined(__CUDA_ARCH__))
#define LKI_UNROLL
#define LK_NO_UNROLL
#elif defined(__CUDA_ARCH__)
#define LKI_UNROLL _Pragma("unroll")
#define LK_NO_UNROLL _Pragma("unroll 1")
#elif defined(__clang__)
#define LKI_UNROLL _Pragma("clang loop unroll(full)")
#define LK_NO_UNROLL _Pragma("clang loop unroll(disable)")
#else
#define LKI_UNROLL _Pragma("GCC unroll 256")
#define LK_NO_UNROLL _Pragma("GCC unroll 1")
#endif

/* gcc copies a loop's whole body before it learns which branches each turn takes. */
#if defined(__clang__) || defined(__CUDACC__) || defined(LKI_CHECKED)
#define LKI_FOLDS_LOOPS_SLOWLY 0
#else
#define LKI_FOLDS_LOOPS_SLOWLY 1
#endif

/* For the library's own loops over registers, which a CPU can index. */
#if LKI_ON_GPU
#define LKI_UNROLL_ON_GPU LKI_UNROLL
#else
#define LKI_UNROLL_ON_GPU
#endif

#if LKI_ON_GPU && !LK_IS_NVIDIA && __clang_major__ < 16
/* These compilers leave in scratch whatever is copied as a vector and also used by halves of words.
 */
LK_HOST_DEVICE void lki_copy_words(void *to, const void *from, int bytes)
{
    LKI_UNROLL
    for (int at = 0; at + 4 <= bytes; at += 4) {
        uint32_t word;
        __builtin_memcpy(&word, (const char *)from + at, 4);
        __builtin_memcpy((char *)to + at, &word, 4);
    }
    __builtin_memcpy((char *)to + bytes / 4 * 4, (const char *)from + bytes / 4 * 4, bytes % 4);
}
#undef LKI_COPY
#define LKI_COPY lki_copy_words
#endif

/* The index of the lowest set bit of a mask that has one. */
LK_HOST_DEVICE int lki_lowest_bit(uint64_t mask)
{
#ifdef __CUDA_ARCH__
    return __ffsll((long long)mask) - 1;
#else
    return __builtin_ctzll(mask);
#endif
}

LK_HOST_DEVICE int lki_highest_bit(uint64_t mask)
{
#ifdef __CUDA_ARCH__
    return 63 - __clzll((long long)mask);
#else
    return 63 - __builtin_clzll(mask);
#endif
}

#endif
