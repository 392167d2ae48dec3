/* What the host and the shipped kernels agree on. */
#ifndef DEVICE_ARGUMENTS_H
#define DEVICE_ARGUMENTS_H

#include <lanekit/index.h>
#include <lanekit/types.h>

enum { THREADS = 256, VECTOR_BYTES = 16 };

enum { COPY_VECTORS = 4, COPY_BLOCK_BYTES = THREADS * COPY_VECTORS * VECTOR_BYTES };

typedef struct copy_arguments {
    void *out;
    const void *in;
    int64_t count;
} copy_arguments;

/* A block's tile is a square with rows of this many bytes. The grid's x counts the tiles of one
 * matrix, and its y the matrices. */
enum { TRANSPOSE_TILE_BYTES = 256 };

typedef struct transpose_arguments {
    void *out;
    const void *in;
    int64_t rows, columns;
    lk_divisor tiles_across;
} transpose_arguments;

/* A wave takes a row of up to this many elements, and a block a longer one. */
enum { WAVE_ROW_LIMIT = 1024 };

typedef struct row_arguments {
    void *out;
    const void *in;
    int64_t rows, columns;
} row_arguments;

#endif
