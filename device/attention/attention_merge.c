/* Merges the parts of an attention whose keys were split. Lanes take turns through the parts, and
 * then combine in a fixed order, so the result repeats bit for bit. */
#include "arguments.h"

#include <lanekit/convert.h>
#include <lanekit/kernels/attention/result.h>
#include <lanekit/operators.h>
#include <lanekit/pointer.h>
#include <lanekit/wave.h>

enum { WIDTH = 4, ACROSS = MERGED_COLUMNS / WIDTH, PARTS_AT_ONCE = LK_WAVE_SIZE / ACROSS };
enum { IN_FLIGHT = 4 };

typedef struct partial {
    attention_weight weight;
    LK_STATIC_BUFFER(float, WIDTH) sums;
} partial;

typedef LK_STATIC_BUFFER(partial, IN_FLIGHT) parts;

/* A part past the last loads as zeros, and then counts for nothing. */
LK_DEVICE parts load_parts(lk_global_f32 records, int v_dim, int first, int turns, int column)
{
    const int size = attention_record_size(v_dim), own = (first + lk_lane_id() / ACROSS) * size;
    parts loaded;
    LK_CLEAR(loaded);
    LK_STATIC_FOR (i, IN_FLIGHT) {
        if (i >= turns)
            continue;
        LK_STATIC_BUFFER(float, 2) weight;
        lk_load_fast(&weight, records, own + i * PARTS_AT_ONCE * size + v_dim, 0);
        lk_load_fast(&LK_AT(loaded, i).sums, records, own + i * PARTS_AT_ONCE * size + column, 0);
        LK_AT(loaded, i).weight.reference = LK_AT(weight, 0);
        LK_AT(loaded, i).weight.total = LK_AT(weight, 1);
    }
    return loaded;
}

/* Returns op over the lanes that have the same columns. */
#define OVER_PARTS(op, value)                                         \
    LK_STATIC_FOR (step, PARTS_AT_ONCE == 8 ? 3 : 2) {                \
        float other = lk_shuffle_xor(LK_WAVE, value, ACROSS << step); \
        (value) = op(value, other);                                   \
    }

/* Adds the lane's next parts to its sum, under a reference that all lanes share. */
LK_DEVICE void add_parts(partial *all, parts loaded, int turns, float unit)
{
    float top = all->weight.reference;
    LK_STATIC_FOR (i, IN_FLIGHT) {
        if (i >= turns)
            continue;
        attention_weight *weight = &LK_AT(loaded, i).weight;
        weight->reference = weight->total == 0 ? -LK_INFINITY : weight->reference;
        top = lk_max(top, weight->reference);
    }
    OVER_PARTS(lk_max, top)
    const float finite = top == -LK_INFINITY ? 0.0F : top;
    const float kept = lk_exp2_normal((all->weight.reference - finite) * unit);
    all->weight.reference = top;
    all->weight.total *= kept;
    LK_STATIC_FOR (j, WIDTH)
        LK_AT(all->sums, j) *= kept;
    LK_STATIC_FOR (i, IN_FLIGHT) {
        if (i >= turns)
            continue;
        const partial part = LK_AT(loaded, i);
        const float share = lk_exp2_normal((part.weight.reference - finite) * unit);
        all->weight.total = lk_fma(part.weight.total, share, all->weight.total);
        LK_STATIC_FOR (j, WIDTH)
            LK_AT(all->sums, j) = lk_fma(LK_AT(part.sums, j), share, LK_AT(all->sums, j));
    }
}

LK_DEVICE void store_run(lk_type type, uint16_t *out, partial all, float factor)
{
    LK_STATIC_FOR (i, WIDTH)
        LK_AT(all.sums, i) = factor == 0 ? 0.0F : LK_AT(all.sums, i) * factor;
    LK_STATIC_BUFFER(lk_f16, WIDTH) halves;
    LK_STATIC_BUFFER(lk_bf16, WIDTH) brain_floats;
    LK_STATIC_BUFFER(uint16_t, WIDTH) bits;
    LK_CONVERT_EACH(halves, all.sums);
    LK_CONVERT_EACH(brain_floats, all.sums);
    LK_STATIC_FOR (i, WIDTH)
        LK_AT(bits, i) = type == LK_F16 ? LK_AT(halves, i).bits : LK_AT(brain_floats, i).bits;
    lk_store_to(out, &bits, WIDTH);
}

typedef struct place {
    int sequence;
    attention_row row;
    attention_extent queries;
} place;

LK_DEVICE place place_of(const merge_arguments *args, uint32_t number)
{
    const uint32_t head = lk_divide(number, args->q_length);
    place found = {
        (int)lk_divide(head, args->heads),
        {(int)lk_remainder(head, args->heads), (int)lk_remainder(number, args->q_length)},
        attention_whole_extent(args->plan.q_length)};
    if (__builtin_expect(args->plan.has_tables, 0))
        found.queries = attention_extent_of(args->queries, args->plan.q_length, found.sequence);
    return found;
}

LK_KERNEL(attention_merge, merge_arguments, args, LK_WAVE_SIZE)
{
    const lk_held_arguments held = lk_hold_arguments(&args, sizeof args);
    const uint32_t number = (uint32_t)lk_block_id(LK_X);
    merge_arguments own;
    attention_plan plan = &own.plan;
    lk_read_held_arguments(&own, held, sizeof own);
    /* A row beyond its packed sequence has no records. */
    if (__builtin_expect(plan->packs_queries, 0)) {
        merge_arguments again;
        lk_read_held_arguments(&again, held, sizeof again);
        const place packed = place_of(&again, number);
        if (packed.row.query >= packed.queries.rows)
            return;
    }
    const int count = (int)plan->part_count.value, v_dim = plan->v_dim;
    const int column = lk_block_id(LK_Y) * MERGED_COLUMNS + lk_lane_id() % ACROSS * WIDTH;
    const int loaded_column = column < v_dim ? column : 0;
    const lk_global_f32 records = lk_bind_global(attention_record(plan, number, 0),
                                                 (uint32_t)(count * attention_record_size(v_dim)));
    const parts loaded = load_parts(records, v_dim, 0, 1, loaded_column);

    /* The row's place is worked out while those loads are in flight. */
    lk_schedule_barrier();
    lk_read_held_arguments(&own, held, sizeof own);
    const place at = place_of(&own, number);
    uint16_t *out = (uint16_t *)attention_address(plan->out, at.sequence, at.row.head,
                                                  at.queries.start + at.row.query);
    lk_load_argument(out);

    partial all;
    all.weight.reference = -LK_INFINITY;
    all.weight.total = 0;
    LK_CLEAR(all.sums);
    /* Most problems have no further parts. */
    LK_NO_UNROLL
    for (int first = PARTS_AT_ONCE; __builtin_expect(first < count, 0);
         first += IN_FLIGHT * PARTS_AT_ONCE)
        add_parts(&all, load_parts(records, v_dim, first, IN_FLIGHT, loaded_column), IN_FLIGHT,
                  plan->unit);
    add_parts(&all, loaded, 1, plan->unit);
    OVER_PARTS(lk_add, all.weight.total)
    LK_STATIC_FOR (j, WIDTH)
        OVER_PARTS(lk_add, LK_AT(all.sums, j))

    if (lk_lane_id() >= ACROSS || column >= v_dim)
        return;
    float factor =
        attention_close_row(plan, at.sequence, at.queries, at.row, all.weight, column == 0);
    store_run(own.type, out + column, all, factor);
}
