/* What the host and the kernels of grouped_gemm agree on. */
#ifndef DEVICE_GROUPED_GEMM_ARGUMENTS_H
#define DEVICE_GROUPED_GEMM_ARGUMENTS_H

#include "common/block.h"

#include <lanekit/kernels/gemm_arguments.h>

/* A tile has few rows, since each group's last one is partly empty. It has columns in
 * proportion to a wave's lanes, so that a lane holds as many sums on every target. */
enum { GROUPED_TILE_M = 128, GROUPED_COLUMNS_PER_LANE = 4 };

/* `gemm` has all the rows of C, and the first group's B, bias and scales of B. */
typedef struct grouped_gemm_arguments {
    lk_gemm_arguments gemm;
    const int32_t *ends, *row_numbers;
    int groups;
    lk_divisor tile_columns;
} grouped_gemm_arguments;

#endif
