/* What the host and the kernels of normalize agree on. */
#ifndef DEVICE_NORMALIZE_ARGUMENTS_H
#define DEVICE_NORMALIZE_ARGUMENTS_H

#include "common/row_arguments.h"

typedef struct normalize_arguments {
    row_arguments rows;
    const void *gamma, *beta; /* Either may be NULL. */
    double one_over_columns;
    float eps;
    int centres; /* LayerNorm subtracts the mean, and RMSNorm does not. */
} normalize_arguments;

#endif
