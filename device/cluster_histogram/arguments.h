/* What the host and the kernel of cluster_histogram agree on. */
#ifndef DEVICE_CLUSTER_HISTOGRAM_ARGUMENTS_H
#define DEVICE_CLUSTER_HISTOGRAM_ARGUMENTS_H

#include <lanekit/index.h>
#include <lanekit/types.h>

enum { HISTOGRAM_BINS = 256, HISTOGRAM_CLUSTER = 4, HISTOGRAM_PER_BLOCK = 4096 };

typedef struct histogram_arguments {
    uint64_t *counts;
    const uint8_t *in;
    int64_t count;
} histogram_arguments;

#endif
