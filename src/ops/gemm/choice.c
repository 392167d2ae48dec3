#include "ops/gemm/choice.h"

#include "ops/gemm/tuning.h"
#include "runtime/backend.h"

#include <math.h>

/* A number of its own for the emulator, so that results do not depend on the host's cores. */
int64_t lki_gemm_units(const lk_device *device)
{
    const lk_device_info *info = lk_device_describe(device);
    int modelled = device->modelled_units;
    if (modelled)
        return modelled;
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

static lk_status find_named(const char *name, const lk_kernel **kernel)
{
    *kernel = lki_named_gemm(name);
    return *kernel ? LK_OK : INVALID("gemm: there is no instance '%.100s'", name);
}

static lk_status take_given(const lk_device *device, const lk_gemm_problem *whole,
                            const lk_kernel *kernel, gemm_instance *found)
{
    TRY(lk_kernel_sizes(kernel, device, NULL, NULL));
    if (!lki_describe_gemm(kernel, device->listing->arch, found))
        return INVALID("gemm: kernel %s is no instance of gemm.h", kernel->name);
    if (found->a_type != whole->type)
        return INVALID("gemm: %s takes an A of %s, and the problem's type is %s", kernel->name,
                       lk_type_name(found->a_type), lk_type_name(whole->type));
    const char *why = lki_gemm_objection(found, whole);
    return why ? INVALID("gemm: %s %s", kernel->name, why) : LK_OK;
}

static lk_status pick_by_cost(const lk_device *device, const lk_gemm_problem *whole,
                              gemm_instance *found)
{
    double least = INFINITY;
    const lk_kernel *kernel, *unbuilt = NULL;
    for (int i = 0; (kernel = lki_shipped_gemm(i)); i++) {
        gemm_instance each;
        if (!lki_describe_gemm(kernel, device->listing->arch, &each)) {
            if (!unbuilt && (!lki_describe_gemm(kernel, NULL, &each) || each.a_type == whole->type))
                unbuilt = kernel;
        } else if (!lki_gemm_objection(&each, whole) &&
                   cost(&each, whole, lki_gemm_units(device)) < least) {
            least = cost(&each, whole, lki_gemm_units(device));
            *found = each;
        }
    }
    if (least < INFINITY)
        return LK_OK;
    if (unbuilt)
        TRY(lk_kernel_sizes(unbuilt, device, NULL, NULL));
    return lki_refuse_gemm(whole);
}

lk_status lki_find_gemm_instance(lk_device *device, const lk_gemm_problem *whole,
                                 gemm_instance *found, int64_t *tuned_split)
{
    const lk_kernel *kernel = whole->kernel;
    const char *name = whole->instance;
    if (kernel && name)
        return INVALID("gemm: kernel %s and an instance are both given", kernel->name);
    tuned_gemm tuned = {name, 0};
    if (!kernel && !name)
        TRY(lki_tuned_gemm(device, whole, &tuned));
    name = tuned.instance;
    *tuned_split = tuned.split_k;
    if (name)
        TRY(find_named(name, &kernel));
    return kernel ? take_given(device, whole, kernel, found) : pick_by_cost(device, whole, found);
}
