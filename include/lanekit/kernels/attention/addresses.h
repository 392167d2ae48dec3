/* Where a block's queries, keys and values lie in memory. */
#ifndef LANEKIT_KERNELS_ATTENTION_ADDRESSES_H
#define LANEKIT_KERNELS_ATTENTION_ADDRESSES_H

#include <lanekit/kernels/attention/sequence.h>

LK_DEVICE char *attention_address(lki_attention_tensor tensor, int batch, int head, int row)
{
    return (char *)tensor.data + (uint32_t)batch * tensor.batch_stride +
           (uint32_t)head * tensor.head_stride + (uint32_t)row * tensor.row_stride;
}

/* These are a block's rows of Q or of the output, if the plan has near rows. */
typedef struct attention_near_rows {
    char *start;
    uint32_t bytes, head_stride, row_stride;
    attention_row first;
} attention_near_rows;

/* They have `dim` elements each, and end with the block's `rows` or before query number `end`. */
LK_DEVICE attention_near_rows attention_near_rows_of(attention_plan plan, attention_job job,
                                                     lki_attention_tensor tensor, int rows, int end,
                                                     int dim)
{
    attention_near_rows near;
    near.first.head = attention_first_head(plan, job);
    near.first.query = attention_row_at(plan, job, 0).query;
    near.head_stride = (uint32_t)tensor.head_stride;
    near.row_stride = (uint32_t)tensor.row_stride;
    near.start = attention_address(tensor, job.sequence, near.first.head,
                                   job.queries.start + near.first.query);
    int last = lk_min(end - near.first.query - 1, rows);
    near.bytes = last < 0 ? 0
                          : (plan->group.value - 1) * near.head_stride +
                                (uint32_t)last * near.row_stride + 2 * (uint32_t)dim;
    return near;
}

/* Returns where a row starts among them, in elements. */
LK_DEVICE int attention_near_offset(attention_near_rows near, attention_row row)
{
    return (int)(((uint32_t)(row.head - near.first.head) * near.head_stride +
                  (uint32_t)(row.query - near.first.query) * near.row_stride) /
                 2);
}

/* This is where a key lies in K and in V, and how many keys from there on the block walks through.
 * A page number outside the cache gives none. */
typedef struct attention_slot {
    const char *k, *v;
    int count;
} attention_slot;

LK_DEVICE attention_slot attention_slot_of(attention_plan plan, attention_job job, int key,
                                           bool is_uniform)
{
    int batch = job.sequence, row = job.keys.start + key;
    int count = lk_max(job.steps.end, key) - key;
    if (__builtin_expect(plan->page_table != NULL, 0) && count > 0) {
        const int32_t *table = plan->page_table + (int64_t)job.sequence * plan->table_pitch;
        uint32_t entry = lk_divide((uint32_t)key, plan->page_size);
        batch = is_uniform ? attention_table_entry(table, entry)
                           : lk_get(lk_bind_global(table, plan->table_pitch), entry);
        row = (int)lk_remainder((uint32_t)key, plan->page_size);
        count = (uint32_t)batch < (uint32_t)plan->pages ? count : 0;
    }
    attention_slot slot = {attention_address(plan->k, batch, job.kv_head, row),
                           attention_address(plan->v, batch, job.kv_head, row), count};
    return slot;
}

/* A wave's slab of K and of V ends with its last key, so that a buffer's range check does the
 * masking. The sizes count words. */
typedef struct attention_slabs {
    const char *k, *v;
    int k_size, v_size;
    int whole_until; /* In a step that begins before this key, they are whole and follow on. */
} attention_slabs;

/* Returns the words from row to row. Where the mask changes them, the slabs are empty. */
LK_DEVICE int attention_pitch(int64_t row_stride)
{
    return (int)((uint32_t)row_stride / 4 & 0x1FFFFFF);
}

LK_DEVICE int attention_slab_size(int64_t row_stride, int keys, int row_words)
{
    return ((keys - 1) * attention_pitch(row_stride) + row_words) & -(keys > 0);
}

LK_DEVICE lk_global_u32 attention_bind_slab(const char *start, int size)
{
    /* The mask changes nothing, but spares lk_bind_global its check of the size. */
    return lk_bind_global((uint32_t *)start, size & 0x1FFFFFFF);
}

#endif
