/* What the host and the kernels of elementwise agree on. */
#ifndef DEVICE_ELEMENTWISE_ARGUMENTS_H
#define DEVICE_ELEMENTWISE_ARGUMENTS_H

#include "common/merged_axes.h"

#include <lanekit/activation.h>

typedef struct elementwise_input {
    const void *data;
    lk_strides strides; /* along the row axes */
    int runs;           /* along a row */
} elementwise_input;

/* A launch takes `vectors_per_row` vectors from `first_column` of the rows from `first_row`. */
typedef struct elementwise_arguments {
    void *out;
    elementwise_input a, b;
    merged_axes row_axes;
    int64_t columns, first_column;
    int first_row;
    uint32_t vectors;
    lk_divisor vectors_per_row;
    lk_activation activation;
    int multiplies, rows_are_one_axis;
} elementwise_arguments;

#endif
