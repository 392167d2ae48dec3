/* What the host and the shipped kernels agree on. */
#ifndef DEVICE_ARGUMENTS_H
#define DEVICE_ARGUMENTS_H

#include <lanekit/layout.h>
#include <lanekit/types.h>

enum { THREADS = 256, VECTOR_BYTES = 16 };

enum { COPY_VECTORS = 4, COPY_BLOCK_BYTES = THREADS * COPY_VECTORS * VECTOR_BYTES };

typedef struct copy_arguments {
    void *out;
    const void *in;
    int64_t count;
} copy_arguments;

enum { CONVERT_WIDTH = 8 };

typedef struct convert_arguments {
    void *out;
    const void *in;
    int64_t count;
    lk_type out_type, in_type;
} convert_arguments;

/* Up to six axes, walked as one. The outer ones that are not needed have length 1. */
typedef struct merged_axes {
    lk_divisor lengths[LK_MAX_RANK];
} merged_axes;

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

/* A wave takes a row of up to this many elements, and a block a longer one. */
enum { WAVE_ROW_LIMIT = 1024 };

typedef struct row_arguments {
    void *out;
    const void *in;
    int64_t rows, columns;
} row_arguments;

typedef struct reduce_arguments {
    row_arguments rows;
    bool sums, negates, gives_index;
} reduce_arguments;

#endif
