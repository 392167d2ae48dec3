#include "ops/gemm/instances.h"

#include "ops/gemm/checks.h"
#include "runtime/handle.h"

#include <lanekit/kernels/gemm_arguments.h>

#include <strings.h>

#define INSTANCES(X)                \
    X(gemm_f16_256x128x32)          \
    X(gemm_f16_256x128x32_kn)       \
    X(gemm_f16_128x128x64_any)      \
    X(gemm_f16_64x64x64_any)        \
    X(gemm_bf16_256x128x32)         \
    X(gemm_bf16_256x128x32_kn)      \
    X(gemm_bf16_128x128x64_any)     \
    X(gemm_bf16_64x64x64_any)       \
    X(gemm_f32_128x128x32_any)      \
    X(gemm_i8_128x128x128_any)      \
    X(gemm_e4m3_128x128x64_any)     \
    X(gemm_e5m2_128x128x64_any)     \
    X(gemm_e4m3fnuz_128x128x64_any) \
    X(gemm_e5m2fnuz_128x128x64_any)
#define DECLARE(name) SHIPPED_KERNEL(name);
#define ADDRESS(name) &(name),
INSTANCES(DECLARE)
static const lk_kernel *const shipped[] = {INSTANCES(ADDRESS) NULL};

/* A released name keeps working: its kernel's successor runs every problem that it did. */
static const struct {
    const char *name;
    const lk_kernel *successor;
} aliases[] = {
    {"gemm_f16_256x128x32_fused", &gemm_f16_256x128x32},
};

const lk_kernel *lki_shipped_gemm(int index)
{
    return shipped[index];
}

const lk_kernel *lki_named_gemm(const char *name)
{
    for (const lk_kernel *const *kernel = shipped; *kernel; kernel++)
        if (strcasecmp(lk_kernel_name(*kernel), name) == 0)
            return *kernel;
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
        if (strcasecmp(aliases[i].name, name) == 0)
            return aliases[i].successor;
    return NULL;
}

bool lki_describe_gemm(const lk_kernel *kernel, const lki_arch *arch, gemm_instance *instance)
{
    lki_found_build build;
    if (!lki_read_build(kernel, arch, &build))
        return false;
    const uint64_t *facts = build.facts;
    *instance = (gemm_instance){.kernel = kernel,
                                .argument_bytes = facts[LKI_FACT_ARGUMENT_BYTES],
                                .tile_m = (int)facts[LKI_FACT_GEMM_M],
                                .tile_n = (int)facts[LKI_FACT_GEMM_N],
                                .a_type = (lk_type)facts[LKI_FACT_GEMM_A_TYPE],
                                .b_type = (lk_type)facts[LKI_FACT_GEMM_B_TYPE],
                                .b_packing = (int)facts[LKI_FACT_GEMM_B_PACKING],
                                .scale_block = (int)facts[LKI_FACT_GEMM_SCALE_BLOCK],
                                .transpose_a = (int)facts[LKI_FACT_GEMM_TRANSPOSE_A],
                                .transpose_b = (int)facts[LKI_FACT_GEMM_TRANSPOSE_B],
                                .has_own_epilogue = facts[LKI_FACT_GEMM_OWN_EPILOGUE],
                                .sums_integers = facts[LKI_FACT_GEMM_SUMS_INTEGERS],
                                .is_unfused = facts[LKI_FACT_GEMM_UNFUSED]};
    return instance->tile_m != 0;
}

const char *lki_gemm_objection(const gemm_instance *instance, const lk_gemm_problem *problem)
{
    const lk_gemm_problem *p = problem;
    if (instance->a_type != p->type)
        return "is for another type";
    if (instance->transpose_a != LK_GEMM_EITHER && instance->transpose_a != p->transpose_a)
        return p->transpose_a ? "takes no transposed A" : "needs a transposed A";
    if (instance->transpose_b != LK_GEMM_EITHER && instance->transpose_b != p->transpose_b)
        return p->transpose_b ? "takes no transposed B" : "needs a transposed B";
    if (instance->has_own_epilogue && (p->split_k > 1 || p->out_type == LK_I32))
        return "has an epilogue of its own, so it neither splits k nor stores i32";
    if (instance->is_unfused &&
        (p->a_scales || p->b_scales || p->beta != 0 || p->bias || p->activation))
        return "takes no scales, beta, bias or activation";
    if (p->out_type == LK_I32 && !instance->sums_integers)
        return "sums floats, so it stores no i32";
    int packing = instance->b_packing;
    if (p->k % packing || p->ldb % packing || p->b_stride % packing)
        return "packs B, so k, ldb and b_stride must be multiples of its packing";
    return NULL;
}

const char *lk_gemm_instance_at(const lk_gemm_problem *problem, int index)
{
    lk_gemm_problem whole;
    gemm_instance instance;
    if (problem && lki_complete_gemm(problem, &whole) != LK_OK)
        return NULL;
    for (const lk_kernel *const *kernel = shipped; *kernel; kernel++)
        if (lki_describe_gemm(*kernel, NULL, &instance) &&
            !(problem && lki_gemm_objection(&instance, &whole)) && index-- == 0)
            return lk_kernel_name(*kernel);
    return NULL;
}
