/* What LK_KERNEL becomes for each compiler. An attribute is a pair in parentheses: its form for a
 * GPU compiler, and the LKI_FACTs that it adds to the handle. */
#ifndef LANEKIT_TARGET_ENTRY_H
#define LANEKIT_TARGET_ENTRY_H

#include <lanekit/target/compiler.h>

#define LKI_GPU_FORM(gpu, ...) gpu
#define LKI_FACT_FORM(gpu, ...) __VA_ARGS__
#define LKI_EACH_FORM(form, a, b, c, d, e, f, g, h) \
    form a form b form c form d form e form f form g form h
#define LKI_GPU_FORMS(...) LKI_EACH_FORM(LKI_GPU_FORM, __VA_ARGS__)
#define LKI_FACT_FORMS(...) LKI_EACH_FORM(LKI_FACT_FORM, __VA_ARGS__)
#define LKI_FACTS(type, threads, attributes) \
    LKI_FACT(THREADS, threads) LKI_FACT(ARGUMENT_BYTES, sizeof(type)) LKI_FACT_FORMS attributes

/* For lk_module_compile, clang prints the layout of each struct whose size it needs. */
#ifdef LKI_SHOW_LAYOUTS
#define LKI_SHOW_LAYOUT(name, type) \
    extern char lki_shown_##name[sizeof(struct lki_arguments_of_##name { type all; })];
#else
#define LKI_SHOW_LAYOUT(name, type)
#endif

#if defined(LKI_EMULATE)
#include <lanekit/target/emu/entry.h>

#define LKI_WAVES_PER_SIMD(waves) (, )

#elif defined(LKI_FACTS_ONLY)
#include <lanekit/target/describe.h>

#elif defined(__CUDACC__)

#define LKI_WAVES_PER_SIMD(waves) (, )
#define LKI_ENTRY(name, type, args, threads, attributes)                                 \
    extern "C" __global__ LKI_GPU_FORMS attributes __launch_bounds__(threads) void name( \
        const __grid_constant__ type args)

#else

#if defined(__HIP__) && !LKI_ON_GPU && !defined(HIP_INCLUDE_HIP_HIP_RUNTIME_H)
/* A host stub needs HIP's header, and without that header nothing could call one. */
#define LKI_AMD_KERNEL extern "C" __attribute__((device))
#define LKI_AMD_ATTRIBUTE(attribute)
#elif defined(__HIP__)
#define LKI_AMD_KERNEL extern "C" __attribute__((global))
#else
#define LKI_AMD_KERNEL __attribute__((amdgpu_kernel, visibility("protected")))
#endif

#ifndef LKI_AMD_ATTRIBUTE
#define LKI_AMD_ATTRIBUTE(attribute) __attribute__((attribute))
#endif

/* Older compilers would keep the load that this assumes something of. */
#if __clang_major__ >= 22
#define LKI_ASSUME_BLOCK_SIZE(threads)                         \
    unsigned block_size = __builtin_amdgcn_workgroup_size_x(); \
    __builtin_assume(block_size == (threads))
#else
#define LKI_ASSUME_BLOCK_SIZE(threads)
#endif

/* Code object version 4 has no counts of blocks among its hidden arguments, so lk_launch passes
 * them just before those. */
#if defined(LKI_MODULE) && defined(LKI_CODE_OBJECT_VERSION) && LKI_CODE_OBJECT_VERSION == 4
typedef struct __attribute__((aligned(8))) lki_grid_argument {
    unsigned blocks[4];
} lki_grid_argument;
#define LKI_GRID_PARAMETER , lki_grid_argument lki_grid __attribute__((unused))
#else
#define LKI_GRID_PARAMETER
#endif

#define LKI_WAVES_PER_SIMD(waves) (LKI_AMD_ATTRIBUTE(amdgpu_waves_per_eu(waves)), )
/* Without the size, the compiler allows for 1,024 threads, and so for 128 VGPRs on CDNA. It learns
 * the range of thread ids from that too late to drop checks against it, hence the assumption. */
#define LKI_ENTRY(name, type, args, threads, attributes)                                   \
    LK_DEVICE void lki_body_##name(type args);                                             \
    LKI_AMD_KERNEL LKI_GPU_FORMS attributes LKI_AMD_ATTRIBUTE(amdgpu_flat_work_group_size( \
        threads, threads)) void name(const type lki_given LKI_GRID_PARAMETER)              \
    {                                                                                      \
        unsigned thread = __builtin_amdgcn_workitem_id_x();                                \
        __builtin_assume(thread < (threads));                                              \
        LKI_ASSUME_BLOCK_SIZE(threads);                                                    \
        lki_body_##name(lki_given);                                                        \
    }                                                                                      \
    LK_DEVICE void lki_body_##name(const type args __attribute__((unused)))

#endif

#endif
