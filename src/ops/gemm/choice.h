/* Picks the instance for a problem. */
#ifndef OPS_GEMM_CHOICE_H
#define OPS_GEMM_CHOICE_H

#include "ops/gemm/instances.h"

/* Finds the problem's own kernel, the one that it names, the tuned one, or the best for its shape.
 * `parts` gets the parts of k that suit it, given `room` bytes of workspace. */
lk_status lki_find_gemm_instance(lk_device *device, const lk_gemm_problem *whole, size_t room,
                                 gemm_instance *found, int64_t *parts);
int64_t lki_gemm_tiles(const lk_gemm_problem *problem, const gemm_instance *instance);

#endif
