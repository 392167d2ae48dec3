#include "ops/gemm/instances.h"

#include "ops/gemm/block_scales.h"
#include "ops/gemm/checks.h"
#include "runtime/handle.h"

#include <lanekit/kernels/gemm_arguments.h>

#include <strings.h>

/* clang-format off */
#define INSTANCES(X) \
    X(gemm_f16_large) \
    X(gemm_f16_medium) \
    X(gemm_f16_small) \
    X(gemm_f16_tiny) \
    X(gemm_f16_skinny) \
    X(gemm_f16_skinny_wide) \
    X(gemm_f16_kn) \
    X(gemm_f16_any) \
    X(gemm_f16_tiny_any) \
    X(gemm_bf16_large) \
    X(gemm_bf16_medium) \
    X(gemm_bf16_small) \
    X(gemm_bf16_tiny) \
    X(gemm_bf16_skinny) \
    X(gemm_bf16_skinny_wide) \
    X(gemm_bf16_kn) \
    X(gemm_bf16_any) \
    X(gemm_bf16_tiny_any) \
    X(gemm_i8_large) \
    X(gemm_i8_small) \
    X(gemm_i8_skinny) \
    X(gemm_i8_any) \
    X(gemm_e4m3_large) \
    X(gemm_e4m3_small) \
    X(gemm_e4m3_tiny) \
    X(gemm_e4m3_skinny) \
    X(gemm_e4m3_skinny_wide) \
    X(gemm_e4m3_any) \
    X(gemm_e4m3_block_scaled) \
    X(gemm_e4m3fnuz_large) \
    X(gemm_e4m3fnuz_small) \
    X(gemm_e4m3fnuz_tiny) \
    X(gemm_e4m3fnuz_skinny) \
    X(gemm_e4m3fnuz_skinny_wide) \
    X(gemm_e4m3fnuz_any) \
    X(gemm_e4m3fnuz_block_scaled) \
    X(gemm_e5m2_any) \
    X(gemm_e5m2fnuz_any) \
    X(gemm_e5m2_e4m3_any) \
    X(gemm_e4m3_e5m2_any) \
    X(gemm_e5m2fnuz_e4m3fnuz_any) \
    X(gemm_e4m3fnuz_e5m2fnuz_any) \
    X(gemm_mxfp4) \
    X(gemm_f32_any) \
    X(gemm_f64_any)
/* clang-format on */
#define DECLARE(name) SHIPPED_KERNEL(name);
#define ADDRESS(name) &(name),
INSTANCES(DECLARE)
static const lk_kernel *const shipped[] = {INSTANCES(ADDRESS) NULL};

/* A released name keeps working: its kernel's successor runs every problem that it did. */
static const struct {
    const char *name;
    const lk_kernel *successor;
} aliases[] = {
    {"gemm_bf16_128x128x64_any", &gemm_bf16_any},
    {"gemm_bf16_256x128x32", &gemm_bf16_large},
    {"gemm_bf16_256x128x32_kn", &gemm_bf16_kn},
    {"gemm_bf16_64x64x64_any", &gemm_bf16_tiny_any},
    {"gemm_e4m3_128x128x64_any", &gemm_e4m3_any},
    {"gemm_e4m3fnuz_128x128x64_any", &gemm_e4m3fnuz_any},
    {"gemm_e5m2_128x128x64_any", &gemm_e5m2_any},
    {"gemm_e5m2fnuz_128x128x64_any", &gemm_e5m2fnuz_any},
    {"gemm_f16_128x128x64_any", &gemm_f16_any},
    {"gemm_f16_256x128x32", &gemm_f16_large},
    {"gemm_f16_256x128x32_fused", &gemm_f16_large},
    {"gemm_f16_256x128x32_kn", &gemm_f16_kn},
    {"gemm_f16_64x64x64_any", &gemm_f16_tiny_any},
    {"gemm_f32_128x128x32_any", &gemm_f32_any},
    {"gemm_i8_128x128x128_any", &gemm_i8_any},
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
                                .sums_f64 = facts[LKI_FACT_GEMM_SUMS_F64],
                                .is_unfused = facts[LKI_FACT_GEMM_UNFUSED],
                                .gathers_rows = facts[LKI_FACT_GEMM_GATHERS]};
    if (instance->a_type == LK_E2M1X2 && instance->b_type == LK_E2M1X2)
        instance->b_packing = 2;
    return instance->tile_m != 0;
}

static const char *objection_to_types(const gemm_instance *instance, const lk_gemm_problem *p)
{
    if (instance->a_type != p->type)
        return "is for another type";
    /* Unless the problem names B's type, a kernel of the caller's own decides it. */
    if (instance->b_type != (p->b_type ? p->b_type : p->type) &&
        (p->b_type || p->kernel != instance->kernel))
        return "is for another type of B";
    if (instance->scale_block != lki_gemm_scale_block(p))
        return !instance->scale_block     ? "takes no block scales"
               : !lki_gemm_scale_block(p) ? "needs block scales"
                                          : "is for scales of another size of block";
    return NULL;
}

const char *lki_gemm_objection(const gemm_instance *instance, const lk_gemm_problem *problem)
{
    const lk_gemm_problem *p = problem;
    const char *to_types = objection_to_types(instance, p);
    if (to_types)
        return to_types;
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
    if (instance->sums_f64 != (p->out_type == LK_F64))
        return instance->sums_f64 ? "stores only f64" : "does not sum in f64, so it stores no f64";
    int packing = instance->b_packing;
    if (p->k % packing || p->ldb % packing || p->b_stride % packing)
        return "packs B, so k, ldb and b_stride must be multiples of its packing";
    return NULL;
}

lk_status lki_refuse_gemm(const lk_gemm_problem *problem)
{
    const lk_gemm_problem *p = problem;
    gemm_instance instance;
    for (const lk_kernel *const *kernel = shipped; *kernel; kernel++)
        if (lki_describe_gemm(*kernel, NULL, &instance) && !objection_to_types(&instance, p) &&
            lki_gemm_objection(&instance, p))
            return FAIL(LK_ERROR_UNSUPPORTED, "gemm: no instance runs this problem: %s %s",
                        lk_kernel_name(*kernel), lki_gemm_objection(&instance, p));
    if (p->b_type && p->b_type != p->type)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "gemm: A is %s and B is %s, and only e4m3 and e5m2 mix, or e4m3fnuz and "
                    "e5m2fnuz, without block scales",
                    lk_type_name(p->type), lk_type_name(p->b_type));
    if (lki_gemm_scale_block(p))
        return UNSUPPORTED_TYPE("gemm with block scales", p->type, "e4m3, e4m3fnuz or e2m1x2");
    return UNSUPPORTED_TYPE("gemm", p->type, "f16, bf16, f32, f64, i8, an fp8 or e2m1x2");
}

const char *lk_gemm_instance_at(const lk_gemm_problem *problem, int index)
{
    lk_gemm_problem whole;
    gemm_instance instance;
    if (problem && lki_complete_gemm(problem, &whole) != LK_OK)
        return NULL;
    int count = 0;
    for (const lk_kernel *const *kernel = shipped; *kernel; kernel++)
        if (lki_describe_gemm(*kernel, NULL, &instance) &&
            !(problem && lki_gemm_objection(&instance, &whole)) && count++ == index)
            return lk_kernel_name(*kernel);
    if (problem && count == 0)
        (void)!lki_refuse_gemm(&whole);
    return NULL;
}
