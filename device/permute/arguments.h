/* What the host and the kernels of permute agree on. */
#ifndef DEVICE_PERMUTE_ARGUMENTS_H
#define DEVICE_PERMUTE_ARGUMENTS_H

#include "common/merged_axes.h"

/* A block's tile is a square with rows of this many bytes. The grid's x counts the tiles of one
 * matrix, and its y the matrices, from `first_matrix`. */
enum { TRANSPOSE_TILE_BYTES = 256 };

typedef struct transpose_arguments {
    void *out;
    const void *in;
    int rows, columns, first_matrix;
    int64_t in_pitch, out_pitch;
    lk_divisor tiles_across;
    merged_axes batch;
    lk_strides in_strides, out_strides;
} transpose_arguments;

/* Element i of the output is the input's at the i-th index of the axes. */
enum { GATHER_PER_THREAD = 4 };

typedef struct gather_arguments {
    void *out;
    const void *in;
    int count, element_bytes;
    merged_axes axes;
    lk_strides in_strides;
} gather_arguments;

#endif
