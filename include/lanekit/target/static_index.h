/* LKI_STATIC_INDEX(i, n) is i, checked as early as each compiler allows. */
#ifndef LANEKIT_TARGET_STATIC_INDEX_H
#define LANEKIT_TARGET_STATIC_INDEX_H

#include <lanekit/target/compiler.h>

#if defined(LKI_EMULATE)
#include <lanekit/target/emu/abi.h>
#elif !LKI_ON_GPU
#include <stdio.h>
#include <stdlib.h>
#endif

#if defined(__CUDA_ARCH__)

/* nvcc cannot ask whether a value is constant. A call that survives optimisation fails to link. */
extern "C" __device__ __attribute__((noreturn)) void lk_static_index_out_of_range(void);

LK_DEVICE int lki_index_in_range(int64_t index, int64_t size, const char *site)
{
    (void)site;
#ifdef __CUDACC_DEBUG__
    if (index < 0 || index >= size)
        __trap();
#else
    if (index < 0 || index >= size)
        lk_static_index_out_of_range();
#endif
    return (int)index;
}

#else

LK_HOST_DEVICE int lki_index_in_range(int64_t index, int64_t size, const char *site)
{
    if (LKI_LIKELY(index >= 0 && index < size))
        return (int)index;
#if defined(LKI_EMULATE)
    lk_emu_bad_index(site, index, size);
#elif LKI_ON_GPU
    (void)site;
    __builtin_trap();
#else
    fprintf(stderr, "%s: index %lld is outside a static buffer of %lld elements\n", site,
            (long long)index, (long long)size);
    abort();
#endif
}

#endif

/* clang unrolls at every level above -O0. gcc does so only from -O2, which a header cannot tell
 * from -O1, so there the build opts in with LK_STRICT_INDICES. */
#if defined(__OPTIMIZE__) && !defined(__CUDACC__) && !defined(LKI_CHECKED) && \
    (LKI_ON_GPU || defined(LK_STRICT_INDICES))

LKI_EXTERN LKI_BOTH_SIDES int lki_index_not_constant(void)
    __attribute__((error("the index into a static buffer is not a compile-time constant")));
LKI_EXTERN LKI_BOTH_SIDES int lki_index_out_of_range(void)
    __attribute__((error("the index into a static buffer is out of range")));

/* Or a bad constant would get a warning on top of its error. */
LK_HOST_DEVICE int lki_unseen(int index)
{
    return index;
}

/* The value does not depend on the check, so registers are found as soon as loops are unrolled. */
#define LKI_STATIC_INDEX(i, n)                                        \
    ((void)(!__builtin_constant_p(i)       ? lki_index_not_constant() \
            : (uint64_t)(i) >= (size_t)(n) ? lki_index_out_of_range() \
                                           : 0),                      \
     lki_unseen((int)(i)))
#else
#define LKI_STATIC_INDEX(i, n) lki_index_in_range(i, n, LKI_SITE)
#endif

#endif
