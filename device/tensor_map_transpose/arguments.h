/* What the host and the kernel of tensor_map_transpose agree on. */
#ifndef DEVICE_TENSOR_MAP_TRANSPOSE_ARGUMENTS_H
#define DEVICE_TENSOR_MAP_TRANSPOSE_ARGUMENTS_H

#include <lanekit/tensor_map.h>

enum { MAP_TILE_SIDE = 32 };

typedef struct map_transpose_arguments {
    lk_tensor_map in, out;
} map_transpose_arguments;

#endif
