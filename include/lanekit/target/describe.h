/* LK_KERNEL for a build without the emulator, where no host compiler may read the file. The GPU's
 * compiler works out each kernel's facts, and leaves them as comments in its assembly. From those,
 * lanekit-compile writes the handles. */
#ifndef LANEKIT_TARGET_DESCRIBE_H
#define LANEKIT_TARGET_DESCRIBE_H

#include <lanekit/target/variant.h>

#if defined(__CUDACC__) || defined(__HIP__)
#define LKI_DESCRIBER extern "C" __attribute__((global))
#else
#define LKI_DESCRIBER __attribute__((amdgpu_kernel))
#endif

#define LKI_FACT(key, value) \
    __asm__ volatile("// LKI_FACT(%0, %1)" ::"n"((int)LKI_FACT_##key), "n"((int)(value)));
#define LKI_WAVES_PER_SIMD(waves) (, )
#define LKI_ENTRY(name, type, args, threads, attributes)                                  \
    LKI_DESCRIBER void name(void)                                                         \
    {                                                                                     \
        __asm__ volatile("// LKI_KERNEL(" #name ", " LKI_EXPANDED_TEXT(__LINE__) ")" ::); \
        LKI_FACTS(type, threads, attributes)                                              \
    }                                                                                     \
    LK_DEVICE void lki_body_##name(const type args __attribute__((unused)))

#endif
