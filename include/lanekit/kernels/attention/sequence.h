/* Where a block's sequence lies, and which keys its queries see. No value that is read from the
 * device's tables can lead outside a tensor. */
#ifndef LANEKIT_KERNELS_ATTENTION_SEQUENCE_H
#define LANEKIT_KERNELS_ATTENTION_SEQUENCE_H

#include <lanekit/access.h>
#include <lanekit/held_arguments.h>
#include <lanekit/kernels/attention_arguments.h>
#include <lanekit/math.h>
#include <lanekit/schedule.h>

typedef const lki_attention_plan *attention_plan;

/* A sequence owns `rows` rows of a tensor from `start` on, and the first `length` are in use. */
typedef struct attention_extent {
    int start, rows, length;
} attention_extent;

typedef struct attention_range {
    int first, end;
} attention_range;

/* The plan is too large for the scalar registers, so each part of the kernel reads it anew. */
LK_DEVICE lki_attention_plan attention_read_plan(lk_held_arguments held)
{
    lki_attention_plan plan;
    lk_read_held_arguments(&plan, held, sizeof plan);
    return plan;
}

/* The index is the same across the wave, so this is a scalar load. */
LK_DEVICE int attention_table_entry(const int32_t *table, int64_t index)
{
    return lk_get(lk_bind_constant(table + index, 1), 0);
}

LK_DEVICE attention_extent attention_whole_extent(int length)
{
    attention_extent whole = {0, length, length};
    return whole;
}

LK_DEVICE attention_extent attention_extent_of(lki_attention_sequences all, int longest, int sequence)
{
    attention_extent own = attention_whole_extent(longest);
    if (all.starts) {
        own.start = lk_clamp_count(attention_table_entry(all.starts, sequence), all.tokens);
        int end = lk_clamp_count(attention_table_entry(all.starts, sequence + 1), all.tokens);
        own.rows = lk_clamp_count(end - own.start, longest);
    }
    own.length = all.lengths
                     ? lk_clamp_count(attention_table_entry(all.lengths, sequence), own.rows)
                     : own.rows;
    return own;
}

/* A block works on one head of keys. Its rows are the queries of all the heads that share it: the
 * first query of each head, then the second of each, and so on. */
typedef struct attention_job {
    lk_held_arguments plan;
    int sequence, kv_head, first_row;
    int wave; /* Compilers do not lift lk_wave_id out of a loop. */
    attention_extent queries, keys;
    attention_range steps; /* These are the keys that the block walks through. */
} attention_job;

typedef struct attention_row {
    int head, query;
} attention_row;

LK_DEVICE int attention_first_head(attention_plan plan, attention_job job)
{
    return job.kv_head * (int)plan->group.value;
}

LK_DEVICE attention_row attention_row_at(attention_plan plan, attention_job job, int row_in_block)
{
    uint32_t row = (uint32_t)(job.first_row + row_in_block);
    attention_row found = {attention_first_head(plan, job) + (int)lk_remainder(row, plan->group),
                           (int)lk_divide(row, plan->group)};
    return found;
}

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

/* Returns the block's first job, without its steps. The block has `rows` rows. */
LK_DEVICE attention_job attention_job_in_grid(const lk_attention_arguments *args, int rows)
{
    attention_job job;
    job.plan = lk_hold_arguments(&args->lki_plan, sizeof args->lki_plan);
    const lki_attention_plan here = attention_read_plan(job.plan), *plan = &here;
    /* Blocks with the most keys start first, and those of one head share a chiplet's cache. */
    const uint32_t block = (uint32_t)lk_block_id(LK_X), band = lk_divide(block, plan->band_blocks);
    const uint32_t in_band = lk_remainder(block, plan->band_blocks);
    const lk_divisor whole = plan->band, last = plan->last_band;
    const lk_divisor width = band < (uint32_t)plan->whole_bands ? whole : last;
    const uint32_t run = lk_divide(in_band, width);
    const uint32_t head = band * plan->band.value + in_band - run * width.value;
    job.sequence = (int)lk_divide(head, plan->kv_heads);
    job.kv_head = (int)lk_remainder(head, plan->kv_heads);
    job.wave = lk_wave_id();
    job.first_row = (plan->row_runs - 1 - (int)run) * rows;
    job.queries = attention_whole_extent(plan->q_length);
    job.keys = attention_whole_extent(plan->kv_length);
    if (__builtin_expect(plan->has_tables, 0)) {
        job.queries = attention_extent_of(args->lki_queries, plan->q_length, job.sequence);
        job.keys = attention_extent_of(args->lki_keys, plan->kv_length, job.sequence);
    }
    job.steps.first = job.steps.end = 0;
    return job;
}

/* Under a causal mask, the last run of rows and the first see as many keys between them as any
 * other such pair. Moves on to the second of the block's pair, if there is one. */
LK_DEVICE bool attention_take_counterpart(attention_job *job, int rows)
{
    const lki_attention_plan here = attention_read_plan(job->plan), *plan = &here;
    const int counterpart = (plan->row_runs - 1) * rows - job->first_row;
    if (!plan->pairs_runs || counterpart >= job->first_row)
        return false;
    job->first_row = counterpart;
    return true;
}

/* Returns the block's part of the keys that its rows see, in steps from a multiple of `grain` on. */
LK_DEVICE attention_range attention_steps_of(attention_plan plan, attention_job job, int rows, int step, int grain)
{
    attention_range seen = attention_sight_of(plan, job, 0, rows).any;
    int first = seen.first & -grain;
    uint32_t steps = (uint32_t)lk_max(seen.end - first + step - 1, 0) / (uint32_t)step;
    int share = (int)lk_divide(steps + plan->part_count.value - 1, plan->part_count) * step;
    attention_range part = {first + lk_block_id(LK_Y) * share, 0};
    part.end = lk_min(part.first + share, seen.end);
    return part;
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
    if (plan->page_table && count > 0) {
        const int32_t *table = plan->page_table + (int64_t)job.sequence * plan->table_pitch;
        uint32_t entry = lk_divide((uint32_t)key, plan->page_size);
        batch = is_uniform ? attention_table_entry(table, entry) : lk_get(lk_bind_global(table, plan->table_pitch), entry);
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

LK_DEVICE int attention_slab_size(int64_t row_stride, int keys, int row_words)
{
    const int pitch = (int)((uint32_t)row_stride / 4);
    return lk_max(keys * pitch - (pitch - row_words), 0);
}

LK_DEVICE lk_global_u32 attention_bind_slab(const char *start, int size)
{
    /* The mask changes nothing, but spares lk_bind_global its check of the size. */
    return lk_bind_global((uint32_t *)start, size & 0x1FFFFFFF);
}

#endif
