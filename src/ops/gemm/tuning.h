#ifndef OPS_GEMM_TUNING_H
#define OPS_GEMM_TUNING_H

#include <lanekit/ops.h>

/* The instance that the device's tuning names for a whole and valid problem, as lk_gemm_instance_at
 * gives it. NULL if there is no entry, or if its instance cannot run this problem. */
lk_status lki_tuned_gemm(lk_device *device, const lk_gemm_problem *problem, const char **instance);

#endif
