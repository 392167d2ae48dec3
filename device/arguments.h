/* What the host and the shipped kernels agree on. Flags are mostly ints, since a scalar load takes
 * no byte. */
#ifndef DEVICE_ARGUMENTS_H
#define DEVICE_ARGUMENTS_H

#include <lanekit/kernels/gemm_arguments.h>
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

typedef struct normalize_arguments {
    row_arguments rows;
    const void *gamma, *beta; /* or NULL */
    float half_root_eps;
    int centres;
} normalize_arguments;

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

enum { ATTENTION_QUERIES = 128 };

typedef struct attention_tensor {
    const void *data;
    int64_t batch_stride, head_stride, row_stride;
} attention_tensor;

typedef struct attention_arguments {
    attention_tensor q, k, v, out;
    const int32_t *q_lengths, *kv_lengths;
    float *lse;
    int q_length, kv_length;
    uint32_t blocks;
    lk_divisor blocks_per_head, heads, group;
    float scale;
    int causal;
} attention_arguments;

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

/* A thread takes this many neighbours of a row, and the parts' rows are padded to it. */
enum { GEMM_PARTS_RUN = 8 };

typedef struct gemm_parts_arguments {
    lk_gemm_arguments gemm;
    const void *parts;
    int part_count;
    lk_divisor runs_per_row;
} gemm_parts_arguments;

#endif
