/* Picks the instance for a problem. */
#ifndef OPS_GEMM_CHOICE_H
#define OPS_GEMM_CHOICE_H

#include "ops/gemm/instances.h"

/* The problem's own kernel, the one that it names, the tuned one, or the best for its shape.
 * `tuned_split` gets the parts of k that go with the tuned one, or zero. */
lk_status lki_find_gemm_instance(lk_device *device, const lk_gemm_problem *whole,
                                 gemm_instance *found, int64_t *tuned_split);
/* How many blocks the device runs side by side, for the choice of tiles and splits. */
int64_t lki_gemm_units(const lk_device *device);

#endif
