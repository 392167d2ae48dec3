#ifndef OPS_GEMM_TUNING_H
#define OPS_GEMM_TUNING_H

#include <lanekit/ops.h>

typedef struct tuned_gemm {
    const char *instance; /* as lk_gemm_instance_at gives it */
    int64_t split_k;
} tuned_gemm;

/* What the device's tuning has for a whole and valid problem. Zeros if there is no entry, or if its
 * instance cannot run this problem. */
lk_status lki_tuned_gemm(lk_device *device, const lk_gemm_problem *problem, tuned_gemm *found);

#endif
