#include <lanekit/tensor_map.h>

typedef struct mapped_args {
    lk_tensor_map map;
    int *out;
} mapped_args;
