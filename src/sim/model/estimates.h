/* What a device keeps of the launches that it has modelled. */
#ifndef SIM_MODEL_ESTIMATES_H
#define SIM_MODEL_ESTIMATES_H

#include "sim/kernels.h"
#include "sim/model/predict.h"

#include <lanekit/model.h>

typedef struct kernel_estimate {
    lk_estimate shown;
    gpu_part part;
    /* The rest is of its longest launch. */
    prediction longest;
    unit_profile profile;
    lki_launch request;
    sim_kernel *kernel; /* NULL once its lines are found, or if it has no profile */
    lk_estimate_line *lines;
    size_t line_count;
    const char **locations; /* by instruction; NULL for one that took no time */
    char *names;            /* holds their text */
} kernel_estimate;

typedef struct device_model {
    pthread_mutex_t lock; /* guards all of it */
    lk_model_mode mode;
    bool prints_at_close;
    part_choice part;
    kernel_estimate **estimates;
    size_t count, capacity;
} device_model;

/* Refuses a device that has no model. */
lk_status lki_lock_model(lk_device *device, device_model **model);

/* Calls `write` under the lock, once every estimate has its lines. `what` is for the error. */
lk_status lki_write_estimates(lk_device *device, FILE *to,
                              void (*write)(FILE *to, const device_model *model), const char *what);

/* lines.c: looks up the source lines once. The caller holds the lock. */
lk_status lki_find_lines(lk_device *device, kernel_estimate *estimate);
void lki_free_lines(kernel_estimate *estimate);

/* cache.c: predicts a launch, unless a sweep has already. Then the profile stays empty. */
lk_status lki_predict_or_recall(const gpu_part *part, sim_launch *launch, prediction *made,
                                unit_profile *profile);

#endif
