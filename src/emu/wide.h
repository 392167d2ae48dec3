/* The hottest loops are built twice on x86-64: for any processor, and for those with AVX2. */
#ifndef EMU_WIDE_H
#define EMU_WIDE_H

#include <stdbool.h>

#ifdef __x86_64__
#define LKI_HAS_WIDE_BUILD 1
#define LKI_WIDE __attribute__((target("avx2,fma")))
#else
#define LKI_HAS_WIDE_BUILD 0
#define LKI_WIDE
#endif

static inline bool lki_host_is_wide(void)
{
#if LKI_HAS_WIDE_BUILD
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return false;
#endif
}

/* Goes before a loop in which no iteration reads what another writes. clang finds that out itself.
 */
#ifdef __clang__
#define LKI_INDEPENDENT_ITERATIONS
#else
#define LKI_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

#endif
