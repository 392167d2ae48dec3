/* What the host and the kernels of convert agree on. */
#ifndef DEVICE_CONVERT_ARGUMENTS_H
#define DEVICE_CONVERT_ARGUMENTS_H

#include "common/block.h"

enum { CONVERT_WIDTH = 8 };

typedef struct convert_arguments {
    void *out;
    const void *in;
    int64_t count;
    lk_type out_type, in_type;
    float limit; /* larger sizes are clamped to it; zero for none */
} convert_arguments;

#endif
