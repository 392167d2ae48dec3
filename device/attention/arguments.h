/* What the host and the kernels of attention agree on. */
#ifndef DEVICE_ATTENTION_ARGUMENTS_H
#define DEVICE_ATTENTION_ARGUMENTS_H

#include "common/block.h"

enum { ATTENTION_QUERIES = 128 };

typedef struct attention_tensor {
    const void *data;
    int64_t batch_stride, head_stride, row_stride;
} attention_tensor;

typedef struct attention_arguments {
    attention_tensor q, k, v, out;
    const int32_t *q_lengths, *kv_lengths;
    float *lse;
    int q_length, kv_length;
    uint32_t blocks;
    lk_divisor blocks_per_head, heads, group;
    float scale; /* above zero */
    bool negates;
    int causal;
} attention_arguments;

#endif
