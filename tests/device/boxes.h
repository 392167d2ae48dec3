#ifndef TESTS_BOXES_H
#define TESTS_BOXES_H

#include <lanekit/layout.h>
#include <lanekit/tensor_map.h>

enum { TILE_BYTES = 8192, LOAD = 0, STORE, ADD };

/* A load leaves the tile's bytes in `bytes`. A store or an addition takes them from there. */
typedef struct box_args {
    lk_tensor_map map;
    lk_index corner;
    uint8_t *bytes;
    int how;
} box_args;

#endif
