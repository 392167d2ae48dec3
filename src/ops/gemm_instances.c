/* The shipped GEMMs, and the choice among them. */
#include "ops/gemm.h"
#include "ops/tuning.h"

#include <lanekit/kernels/gemm_arguments.h>
#include <lanekit/target/variant.h>

#include <math.h>
#include <string.h>

#define INSTANCES(X)                \
    X(gemm_f16_256x128x32)          \
    X(gemm_f16_256x128x32_fused)    \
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

static int fact(uint64_t note, int which)
{
    return (int)(note >> 8 * which & 0xFF);
}

/* False for a kernel that is no GEMM. The note is the same for every architecture. */
static bool describe(const lk_kernel *kernel, gemm_instance *instance)
{
    uint64_t note = 0;
    for (int arch = 0; arch < LKI_ARCH_COUNT; arch++)
        note = kernel->builds[arch].fast ? kernel->builds[arch].fast->note : note;
    *instance = (gemm_instance){kernel,
                                64 * fact(note, LKI_GEMM_M_BY_64),
                                64 * fact(note, LKI_GEMM_N_BY_64),
                                (lk_type)fact(note, LKI_GEMM_A_TYPE),
                                (lk_type)fact(note, LKI_GEMM_B_TYPE),
                                fact(note, LKI_GEMM_B_PACKING),
                                fact(note, LKI_GEMM_TRANSPOSES) % 16,
                                fact(note, LKI_GEMM_TRANSPOSES) / 16,
                                (fact(note, LKI_GEMM_FLAGS) & 1) != 0,
                                (fact(note, LKI_GEMM_FLAGS) & 2) != 0,
                                (fact(note, LKI_GEMM_FLAGS) & 4) != 0};
    return fact(note, LKI_GEMM_MARK) == 'G';
}

/* NULL if the instance can run the problem. */
static const char *objection(const gemm_instance *instance, const lk_gemm_problem *p)
{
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

/* The shipped instances that can run the problem, by turns. */
static bool candidate(const lk_gemm_problem *problem, int index, gemm_instance *instance)
{
    for (const lk_kernel *const *kernel = shipped; *kernel; kernel++)
        if (describe(*kernel, instance) && (!problem || !objection(instance, problem)) &&
            index-- == 0)
            return true;
    return false;
}

const char *lk_gemm_instance_at(const lk_gemm_problem *problem, int index)
{
    lk_gemm_problem whole;
    gemm_instance instance;
    if (problem && lki_complete_gemm(problem, &whole) != LK_OK)
        return NULL;
    return candidate(problem ? &whole : NULL, index, &instance) ? instance.kernel->name : NULL;
}

/* A number of its own for the emulator, so that results do not depend on the host's cores. */
int64_t lki_gemm_units(const lk_device *device)
{
    const lk_device_info *info = lk_device_describe(device);
    return info->emulated || info->compute_units < 1 ? 8 : info->compute_units;
}

/* Blocks run in rounds, and a block's time goes to its products and to its operands' traffic. */
static double cost(const gemm_instance *instance, const lk_gemm_problem *p, int64_t units)
{
    double blocks = (double)lk_ceil_div(p->m, instance->tile_m) *
                    (double)lk_ceil_div(p->n, instance->tile_n) * (double)p->batch;
    return ceil(blocks / (double)units) *
           (instance->tile_m * instance->tile_n + 64 * (instance->tile_m + instance->tile_n));
}

static lk_status find_named(const char *name, gemm_instance *found)
{
    for (int i = 0; candidate(NULL, i, found); i++)
        if (strcmp(found->kernel->name, name) == 0)
            return LK_OK;
    return INVALID("gemm: there is no instance '%.100s'", name);
}

lk_status lki_find_gemm_instance(lk_device *device, const lk_gemm_problem *whole,
                                 gemm_instance *found)
{
    const char *name = whole->instance;
    if (whole->kernel) {
        TRY(lk_kernel_sizes(whole->kernel, device, NULL, NULL));
        if (!describe(whole->kernel, found) || name)
            return INVALID("gemm: kernel %s %s", whole->kernel->name,
                           name ? "and an instance are both given" : "is no instance of gemm.h");
    } else {
        if (!name)
            TRY(lki_tuned_gemm(device, whole, &name));
        if (name)
            TRY(find_named(name, found));
    }
    if (whole->kernel || name) {
        if (found->a_type != whole->type)
            return INVALID("gemm: %s takes an A of %s, and the problem's type is %s",
                           found->kernel->name, lk_type_name(found->a_type),
                           lk_type_name(whole->type));
        const char *why = objection(found, whole);
        return why ? INVALID("gemm: %s %s", found->kernel->name, why) : LK_OK;
    }
    if (!candidate(whole, 0, found))
        return UNSUPPORTED_TYPE("gemm", whole->type, "f16, bf16, f32, i8 or an fp8");
    gemm_instance other;
    for (int i = 1; candidate(whole, i, &other); i++)
        if (cost(&other, whole, lki_gemm_units(device)) <
            cost(found, whole, lki_gemm_units(device)))
            *found = other;
    return LK_OK;
}
