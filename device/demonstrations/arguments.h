/* Kernels that show a feature at work, which only the command carries. */
#ifndef DEVICE_DEMONSTRATIONS_ARGUMENTS_H
#define DEVICE_DEMONSTRATIONS_ARGUMENTS_H

#include <lanekit/tensor_map.h>

enum { MAP_TILE_SIDE = 32 };

typedef struct map_transpose_arguments {
    lk_tensor_map in, out;
} map_transpose_arguments;

enum { HISTOGRAM_BINS = 256, HISTOGRAM_CLUSTER = 4, HISTOGRAM_PER_BLOCK = 4096 };

typedef struct histogram_arguments {
    uint64_t *counts;
    const uint8_t *in;
    int64_t count;
} histogram_arguments;

#endif
