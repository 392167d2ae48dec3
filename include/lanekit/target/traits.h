/* One row of facts per architecture, and the row that this translation unit is compiled for. */
#ifndef LANEKIT_TARGET_TRAITS_H
#define LANEKIT_TARGET_TRAITS_H

#define LKI_CDNA2 1
#define LKI_CDNA3 2
#define LKI_CDNA4 3
#define LKI_RDNA3 4
#define LKI_RDNA4 5
#define LKI_HOPPER 6

/* clang-format off */
/*                         id  instructions  wave  LDS bytes  banks  cache line  chiplets */
#define LKI_TRAITS_gfx90a   0, LKI_CDNA2,    64,    65536,    32,     64,        1
#define LKI_TRAITS_gfx942   1, LKI_CDNA3,    64,    65536,    32,    128,        8
#define LKI_TRAITS_gfx950   2, LKI_CDNA4,    64,   163840,    64,    128,        8
#define LKI_TRAITS_gfx1100  3, LKI_RDNA3,    32,    65536,    32,    128,        1
#define LKI_TRAITS_gfx1201  4, LKI_RDNA4,    32,    65536,    32,    128,        1
#define LKI_TRAITS_sm_90    5, LKI_HOPPER,   32,   232448,    32,    128,        1
/* clang-format on */
#define LKI_ARCHITECTURES(X) X(gfx90a) X(gfx942) X(gfx950) X(gfx1100) X(gfx1201) X(sm_90)
#define LKI_ARCH_COUNT 6

#if defined(LKI_EMULATE)
#define LKI_ARCH LKI_EMULATE
#elif defined(__gfx90a__)
#define LKI_ARCH gfx90a
#elif defined(__gfx942__)
#define LKI_ARCH gfx942
#elif defined(__gfx950__)
#define LKI_ARCH gfx950
#elif defined(__gfx1100__)
#define LKI_ARCH gfx1100
#elif defined(__gfx1201__)
#define LKI_ARCH gfx1201
#elif defined(__CUDACC__)
#define LKI_ARCH sm_90
#elif defined(__HIP__) && !defined(__HIP_DEVICE_COMPILE__)
/* HIP's one host pass parses device code and emits none, so any AMD row serves. */
#define LKI_ARCH gfx90a
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || \
    (defined(__AMDGCN__) && !defined(__HIP__))
#define LKI_ON_GPU 1
#else
#define LKI_ON_GPU 0
#endif

#define LKI_PASTE(a, b) a##b
#define LKI_JOIN(a, b) LKI_PASTE(a, b)
#define LKI_APPLY(macro, ...) macro(__VA_ARGS__)
#define LKI_TRAIT(column, arch) LKI_APPLY(column, LKI_JOIN(LKI_TRAITS_, arch))
#define LKI_ID_COLUMN(id, ...) id
#define LKI_ISA_COLUMN(id, isa, ...) isa
#define LKI_WAVE_COLUMN(id, isa, wave, ...) wave
#define LKI_LDS_COLUMN(id, isa, wave, lds, ...) lds
#define LKI_BANKS_COLUMN(id, isa, wave, lds, banks, ...) banks
#define LKI_CHIPLETS_COLUMN(id, isa, wave, lds, banks, line, chiplets) chiplets

#ifdef LKI_ARCH
#define LKI_ISA LKI_TRAIT(LKI_ISA_COLUMN, LKI_ARCH)
#define LK_WAVE_SIZE LKI_TRAIT(LKI_WAVE_COLUMN, LKI_ARCH)
#define LK_MAX_SHARED_BYTES LKI_TRAIT(LKI_LDS_COLUMN, LKI_ARCH)
#define LK_SHARED_BANKS LKI_TRAIT(LKI_BANKS_COLUMN, LKI_ARCH)
#define LK_CHIPLETS LKI_TRAIT(LKI_CHIPLETS_COLUMN, LKI_ARCH)
#else
#define LKI_ISA 0
#endif

#define LKI_CDNA (LKI_ISA >= LKI_CDNA2 && LKI_ISA <= LKI_CDNA4)
#define LKI_RDNA (LKI_ISA >= LKI_RDNA3 && LKI_ISA <= LKI_RDNA4)
#define LKI_NVIDIA (LKI_ISA == LKI_HOPPER)

#define LK_MAX_BLOCK_THREADS 1024
#define LKI_FLAT_GRID_WIDTH (1 << 20)

#endif
