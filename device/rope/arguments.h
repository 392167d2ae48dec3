/* What the host and the kernel of rope agree on. */
#ifndef DEVICE_ROPE_ARGUMENTS_H
#define DEVICE_ROPE_ARGUMENTS_H

#include "common/run_grid.h"

typedef struct rope_cache {
    void *data;
    int64_t page_stride, head_stride, row_stride;
    float inverse_scale;
} rope_cache;

/* The grid's rows are the heads of Q, K and V, token by token. A thread takes two runs of one: the
 * first `rotating_threads` take RUN pairs each, and the others what is not rotated. */
typedef struct rope_arguments {
    const void *qkv;
    void *q;
    const int32_t *positions, *slots;
    const float *cosines, *sines;
    rope_cache k, v;
    int64_t pitch;
    run_grid grid;
    lk_divisor all_heads, page_size;
    uint32_t table_rows, slot_count;
    int heads, kv_heads, dim, v_dim, pairs, rotating_threads, interleaved;
    lk_type type, cache_type;
    float cache_limit; /* the largest value of cache_type */
} rope_arguments;

#endif
