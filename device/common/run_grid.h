/* Rows that are cut into runs of neighbouring elements, which a launch numbers row by row. */
#ifndef DEVICE_COMMON_RUN_GRID_H
#define DEVICE_COMMON_RUN_GRID_H

#include "common/block.h"

/* A run of f16 or bf16 is one vector. */
enum { RUN = VECTOR_BYTES / 2 };

typedef struct run_grid {
    uint32_t runs;
    lk_divisor per_row;
} run_grid;

#endif
