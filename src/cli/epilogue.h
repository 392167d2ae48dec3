/* --activation and --bias, for the operations that take them. */
#ifndef CLI_EPILOGUE_H
#define CLI_EPILOGUE_H

#include "cli/operation.h"

#define ACTIVATION_NAMES "relu|gelu|gelu-tanh|silu|sigmoid|tanh"

outcome check_activation(const job *call);
/* Of a planned job. */
lk_activation activation_of(const job *call);
/* Applies the job's activation to one expected value, and widens its slack to match. */
void activate_expectation(const job *call, double *value, double *slack);

/* For plans: an optional input is `count` floats, or one if `or_one`, and becomes f32. */
outcome plan_floats(tensor *input, option_id which, int64_t count, bool or_one);

#endif
