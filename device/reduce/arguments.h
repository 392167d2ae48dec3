/* What the host and the kernels of reduce agree on. */
#ifndef DEVICE_REDUCE_ARGUMENTS_H
#define DEVICE_REDUCE_ARGUMENTS_H

#include "common/row_arguments.h"

typedef struct reduce_arguments {
    row_arguments rows;
    int sums, finds_least, gives_index;
} reduce_arguments;

#endif
