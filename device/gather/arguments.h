/* What the host and the kernels of gather agree on. */
#ifndef DEVICE_GATHER_ARGUMENTS_H
#define DEVICE_GATHER_ARGUMENTS_H

#include "common/run_grid.h"

enum { GATHER_VECTORS = 4 }; /* for each thread */

/* The grid's runs are vectors of VECTOR_BYTES. */
typedef struct gather_arguments {
    void *out;
    const void *in, *indices;
    int64_t in_rows, row_bytes;
    run_grid grid;
    lk_type index_type;
} gather_arguments;

typedef struct gather_sum_arguments {
    void *out;
    const void *in;
    const int32_t *indices;
    const float *weights;
    int64_t in_rows, columns;
    run_grid grid;
    int k;
    lk_type type;
} gather_sum_arguments;

#endif
