/* What the host and the kernels of normalize agree on. */
#ifndef DEVICE_NORMALIZE_ARGUMENTS_H
#define DEVICE_NORMALIZE_ARGUMENTS_H

#include "common/row_arguments.h"

typedef struct normalize_arguments {
    row_arguments rows;
    const void *gamma, *beta; /* or NULL */
    float half_root_eps;
    int centres;
} normalize_arguments;

#endif
