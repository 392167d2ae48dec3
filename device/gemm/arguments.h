/* What the host and the kernels of gemm agree on. */
#ifndef DEVICE_GEMM_ARGUMENTS_H
#define DEVICE_GEMM_ARGUMENTS_H

#include "common/block.h"

#include <lanekit/kernels/gemm_arguments.h>

/* A thread takes this many neighbours of a row, and the parts' rows are padded to it. */
enum { GEMM_PARTS_RUN = 8 };

typedef struct gemm_parts_arguments {
    lk_gemm_arguments gemm;
    const void *parts;
    int part_count;
    lk_divisor runs_per_row;
} gemm_parts_arguments;

#endif
