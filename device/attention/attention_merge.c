/* Merges the parts of an attention whose keys were split. Lanes take turns through the parts, and
 * then combine in a fixed order, so the result repeats bit for bit. */
#include "arguments.h"

#include <lanekit/convert.h>
#include <lanekit/kernels/attention/result.h>
#include <lanekit/pointer.h>
#include <lanekit/wave.h>

enum { WIDTH = 4, ACROSS = MERGED_COLUMNS / WIDTH, PARTS_AT_ONCE = LK_WAVE_SIZE / ACROSS };
enum { IN_FLIGHT = 5 };

typedef struct partial {
    attention_weight weight;
    LK_STATIC_BUFFER(float, WIDTH) sums;
} partial;

LK_DEVICE partial merged(partial a, partial b, float unit)
{
    float top = lk_max(a.weight.reference, b.weight.reference);
    float finite = top == -LK_INFINITY ? 0.0F : top;
    float of_a = lk_exp2_normal((a.weight.reference - finite) * unit);
    float of_b = lk_exp2_normal((b.weight.reference - finite) * unit);
    a.weight.reference = top;
    a.weight.total = lk_fma(a.weight.total, of_a, b.weight.total * of_b);
    LK_STATIC_FOR (i, WIDTH)
        LK_AT(a.sums, i) = lk_fma(LK_AT(a.sums, i), of_a, LK_AT(b.sums, i) * of_b);
    return a;
}

/* A part past the last loads as zeros, and then counts for nothing. */
LK_DEVICE partial load_part(lk_global_f32 records, int v_dim, int part, int column)
{
    partial loaded;
    LK_STATIC_BUFFER(float, 2) weight;
    lk_load_fast(&weight, records, part * (v_dim + 4) + v_dim, 0);
    lk_load_fast(&loaded.sums, records, part * (v_dim + 4) + column, 0);
    loaded.weight.reference = LK_AT(weight, 1) == 0 ? -LK_INFINITY : LK_AT(weight, 0);
    loaded.weight.total = LK_AT(weight, 1);
    return loaded;
}

LK_DEVICE partial from_partner(partial own, int bits)
{
    own.weight.reference = lk_shuffle_xor(LK_WAVE, own.weight.reference, bits);
    own.weight.total = lk_shuffle_xor(LK_WAVE, own.weight.total, bits);
    LK_STATIC_FOR (i, WIDTH)
        LK_AT(own.sums, i) = lk_shuffle_xor(LK_WAVE, LK_AT(own.sums, i), bits);
    return own;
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

LK_KERNEL(attention_merge, merge_arguments, args, LK_WAVE_SIZE)
{
    merge_arguments own;
    lk_read_held_arguments(&own, lk_hold_arguments(&args, sizeof args), sizeof own);
    attention_plan plan = &own.plan;
    const uint32_t number = (uint32_t)lk_block_id(LK_X), head = lk_divide(number, own.q_length);
    const int sequence = (int)lk_divide(head, own.heads), parts = (int)plan->part_count.value;
    const attention_row row = {(int)lk_remainder(head, own.heads),
                               (int)lk_remainder(number, own.q_length)};
    const attention_extent queries = plan->has_tables ? attention_extent_of(own.queries, plan->q_length, sequence) : attention_whole_extent(plan->q_length);
    if (row.query >= queries.rows)
        return;
    const int column = lk_block_id(LK_Y) * MERGED_COLUMNS + lk_lane_id() % ACROSS * WIDTH;
    const float unit = plan->unit;
    lk_global_f32 records = lk_bind_global(attention_record(plan, sequence, row, 0),
                                           parts * (plan->v_dim + 4));

    partial all;
    all.weight.reference = -LK_INFINITY;
    all.weight.total = 0;
    LK_CLEAR(all.sums);
    LK_NO_UNROLL
    for (int first = 0; first < parts; first += IN_FLIGHT * PARTS_AT_ONCE) {
        LK_STATIC_BUFFER(partial, IN_FLIGHT) loaded;
        LK_STATIC_FOR (i, IN_FLIGHT)
            LK_AT(loaded, i) =
                load_part(records, plan->v_dim, first + i * PARTS_AT_ONCE + lk_lane_id() / ACROSS,
                          column < plan->v_dim ? column : 0);
        LK_STATIC_FOR (i, IN_FLIGHT)
            all = merged(all, LK_AT(loaded, i), unit);
    }
    LK_STATIC_FOR (step, PARTS_AT_ONCE == 8 ? 3 : 2)
        all = merged(all, from_partner(all, ACROSS << step), unit);

    if (lk_lane_id() >= ACROSS || column >= plan->v_dim)
        return;
    float factor =
        attention_close_row(plan, sequence, queries, row, all.weight, column == 0);
    char *out = attention_address(plan->out, sequence, row.head, queries.start + row.query);
    store_run(own.type, (uint16_t *)out + column, all, factor);
}
