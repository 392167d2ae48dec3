/* What the host passes to an instance of kernels/attention.h. lk_attention fills it in. */
#ifndef LANEKIT_KERNELS_ATTENTION_ARGUMENTS_H
#define LANEKIT_KERNELS_ATTENTION_ARGUMENTS_H

#include <lanekit/index.h>
#include <lanekit/types.h>

/* Strides count bytes. In a paged cache, `batch_stride` leads from page to page. */
typedef struct lki_attention_tensor {
    const void *data;
    int64_t batch_stride, head_stride, row_stride;
} lki_attention_tensor;

/* The sequences of the queries, or of the keys. Either pointer may be NULL. */
typedef struct lki_attention_sequences {
    const int32_t *starts, *lengths;
    int tokens;
} lki_attention_sequences;

/* The grid's x counts the runs of rows in each head of keys, and its y the parts of the keys. Flags
 * are ints, since a scalar load takes no byte. Users' objects hold this layout, so a new
 * member goes last, and its zero leaves an older instance right. */
typedef struct lki_attention_plan {
    lki_attention_tensor q, k, v, out, bias;
    const int32_t *page_table;
    const float *sinks;
    float *lse;
    float *parts; /* The workspace, if the keys are split. See attention/result.h. */
    lk_divisor group, kv_heads, part_count, page_size;
    /* The heads of keys of all sequences form bands. Blocks go across a band, run by run. */
    lk_divisor band_blocks, band, last_band;
    int whole_bands, row_runs;
    int pairs_runs; /* A block takes a long run of rows, and then its short counterpart. */
    int heads, q_length, kv_length;
    int pages, table_pitch;
    int has_tables; /* Some sequences have starts or lengths. */
    int dim, v_dim;
    int causal, from_start, window;
    lk_type kv_type;
    int alignment; /* Each row of K and V starts at a multiple of this many bytes. */
    /* The rows of Q and of the output are aligned to 16 bytes, and one buffer reaches a block's. */
    int has_near_rows;
    int adjusts; /* The scores are scaled before the softmax, and not inside it. */
    int packs_queries;
    /* `scale` is divided by any soft cap. `unit` takes a score on to an exponent of two. */
    float scale, softcap, unit, inverse_unit, out_scale;
} lki_attention_plan;

/* A hook sees this as `args`. Its public members are those of lk_attention_problem. */
typedef struct lk_attention_arguments {
    const void *user[2];
    int heads, q_length, kv_length;
    lki_attention_plan lki_plan;
    lki_attention_sequences lki_queries, lki_keys; /* These are read only if there are tables. */
} lk_attention_arguments;

#endif
