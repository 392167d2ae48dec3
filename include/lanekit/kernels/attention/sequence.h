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

LK_DEVICE attention_extent attention_extent_of(lki_attention_sequences all, int longest,
                                               int sequence)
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
    attention_sight sight = {{0, job.keys.length}, {0, job.keys.length}};
    if (!plan->causal)
        return sight;
    int first = attention_row_at(plan, job, first_row).query;
    int last =
        lk_min(attention_row_at(plan, job, first_row + rows - 1).query, job.queries.length - 1);
    attention_range top = attention_keys_seen(plan, job, first);
    attention_range bottom = attention_keys_seen(plan, job, last);
    sight.any.first = top.first;
    sight.any.end = first <= last ? bottom.end : 0;
    sight.all.first = bottom.first;
    sight.all.end = top.end;
    return sight;
}

/* Whether some of the step's keys lie outside a range. */
LK_DEVICE bool attention_step_leaves(attention_range range, int first_key, int step)
{
    return (uint32_t)(first_key - range.first) >=
           (uint32_t)lk_max(range.end - range.first - step + 1, 0);
}

/* Returns the block's first job, without its steps. The block has `rows` rows. */
LK_DEVICE attention_job attention_job_in_grid(const lk_attention_arguments *args, int rows,
                                              bool has_bands)
{
    attention_job job;
    job.plan = lk_hold_arguments(&args->lki_plan, sizeof args->lki_plan);
    const lki_attention_plan here = attention_read_plan(job.plan), *plan = &here;
    /* Blocks with the most keys start first, and those of one head share a chiplet's cache. */
    const uint32_t block = (uint32_t)lk_block_id(LK_X), band = lk_divide(block, plan->band_blocks);
    const uint32_t in_band = lk_remainder(block, plan->band_blocks);
    const lk_divisor whole = plan->band, last = plan->last_band;
    const lk_divisor width = band < (uint32_t)plan->whole_bands ? whole : last;
    const uint32_t run = has_bands ? lk_divide(in_band, width) : in_band;
    const uint32_t head = has_bands ? band * plan->band.value + in_band - run * width.value : band;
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

/* Returns the block's part of the keys that its rows see. It starts at a multiple of `grain`. */
LK_DEVICE attention_range attention_steps_of(attention_plan plan, attention_job job, int rows,
                                             int step, int grain)
{
    attention_range seen = attention_sight_of(plan, job, 0, rows).any;
    int first = seen.first & -grain;
    uint32_t steps = (uint32_t)lk_max(seen.end - first + step - 1, 0) / (uint32_t)step;
    int share = (int)lk_divide(steps + plan->part_count.value - 1, plan->part_count) * step;
    attention_range part = {first + lk_block_id(LK_Y) * share, 0};
    part.end = lk_min(part.first + share, seen.end);
    return part;
}

#endif
