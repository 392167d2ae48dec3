/* What the command knows of block scales. It shares no code with the library, which it checks. */
#ifndef OPS_GEMM_COMMAND_BLOCK_SCALES_H
#define OPS_GEMM_COMMAND_BLOCK_SCALES_H

#include "cli/operation.h"

/* One scale serves this many k's, of this many rows of A or columns of B. */
int64_t ks_per_scale(lk_type type);
int64_t rows_per_scale(lk_type type, bool of_b);

/* Checks an operand's scales, or shapes generated ones, and gives them the library's type. */
outcome plan_block_scales(tensor *scales, const option *which, const tensor *matrices, int64_t rows,
                          int64_t k);
/* The value with this index times its scale, from elements as a reference gets them. */
double scaled_value(lk_type type, const double *elements, int64_t index, double scale);

#endif
