/* Picks the family that this translation unit is compiled for. LKI_TRAIT reads its capabilities. */
#ifndef LANEKIT_TARGET_TRAITS_H
#define LANEKIT_TARGET_TRAITS_H

#include <lanekit/target/families.h>
#include <lanekit/target/targets.h>

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || \
    (defined(__AMDGCN__) && !defined(__HIP__))
#define LKI_ON_GPU 1
#else
#define LKI_ON_GPU 0
#endif

#define LKI_PASTE(a, b) a##b
#define LKI_JOIN(a, b) LKI_PASTE(a, b)
#define LKI_APPLY(macro, ...) macro(__VA_ARGS__)
#define LKI_FAMILY_COLUMN(family, ...) LK_FAMILY_##family
#define LKI_FAMILY_OF(build) LKI_APPLY(LKI_FAMILY_COLUMN, LKI_JOIN(LKI_BUILD_, build))
/* The compiler defines __NAME__ for its processor, and #if takes the other names for zero. */
#define LKI_IF_COMPILED_FOR(name, build, ...) __##name##__ || __##build##__ ? LKI_FAMILY_OF(build):

#if defined(LKI_EMULATE)
#define LKI_WANTED LKI_FAMILY_OF(LKI_EMULATE)
#elif defined(__CUDACC__)
#define LKI_WANTED LK_FAMILY_HOPPER
#elif LKI_ON_GPU
#define LKI_WANTED (LKI_TARGETS(LKI_IF_COMPILED_FOR) 0)
#elif defined(__HIP__)
/* HIP's one host pass parses device code and emits none, so any AMD family serves. */
#define LKI_WANTED LK_FAMILY_CDNA2
#else
#define LKI_WANTED 0
#endif

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundef"
#endif
/* Settled here, once, since walking the targets at every use would slow the compiler. */
#if LKI_WANTED == LK_FAMILY_CDNA1
#define LK_FAMILY LK_FAMILY_CDNA1
#define LKI_TRAIT(name) LKI_CDNA1_##name
#elif LKI_WANTED == LK_FAMILY_CDNA2
#define LK_FAMILY LK_FAMILY_CDNA2
#define LKI_TRAIT(name) LKI_CDNA2_##name
#elif LKI_WANTED == LK_FAMILY_CDNA3
#define LK_FAMILY LK_FAMILY_CDNA3
#define LKI_TRAIT(name) LKI_CDNA3_##name
#elif LKI_WANTED == LK_FAMILY_CDNA4
#define LK_FAMILY LK_FAMILY_CDNA4
#define LKI_TRAIT(name) LKI_CDNA4_##name
#elif LKI_WANTED == LK_FAMILY_RDNA2
#define LK_FAMILY LK_FAMILY_RDNA2
#define LKI_TRAIT(name) LKI_RDNA2_##name
#elif LKI_WANTED == LK_FAMILY_RDNA3
#define LK_FAMILY LK_FAMILY_RDNA3
#define LKI_TRAIT(name) LKI_RDNA3_##name
#elif LKI_WANTED == LK_FAMILY_RDNA4
#define LK_FAMILY LK_FAMILY_RDNA4
#define LKI_TRAIT(name) LKI_RDNA4_##name
#elif LKI_WANTED == LK_FAMILY_HOPPER
#define LK_FAMILY LK_FAMILY_HOPPER
#define LKI_TRAIT(name) LKI_HOPPER_##name
#else
#define LK_FAMILY 0 /* host code, or an unknown GPU */
#endif
#ifdef __clang__
#pragma clang diagnostic pop
#endif

#define LKI_IS_CDNA(family) ((family) / 100 == LK_FAMILY_CDNA1 / 100)
#define LKI_IS_RDNA(family) ((family) / 100 == LK_FAMILY_RDNA2 / 100)

/* What a kernel may ask, in #if too. The answers under emu:ARCH are those of ARCH. */
#define LK_IS_CDNA LKI_IS_CDNA(LK_FAMILY)
#define LK_IS_RDNA LKI_IS_RDNA(LK_FAMILY)
#define LK_IS_NVIDIA (LK_FAMILY == LK_FAMILY_HOPPER)
#ifdef LKI_EMULATE
#define LK_IS_EMULATED 1
#else
#define LK_IS_EMULATED 0
#endif
#if LK_FAMILY
#define LK_WAVE_SIZE LKI_TRAIT(WAVE_SIZE)
#define LK_MAX_SHARED_BYTES LKI_TRAIT(SHARED_BYTES)
#define LK_SHARED_BANKS LKI_TRAIT(BANKS)
#define LK_CACHE_LINE_BYTES LKI_TRAIT(CACHE_LINE)
#define LK_CHIPLETS LKI_TRAIT(CHIPLETS)
#define LK_VECTOR_REGISTERS LKI_TRAIT(REGISTERS)
#define LK_DIRECT_COPY_BYTES LKI_TRAIT(COPY_BYTES)
#define LK_HAS_MATRIX_CORES (LKI_TRAIT(MATRIX) != LKI_DOT_PRODUCTS)
#define LK_HAS_FP8 (LKI_TRAIT(FP8) == LKI_FP8_OCP)
#define LK_HAS_FP8_FNUZ (LKI_TRAIT(FP8) == LKI_FP8_FNUZ)
#define LK_HAS_CLUSTERS LKI_TRAIT(CLUSTERS)
#define LK_HAS_TENSOR_UNIT LKI_TRAIT(TENSOR_UNIT)
#define LKI_HAS_TRANSPOSING_READS LKI_TRAIT(TRANSPOSING_READS)
#endif

#define LK_MAX_BLOCK_THREADS 1024
#define LKI_FLAT_GRID_WIDTH (1 << 20)

#endif
