/* What the host and the kernel of pool2d agree on. */
#ifndef DEVICE_POOL2D_ARGUMENTS_H
#define DEVICE_POOL2D_ARGUMENTS_H

#include "common/run_grid.h"

typedef struct pool2d_axis {
    int inputs, window, stride, padding, dilation;
    lk_divisor outputs;
} pool2d_axis;

/* The grid's rows are the output's pixels. */
typedef struct pool2d_arguments {
    void *out;
    const void *in;
    int64_t channels;
    run_grid grid;
    pool2d_axis y, x;
    lk_type type;
    int averages, exclude_padding;
} pool2d_arguments;

#endif
