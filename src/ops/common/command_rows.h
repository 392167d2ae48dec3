/* What the commands on rows share. Each takes its rows as its first input. */
#ifndef OPS_COMMON_COMMAND_ROWS_H
#define OPS_COMMON_COMMAND_ROWS_H

#include "ops/common/command_shapes.h"

extern const option norm_eps_option, norm_weights_dtype_option;

/* Describes the job's rows, output and workspace. */
lk_rows_problem rows_problem_of(const job *call, lk_row_operation kind);
lk_status measure_row_workspace(const job *call, size_t *bytes);

float eps_of(const job *call);
/* Plans a norm whose inputs from `gamma` on are weights. They become f32 if their types differ. */
outcome plan_norm(job *call, int gamma);
outcome shape_weights(job *call, const shape *given, int gamma);
/* Gives rows, in rotation, a large offset, values whose squares overflow, tiny values, and no
 * spread. */
void roughen_for_norms(job *call);

#endif
