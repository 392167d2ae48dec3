/* Checks an attention's problem, and describes it to the kernels. */
#ifndef OPS_ATTENTION_CHECKS_H
#define OPS_ATTENTION_CHECKS_H

#include "ops/common/operands.h"

#include <lanekit/kernels/attention_arguments.h>

/* Copies the problem with its defaults filled in, and checks all but its tensors. */
lk_status lki_complete_attention(const lk_attention_problem *given, lk_attention_problem *whole);
/* Checks the tensors of a complete problem, and sets those of the plan, and its alignment. */
lk_status lki_place_attention(const lk_attention_problem *p, lki_attention_plan *plan);

#endif
