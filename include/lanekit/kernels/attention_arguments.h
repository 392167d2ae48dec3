/* What the host passes to an instance of kernels/attention.h. lk_attention fills it in. */
#ifndef LANEKIT_KERNELS_ATTENTION_ARGUMENTS_H
#define LANEKIT_KERNELS_ATTENTION_ARGUMENTS_H

#include <lanekit/index.h>
#include <lanekit/types.h>

/* Strides count elements. In a paged cache, `batch_stride` leads from page to page. */
typedef struct lki_attention_tensor {
    const void *data;
    int64_t batch_stride, head_stride, row_stride;
} lki_attention_tensor;

/* The sequences of the queries, or of the keys. Either pointer may be NULL. */
typedef struct lki_attention_sequences {
    const int32_t *starts, *lengths;
    int longest, tokens;
} lki_attention_sequences;

/* The grid's x counts the runs of rows in each head of keys, and its y the parts of the keys. Flags
 * are ints, since a scalar load takes no byte. Users' objects hold this layout, so a new
 * member goes last, and its zero leaves an older instance right. */
typedef struct lki_attention_plan {
    lki_attention_tensor q, k, v, out, bias;
    lki_attention_sequences queries, keys;
    const int32_t *page_table;
    const float *sinks;
    float *lse;
    float *parts; /* The workspace, if the keys are split. See attention/result.h. */
    lk_divisor group, kv_heads, page_size, part_count;
    int pages, table_pitch;
    int all_kv_heads, row_runs, band; /* These three are the arguments of lk_grouped_tile. */
    int dim, v_dim;
    int causal, from_start, window;
    lk_type kv_type;
    int alignment; /* Each row of K and V starts at a multiple of this many bytes. */
    int adjusts;   /* The scores are scaled before the softmax, and not inside it. */
    float scale, softcap, out_scale;
} lki_attention_plan;

/* A hook sees this as `args`. Its public members are those of lk_attention_problem. */
typedef struct lk_attention_arguments {
    const void *user[2];
    int heads, q_length, kv_length;
    lki_attention_plan lki_plan;
} lk_attention_arguments;

#endif
