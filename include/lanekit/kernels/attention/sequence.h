/* Where a block's sequence lies, and which keys its queries see. No value that is read from the
 * device's tables can lead outside a tensor. */
#ifndef LANEKIT_KERNELS_ATTENTION_SEQUENCE_H
#define LANEKIT_KERNELS_ATTENTION_SEQUENCE_H

#include <lanekit/access.h>
#include <lanekit/kernels/attention_arguments.h>
#include <lanekit/math.h>
#include <lanekit/tile.h>

typedef const lki_attention_plan *attention_plan;

/* A sequence owns `rows` rows of a tensor from `start` on, and the first `length` are in use. */
typedef struct attention_extent {
    int start, rows, length;
} attention_extent;

typedef struct attention_range {
    int first, end;
} attention_range;

/* The index is the same across the wave, so this is a scalar load. */
LK_DEVICE int attention_table_entry(const int32_t *table, int64_t index)
{
    return lk_get(lk_bind_constant(table + index, 1), 0);
}

LK_DEVICE attention_extent attention_extent_of(lki_attention_sequences all, int sequence)
{
    attention_extent own = {0, all.longest, 0};
    if (all.starts) {
        own.start = lk_clamp_count(attention_table_entry(all.starts, sequence), all.tokens);
        int end = lk_clamp_count(attention_table_entry(all.starts, sequence + 1), all.tokens);
        own.rows = lk_clamp_count(end - own.start, all.longest);
    }
    own.length = all.lengths
                     ? lk_clamp_count(attention_table_entry(all.lengths, sequence), own.rows)
                     : own.rows;
    return own;
}

/* A block works on one head of keys. Its rows are the queries of all the heads that share it: the
 * first query of each head, then the second of each, and so on. */
typedef struct attention_job {
    int sequence, kv_head, first_row;
    attention_extent queries, keys;
    attention_range steps; /* These are the keys that the block walks through. */
} attention_job;

typedef struct attention_row {
    int head, query;
} attention_row;

LK_DEVICE attention_row attention_row_at(attention_plan plan, attention_job job, int row_in_block)
{
    uint32_t row = (uint32_t)(job.first_row + row_in_block);
    attention_row found = {
        (int)((uint32_t)job.kv_head * plan->group.value + lk_remainder(row, plan->group)),
        (int)lk_divide(row, plan->group)};
    return found;
}

LK_DEVICE int64_t attention_offset(lki_attention_tensor tensor, int batch, int head, int row)
{
    return (uint32_t)batch * tensor.batch_stride + (uint32_t)head * tensor.head_stride +
           (uint32_t)row * tensor.row_stride;
}

LK_DEVICE attention_range attention_keys_seen(attention_plan plan, attention_job job, int query)
{
    attention_range seen = {0, job.keys.length};
    int end = query + 1 + (plan->from_start ? 0 : job.keys.length - job.queries.length);
    seen.end = plan->causal ? lk_min(end, seen.end) : seen.end;
    seen.first = plan->window ? lk_max(end - plan->window, 0) : 0;
    return seen;
}

/* The keys that any of some rows sees, and those that all of them see. */
typedef struct attention_sight {
    attention_range any, all;
} attention_sight;

LK_DEVICE attention_sight attention_sight_of(attention_plan plan, attention_job job, int first_row,
                                             int rows)
{
    int first = attention_row_at(plan, job, first_row).query;
    int last =
        lk_min(attention_row_at(plan, job, first_row + rows - 1).query, job.queries.length - 1);
    attention_range top = attention_keys_seen(plan, job, first);
    attention_range bottom = attention_keys_seen(plan, job, last);
    attention_sight sight = {{top.first, first <= last ? bottom.end : 0}, {bottom.first, top.end}};
    return sight;
}

/* The block has `rows` rows and takes `step` keys at a time, from a multiple of `grain` on. */
LK_DEVICE attention_job attention_job_in_grid(attention_plan plan, int rows, int step, int grain)
{
    /* Blocks with the most keys start first, and those of one head share a chiplet's cache. */
    lk_point place = lk_grouped_tile((uint32_t)lk_block_id(LK_X), plan->all_kv_heads,
                                     plan->row_runs, plan->band);
    attention_job job;
    job.sequence = (int)lk_divide((uint32_t)place.row, plan->kv_heads);
    job.kv_head = (int)lk_remainder((uint32_t)place.row, plan->kv_heads);
    job.first_row = (plan->row_runs - 1 - place.column) * rows;
    job.queries = attention_extent_of(plan->queries, job.sequence);
    job.keys = attention_extent_of(plan->keys, job.sequence);
    job.steps.first = job.steps.end = 0;

    attention_range seen = attention_sight_of(plan, job, 0, rows).any;
    int first = seen.first & -grain;
    uint32_t steps = (uint32_t)lk_max(seen.end - first + step - 1, 0) / (uint32_t)step;
    int share = (int)lk_divide(steps + plan->part_count.value - 1, plan->part_count) * step;
    job.steps.first = first + lk_block_id(LK_Y) * share;
    job.steps.end = lk_min(job.steps.first + share, seen.end);
    return job;
}

/* Where a key lies in K and V. A page number outside the cache gives one that is not valid. */
typedef struct attention_slot {
    int batch, row;
    bool valid;
} attention_slot;

LK_DEVICE attention_slot attention_slot_of(attention_plan plan, attention_job job, int key,
                                           bool is_uniform)
{
    attention_slot slot = {job.sequence, job.keys.start + key, key < job.steps.end};
    if (plan->page_table && slot.valid) {
        int64_t entry =
            (int64_t)job.sequence * plan->table_pitch + lk_divide((uint32_t)key, plan->page_size);
        slot.batch =
            is_uniform ? attention_table_entry(plan->page_table, entry) : plan->page_table[entry];
        slot.row = (int)lk_remainder((uint32_t)key, plan->page_size);
        slot.valid = (uint32_t)slot.batch < (uint32_t)plan->pages;
    }
    return slot;
}

#endif
