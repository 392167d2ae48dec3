/* What the host and the kernels of add_rmsnorm agree on. */
#ifndef DEVICE_ADD_RMSNORM_ARGUMENTS_H
#define DEVICE_ADD_RMSNORM_ARGUMENTS_H

#include "common/row_arguments.h"

/* Any of these pointers may be NULL. */
typedef struct add_rmsnorm_arguments {
    row_arguments rows;
    const void *residual, *gamma;
    void *sum;
    const float *scale;
    float *row_scales;
    double one_over_columns;
    float eps;
    float largest_quantized;
    lk_type weight_type, out_type;
} add_rmsnorm_arguments;

#endif
