/* What the host and the kernels of copy agree on. */
#ifndef DEVICE_COPY_ARGUMENTS_H
#define DEVICE_COPY_ARGUMENTS_H

#include "common/block.h"

enum { COPY_VECTORS = 4, COPY_BLOCK_BYTES = THREADS * COPY_VECTORS * VECTOR_BYTES };

typedef struct copy_arguments {
    void *out;
    const void *in;
    int64_t count;
} copy_arguments;

#endif
