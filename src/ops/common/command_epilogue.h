/* --activation, --bias and --out-dtype, for the operations that take them. */
#ifndef OPS_COMMON_COMMAND_EPILOGUE_H
#define OPS_COMMON_COMMAND_EPILOGUE_H

#include "cli/operation.h"

#define ACTIVATION_NAMES "relu|gelu|gelu-tanh|silu|sigmoid|tanh"

extern const option out_dtype_option, bias_option, activation_option;

outcome check_activation(const job *call);
/* Of a planned job. */
lk_activation activation_of(const job *call);
/* Applies the job's activation to one expected value, and widens its slack to match. */
void activate_expectation(const job *call, double *value, double *slack);

/* For plans: an optional input is `count` floats, or one if `or_one`, and becomes f32. */
outcome plan_floats(tensor *input, const option *which, int64_t count, bool or_one);

#endif
