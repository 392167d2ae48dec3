/* What the host and the kernel of gated_activation agree on. */
#ifndef DEVICE_GATED_ACTIVATION_ARGUMENTS_H
#define DEVICE_GATED_ACTIVATION_ARGUMENTS_H

#include "common/run_grid.h"

#include <lanekit/activation.h>

typedef struct gated_activation_arguments {
    void *out;
    const void *in;
    int64_t columns; /* of out */
    run_grid grid;
    lk_type type;
    lk_activation activation;
    int interleaved;
} gated_activation_arguments;

#endif
