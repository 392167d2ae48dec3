/* What the host and the kernel of top_k_softmax agree on. */
#ifndef DEVICE_TOP_K_SOFTMAX_ARGUMENTS_H
#define DEVICE_TOP_K_SOFTMAX_ARGUMENTS_H

#include "common/run_grid.h"

/* So many lanes share a row, and each keeps so many of its choices. */
enum { TOP_K_LANES = 16, TOP_K_PER_LANE = 4 };

typedef struct top_k_softmax_arguments {
    float *weights;
    int32_t *choices;
    const void *logits;
    int64_t rows;
    int columns, k, renormalize;
    lk_type type;
} top_k_softmax_arguments;

#endif
