#include "ops/gemm/choice.h"

#include "gemm/arguments.h"
#include "ops/common/units.h"
#include "ops/gemm/tuning.h"
#include "runtime/backend.h"

#include <lanekit/kernels/gemm_arguments.h>

#include <math.h>

enum { LEAST_CHOSEN_PART = 512, MOST_CHOSEN_PARTS = 32 };

/* Costs count the multiply-adds that a compute unit would do in the same time. These were fitted to
 * sweeps of the shipped tiles on the timing model, for MI300X and MI355X. */
static const double OPERAND_COST = 128; /* of an element on its way from L2 to a unit */
static const double MEMORY_COST = 700;  /* of an element from memory, shared among the units */
static const double BLOCK_COST = 2e6, SECOND_KERNEL_COST = 16e6;
static const double EITHER_LAYOUT_FACTOR = 1.25; /* of an instance that takes any layout */

int64_t lki_gemm_tiles(const lk_gemm_problem *problem, const gemm_instance *instance)
{
    return lk_ceil_div(problem->m, instance->tile_m) * lk_ceil_div(problem->n, instance->tile_n);
}

/* Blocks run in rounds, and a block's time goes to its products and to its operands' traffic. Where
 * memory bounds them all, a tenth of that time still shows. */
static double cost(const gemm_instance *instance, const lk_gemm_problem *p, int64_t units,
                   int64_t parts)
{
    double m = (double)p->m, n = (double)p->n, k = (double)p->k, batch = (double)p->batch;
    double blocks = (double)lki_gemm_tiles(p, instance) * batch * (double)parts;
    double rows = fmin(instance->tile_m, 16 * ceil(m / 16)), columns = instance->tile_n;
    double step = (rows + instance->tile_m) / 2 * columns + OPERAND_COST * (rows + columns);
    /* A round that is partly empty is a little shorter. */
    double rounds = 0.75 * ceil(blocks / (double)units) + 0.25 * fmax(blocks / (double)units, 1);
    double work = rounds * (step * k / (double)parts + BLOCK_COST) *
                  (instance->transpose_a == LK_GEMM_EITHER ? EITHER_LAYOUT_FACTOR : 1);
    double per_element = MEMORY_COST * batch / (double)units;
    double adding = parts > 1 ? SECOND_KERNEL_COST + 2 * per_element * m * n * (double)parts : 0;
    return fmax(work, per_element * (m + n) * k) + work / 10 + adding;
}

/* It splits k only to fill the device, and only where that pays for the second kernel. */
static int64_t best_parts(const gemm_instance *instance, const lk_gemm_problem *p, int64_t units,
                          size_t room)
{
    int64_t tiles = lki_gemm_tiles(p, instance);
    if (p->split_k || tiles == 0 || p->batch == 0)
        return lk_max(p->split_k, (int64_t)1);
    double part_bytes = (double)sizeof(float) * (double)p->batch * (double)p->m *
                        (double)lk_align_up(p->n, GEMM_PARTS_RUN);
    int64_t parts = lk_min(units / tiles / p->batch, p->k / LEAST_CHOSEN_PART);
    parts = (int64_t)fmin(fmin((double)parts, MOST_CHOSEN_PARTS), (double)room / part_bytes);
    return parts > 1 && cost(instance, p, units, parts) < cost(instance, p, units, 1) ? parts : 1;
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

static lk_status pick_by_cost(const lk_device *device, const lk_gemm_problem *whole, size_t room,
                              gemm_instance *found)
{
    double least = INFINITY;
    int64_t units = lki_compute_units(device);
    const lk_kernel *kernel, *unbuilt = NULL;
    for (int i = 0; (kernel = lki_shipped_gemm(i)); i++) {
        gemm_instance each;
        if (!lki_describe_gemm(kernel, device->listing->arch, &each)) {
            if (!unbuilt && (!lki_describe_gemm(kernel, NULL, &each) || each.a_type == whole->type))
                unbuilt = kernel;
        } else if (!lki_gemm_objection(&each, whole)) {
            double own = cost(&each, whole, units, best_parts(&each, whole, units, room));
            if (own < least) {
                least = own;
                *found = each;
            }
        }
    }
    if (least < INFINITY)
        return LK_OK;
    if (unbuilt)
        TRY(lk_kernel_sizes(unbuilt, device, NULL, NULL));
    return lki_refuse_gemm(whole);
}

lk_status lki_find_gemm_instance(lk_device *device, const lk_gemm_problem *whole, size_t room,
                                 gemm_instance *found, int64_t *parts)
{
    const lk_kernel *kernel = whole->kernel;
    const char *name = whole->instance;
    if (kernel && name)
        return INVALID("gemm: kernel %s and an instance are both given", kernel->name);
    tuned_gemm tuned = {name, 0};
    if (!kernel && !name)
        TRY(lki_tuned_gemm(device, whole, &tuned));
    name = tuned.instance;
    if (name)
        TRY(find_named(name, &kernel));
    TRY(kernel ? take_given(device, whole, kernel, found)
               : pick_by_cost(device, whole, room, found));
    *parts =
        tuned.split_k ? tuned.split_k : best_parts(found, whole, lki_compute_units(device), room);
    return LK_OK;
}
