/* The model's prediction for one launch. */
#ifndef SIM_MODEL_PREDICT_H
#define SIM_MODEL_PREDICT_H

#include "sim/model/unit.h"

/* A launch is bound by one of the resources, or else by one of these. */
enum { BY_LATENCY = RESOURCES, BY_BLOCKS, BY_LAUNCH, LIMITS };
extern const char *const lki_limit_names[LIMITS];

typedef struct prediction {
    double cycles, megahertz;
    double use[RESOURCES]; /* the share of the launch for which each is busy, over the device */
    int limit;
    int unit_blocks, halves; /* the blocks that run at once on a unit, and its compute units */
    bool is_calibrated, is_shortened, has_read_data, has_cut_a_wait;
} prediction;

/* The profile starts as zeros, and is to be freed even after a failure. */
lk_status lki_predict(const gpu_part *part, sim_launch *launch, prediction *made,
                      unit_profile *profile);
void lki_free_profile(unit_profile *profile);

#endif
