/* What the host and the kernels of conv2d agree on. */
#ifndef DEVICE_CONV2D_ARGUMENTS_H
#define DEVICE_CONV2D_ARGUMENTS_H

#include "common/block.h"

#include <lanekit/kernels/gemm_arguments.h>

enum { CONV2D_TILE = 128 };

typedef struct conv2d_axis {
    int inputs, stride, padding, dilation;
    lk_divisor outputs, taps;
} conv2d_axis;

typedef struct conv2d_arguments {
    lk_gemm_arguments gemm;
    conv2d_axis y, x;
    int images;
    lk_divisor channels;
} conv2d_arguments;

#endif
