/* The calls of lanekit/model.h, but for those that print. */
#include "sim/model/estimates.h"

#include "runtime/environment.h"
#include "runtime/grow.h"
#include "sim/model/model.h"

#include <lanekit/math.h>

static device_model *model_of(const lk_device *device)
{
    return ((sim_device *)device->state)->model;
}

lk_status lki_open_model(lk_device *device)
{
    uint64_t is_asked_for;
    TRY(lki_environment_number("LANEKIT_MODEL", 1, &is_asked_for));
    device_model *model = ((sim_device *)device->state)->model = malloc(sizeof *model);
    if (!model)
        return NO_HOST_MEMORY("a device");
    *model = (device_model){.lock = PTHREAD_MUTEX_INITIALIZER, .prints_at_close = is_asked_for};
    return is_asked_for ? lk_model_launches(device, LK_MODEL_AND_RUN) : LK_OK;
}

static void clear_estimates(device_model *model)
{
    while (model->count) {
        kernel_estimate *each = model->estimates[--model->count];
        lki_free_lines(each);
        lki_free_profile(&each->profile);
        free(each);
    }
}

void lki_close_model(lk_device *device)
{
    device_model *model = model_of(device);
    if (model->prints_at_close)
        lk_model_print(device, stderr);
    clear_estimates(model);
    free((void *)model->estimates);
    pthread_mutex_destroy(&model->lock);
    free(model);
}

lk_status lki_lock_model(lk_device *device, device_model **model)
{
    REQUIRE(device);
    const lk_device_info *info = lk_device_describe(device);
    if (!device->backend->can_model)
        return FAIL(LK_ERROR_UNSUPPORTED, "%s has no timing model: use sim:%s", info->name,
                    lki_is_amd(device->listing->arch) ? info->arch : "ARCH, for an AMD target");
    *model = model_of(device);
    pthread_mutex_lock(&(*model)->lock);
    return LK_OK;
}

/* Operations then choose their kernels as on the GPU, for which HIP counts RDNA's units in pairs.
 */
static lk_status publish_and_unlock(lk_device *device, device_model *model)
{
    const lki_arch *arch = device->listing->arch;
    int units = lki_part_of(arch, model->part).compute_units;
    device->modelled_units = model->mode == LK_MODEL_OFF ? 0
                             : lki_is_cdna(arch)         ? units
                                                         : (units + 1) / 2;
    pthread_mutex_unlock(&model->lock);
    return LK_OK;
}

static lk_status refuse_checking(const lk_device *device)
{
    return device->backend->can_model && lki_is_checking(device)
               ? INVALID("%s cannot both check and model: turn one off", device->listing->name)
               : LK_OK;
}

lk_status lk_model_launches(lk_device *device, lk_model_mode mode)
{
    REQUIRE(device);
    if ((unsigned)mode > LK_MODEL_AND_RUN)
        return INVALID("%d is no lk_model_mode", (int)mode);
    if (mode != LK_MODEL_OFF)
        TRY(refuse_checking(device));
    device_model *model;
    TRY(lki_lock_model(device, &model));
    if ((model->mode = mode) != LK_MODEL_OFF)
        clear_estimates(model);
    return publish_and_unlock(device, model);
}

lk_status lk_model_part(lk_device *device, int compute_units, int chiplets, int megahertz)
{
    enum { SLOWEST = 100, FASTEST = 10000 };
    device_model *model;
    REQUIRE(device);
    if (compute_units < 0 || compute_units > MOST_COMPUTE_UNITS)
        return INVALID("the model takes up to %d compute units, not %d", MOST_COMPUTE_UNITS,
                       compute_units);
    int units = compute_units ? compute_units : device->listing->arch->compute_units;
    if (chiplets < 0 || chiplets > lk_min(units, (int)MOST_CHIPLETS))
        return INVALID("the model takes up to %d chiplets for %d compute units, not %d",
                       lk_min(units, (int)MOST_CHIPLETS), units, chiplets);
    if (megahertz && (megahertz < SLOWEST || megahertz > FASTEST))
        return INVALID("the model takes a clock of %d to %d MHz, not %d", SLOWEST, FASTEST,
                       megahertz);
    TRY(lki_lock_model(device, &model));
    model->part = (part_choice){compute_units, chiplets, megahertz};
    return publish_and_unlock(device, model);
}

/* A kernel's name follows its estimate in one allocation. */
static kernel_estimate *estimate_named(device_model *model, const char *name)
{
    for (size_t i = 0; i < model->count; i++)
        if (strcmp(model->estimates[i]->shown.kernel, name) == 0)
            return model->estimates[i];
    kernel_estimate *made = MAKE_ROOM(model->estimates, model->count, model->capacity)
                                ? calloc(1, sizeof *made + strlen(name) + 1)
                                : NULL;
    if (!made)
        return NULL;
    made->shown =
        (lk_estimate){.kernel = memcpy(made + 1, name, strlen(name) + 1), .calibrated = true};
    return model->estimates[model->count++] = made;
}

static double seconds_of(const prediction *which)
{
    return which->cycles / which->megahertz * 1e-6;
}

/* Takes over the profile if it keeps it. */
static lk_status record(device_model *model, const sim_launch *launch, const gpu_part *part,
                        const prediction *made, unit_profile *profile)
{
    kernel_estimate *kept = estimate_named(model, launch->common.request->kernel->name);
    if (!kept)
        return NO_HOST_MEMORY("the timing model");
    lk_estimate *shown = &kept->shown;
    shown->seconds += seconds_of(made);
    shown->cycles += made->cycles;
    shown->blocks = lk_max(shown->blocks, (int64_t)launch->common.clusters);
    shown->calibrated &= made->is_calibrated;
    if (shown->launches++ && seconds_of(made) <= seconds_of(&kept->longest))
        return LK_OK;
    lki_free_lines(kept);
    lki_free_profile(&kept->profile);
    shown->product = part->arch->product;
    shown->limit = lki_limit_names[made->limit];
    kept->part = *part;
    kept->longest = *made;
    kept->profile = *profile;
    kept->request = *launch->common.request;
    kept->kernel = profile->cycles ? launch->kernel : NULL;
    *profile = (unit_profile){0};
    return LK_OK;
}

lk_status lki_model_launch(const sim_launch *launch, bool *runs)
{
    lk_device *device = launch->common.device;
    device_model *model = model_of(device);
    pthread_mutex_lock(&model->lock);
    lk_model_mode mode = model->mode;
    part_choice chosen = model->part;
    pthread_mutex_unlock(&model->lock);
    *runs = mode != LK_MODEL_ONLY;
    if (mode == LK_MODEL_OFF)
        return LK_OK;
    TRY(refuse_checking(device));

    gpu_part part = lki_part_of(launch->common.arch, chosen);
    sim_launch sample = *launch;
    sample.is_a_sample = true;
    prediction made;
    unit_profile profile = {0};
    lk_status status = lki_predict_or_recall(&part, &sample, &made, &profile);
    pthread_mutex_lock(&model->lock);
    if (status == LK_OK)
        status = record(model, launch, &part, &made, &profile);
    pthread_mutex_unlock(&model->lock);
    lki_free_profile(&profile);
    return status;
}

void lki_outlive_module(lk_device *device, const sim_module *module)
{
    device_model *model = model_of(device);
    pthread_mutex_lock(&model->lock);
    for (size_t i = 0; i < model->count; i++) {
        kernel_estimate *each = model->estimates[i];
        if (each->kernel && each->kernel->module == module) {
            lki_find_lines(device, each);
            each->kernel = NULL;
        }
    }
    pthread_mutex_unlock(&model->lock);
}

const lk_estimate *lk_estimate_at(lk_device *device, int index)
{
    device_model *model;
    if (lki_lock_model(device, &model) != LK_OK)
        return NULL;
    const lk_estimate *found =
        (size_t)index < model->count ? &model->estimates[index]->shown : NULL;
    pthread_mutex_unlock(&model->lock);
    return found;
}

const lk_estimate_line *lk_estimate_line_at(lk_device *device, int kernel, int index)
{
    device_model *model;
    if (lki_lock_model(device, &model) != LK_OK)
        return NULL;
    kernel_estimate *of = (size_t)kernel < model->count ? model->estimates[kernel] : NULL;
    const lk_estimate_line *found =
        of && lki_find_lines(device, of) == LK_OK && (size_t)index < of->line_count
            ? &of->lines[index]
            : NULL;
    pthread_mutex_unlock(&model->lock);
    return found;
}

lk_status lki_write_estimates(lk_device *device, FILE *to,
                              void (*write)(FILE *to, const device_model *model), const char *what)
{
    device_model *model;
    TRY(lki_lock_model(device, &model));
    lk_status status = LK_OK;
    for (size_t i = 0; i < model->count && status == LK_OK; i++)
        status = lki_find_lines(device, model->estimates[i]);
    if (status == LK_OK)
        write(to, model);
    pthread_mutex_unlock(&model->lock);
    return status == LK_OK && (fflush(to) != 0 || ferror(to))
               ? INVALID("%s could not be written in full", what)
               : status;
}
