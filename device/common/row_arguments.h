/* What the host passes to every kernel that is built on row.h. */
#ifndef DEVICE_COMMON_ROW_ARGUMENTS_H
#define DEVICE_COMMON_ROW_ARGUMENTS_H

#include "common/block.h"

/* A wave takes a row of up to this many elements, and a block a longer one. */
enum { WAVE_ROW_LIMIT = 1024 };

typedef struct row_arguments {
    void *out;
    const void *in;
    int64_t rows, columns;
} row_arguments;

#endif
