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

/* The GEMM is that of one group, and the grid's y counts the groups. */
typedef struct conv2d_arguments {
    lk_gemm_arguments gemm;
    conv2d_axis y, x;
    int images;
    lk_divisor channels; /* of a group */
    int all_channels;
} conv2d_arguments;

/* A thread of the direct kernel takes a run of up to DIRECT_RUN channels, at DIRECT_ROWS output
 * pixels that lie one below another. A block holds DIRECT_WEIGHTS weights in LDS at a time. */
enum { DIRECT_RUN = 8, DIRECT_ROWS = 4, DIRECT_WEIGHTS = 4096 };

typedef struct direct_arguments {
    const void *in, *weights;
    const float *bias;
    void *out;
    lk_type out_type;
    lk_activation activation;
    conv2d_axis y, x;
    int images, groups, group_channels, group_filters;
    int group_shift; /* a group takes 2^group_shift places in a run */
    int groups_per_run;
    int taps_per_stage;
    uint32_t blocks;
    int is_fast; /* every run is whole and aligned, and one buffer reaches all the images */
    lk_divisor runs_per_block;
    lk_divisor strips; /* of DIRECT_ROWS rows, in an image */
    lk_divisor slabs;  /* of runs_per_block runs, in a pixel */
    lk_divisor passes; /* each of which computes 2^group_shift filters of every group */
} direct_arguments;

#endif
