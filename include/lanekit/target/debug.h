/* LK_PRINTF and LK_ASSERT on each route. */
#ifndef LANEKIT_TARGET_DEBUG_H
#define LANEKIT_TARGET_DEBUG_H

#include <lanekit/target/target.h>

/* CUDA has both of its own, and so has a HIP kernel that the application launches itself. */
#if defined(__CUDACC__) || (defined(HIP_INCLUDE_HIP_HIP_RUNTIME_H) && !defined(LKI_MODULE))

#include <assert.h>
#include <stdio.h>

#define LKI_PRINTF(...) ((void)printf(__VA_ARGS__))
#define LKI_ASSERT(condition, text) assert(condition)
#define LKI_REQUIRE(condition, text) ((void)sizeof(condition))

#else

#include <lanekit/target/print_log.h>

#ifdef LKI_EMULATE

LK_API void lk_emu_print(const char *format, const uint64_t *values);
LK_API __attribute__((noreturn, cold)) void lk_emu_assertion_failed(const char *site,
                                                                    const char *condition);

#define LKI_PRINT_VALUES_BY lk_emu_print
#define LKI_CHECK_FORMAT(...) (void)(0 && __builtin_printf(__VA_ARGS__))
#define LKI_ASSERT(condition, text) \
    (LKI_LIKELY(condition) ? (void)0 : lk_emu_assertion_failed(LKI_SITE, text))

#else

LKI_EXTERN LKI_DEVICE_SIDE lki_log lki_print_log __attribute__((visibility("protected")));

/* Defined here, so that only a code object that prints or asserts has a log. */
LK_DEVICE lki_log *lki_own_log(void)
{
    __asm__ volatile(".ifndef " LKI_LOG_SYMBOL "\n"
                     ".pushsection .bss\n"
                     ".globl " LKI_LOG_SYMBOL "\n"
                     ".type " LKI_LOG_SYMBOL ",@object\n"
                     ".size " LKI_LOG_SYMBOL "," LKI_EXPANDED_TEXT(
                         LKI_LOG_BYTES) "\n"
                                        ".p2align 8\n" LKI_LOG_SYMBOL ":\n"
                                        ".zero " LKI_EXPANDED_TEXT(LKI_LOG_BYTES) "\n"
                                                                                  ".popsection\n"
                                                                                  ".endif");
    return &lki_print_log;
}

LK_DEVICE void lki_print_values(const char *format, const uint64_t *values)
{
    lki_log_print(lki_own_log(), format, values);
}

/* A trap would make the runtime abort the process, so the wave just ends. Not by the builtin,
 * whose branch the compiler moves to the kernel's end, after the other lanes have run on. */
LK_DEVICE void lki_assertion_failed(const char *text)
{
    lki_log_failure(lki_own_log(), text, lki_block_id(0), lki_block_id(1), lki_block_id(2),
                    lki_thread_id());
    __asm__ volatile("s_endpgm" ::: "memory");
}

#define LKI_PRINT_VALUES_BY lki_print_values
#define LKI_CHECK_FORMAT(...) (void)0
#define LKI_ASSERT(condition, text) \
    (LKI_LIKELY(condition) ? (void)0 : lki_assertion_failed(LKI_SITE ": " text))

#endif

/* For what the library asks of its callers. The compiler knows the block's size here, so the test
 * folds away in a correct kernel. */
#define LKI_REQUIRE LKI_ASSERT

LK_DEVICE uint64_t lki_bits_of_double(double value)
{
    uint64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

#define LKI_REAL_WORD(x) lki_bits_of_double(_Generic((x), float: (x), double: (x), default: 0))
#define LKI_WORD(x) \
    _Generic((x), float: LKI_REAL_WORD(x), double: LKI_REAL_WORD(x), default: (uint64_t)(x))

#define LKI_NO_VALUE ((lki_log *)0)
#define LKI_NO_VALUES LKI_NO_VALUE, LKI_NO_VALUE, LKI_NO_VALUE, LKI_NO_VALUE
#define LKI_PRINTF(...)                                                                            \
    __extension__({                                                                                \
        LKI_CHECK_FORMAT(__VA_ARGS__);                                                             \
        LKI_PRINT_PADDED(__VA_ARGS__, LKI_NO_VALUES, LKI_NO_VALUES, LKI_NO_VALUES, LKI_NO_VALUES); \
    })
#define LKI_PRINT_PADDED(...) LKI_PRINT_TWELVE(__VA_ARGS__)
#define LKI_PRINT_TWELVE(format, a, b, c, d, e, f, g, h, i, j, k, l, extra, ...)          \
    LK_STATIC_ASSERT(sizeof("" format) <= LKI_FORMAT_BYTES &&                             \
                         _Generic((extra), lki_log *: true, default: false),              \
                     "LK_PRINTF takes a format of up to 511 bytes, and up to 12 values"); \
    const uint64_t lki_values[] = {LKI_WORD(a), LKI_WORD(b), LKI_WORD(c), LKI_WORD(d),    \
                                   LKI_WORD(e), LKI_WORD(f), LKI_WORD(g), LKI_WORD(h),    \
                                   LKI_WORD(i), LKI_WORD(j), LKI_WORD(k), LKI_WORD(l)};   \
    LKI_PRINT_VALUES_BY(format, lki_values)

#endif

#endif
