/* Rotates Q and K, and writes K and V to the paged cache. V takes the same path, unrotated. */
#include "arguments.h"
#include "common/float_run.h"

/* Where a thread's two runs lie in its head, and how many of their values exist. */
typedef struct columns {
    int first, second;
    int first_count, second_count;
} columns;

LK_DEVICE columns columns_of(rope_arguments args, int thread, int head_size)
{
    bool is_rotary = thread < args.rotating_threads, is_split = is_rotary && !args.interleaved;
    int end = is_rotary ? lk_min(2 * args.pairs, head_size) : head_size;
    int first = is_split    ? thread * RUN
                : is_rotary ? thread * 2 * RUN
                            : 2 * args.pairs + (thread - args.rotating_threads) * 2 * RUN;
    int second = first + (is_split ? args.pairs : RUN);
    columns own = {first, second, (is_split ? lk_min(args.pairs, end) : end) - first, end - second};
    return own;
}

LK_DEVICE run_pair rotated(run_pair from, float_run cosines, float_run sines)
{
    run_pair to;
    LK_STATIC_FOR (i, RUN) {
        float x = LK_AT(from.first, i), y = LK_AT(from.second, i);
        LK_AT(to.first, i) = lk_fma(x, LK_AT(cosines, i), -y * LK_AT(sines, i));
        LK_AT(to.second, i) = lk_fma(y, LK_AT(cosines, i), x * LK_AT(sines, i));
    }
    return to;
}

/* The comparisons leave a NaN as it is. */
LK_DEVICE float_run scaled_and_clamped(float_run values, float factor, float limit)
{
    LK_STATIC_FOR (i, RUN) {
        float x = LK_AT(values, i) * factor;
        LK_AT(values, i) = x > limit ? limit : x < -limit ? -limit : x;
    }
    return values;
}

LK_DEVICE void store_any_run(lk_type type, void *tensor, int64_t at, float_run values, int count)
{
    LK_STATIC_BUFFER(uint8_t, RUN) bytes;
    switch (type) {
    case LK_E4M3: ROUND_TO_BITS(lk_e4m3, bytes, values); break;
    case LK_E4M3FNUZ: ROUND_TO_BITS(lk_e4m3fnuz, bytes, values); break;
    default: store_run(type, tensor, at, values, count); return;
    }
    lk_store_to((uint8_t *)tensor + at, &bytes, count);
}

LK_DEVICE int64_t offset_in(rope_cache cache, lk_divisor page_size, uint32_t slot, int head)
{
    return lk_divide(slot, page_size) * cache.page_stride + head * cache.head_stride +
           lk_remainder(slot, page_size) * cache.row_stride;
}

LK_KERNEL(rope_any, rope_arguments, args, THREADS)
{
    if (own_run() >= args.grid.runs)
        return;
    uint32_t row = lk_divide(own_run(), args.grid.per_row), token = lk_divide(row, args.all_heads);
    int thread = (int)lk_remainder(own_run(), args.grid.per_row);
    int head = (int)lk_remainder(row, args.all_heads), v_head = head - args.heads - args.kv_heads;
    bool is_q = head < args.heads, is_v = v_head >= 0;
    /* A negative position or slot becomes a huge one. */
    uint32_t position = args.positions ? (uint32_t)args.positions[token] : token;
    uint32_t slot = args.slots ? (uint32_t)args.slots[token] : token;

    columns own = columns_of(args, thread, is_v ? args.v_dim : args.dim);
    int64_t from =
        token * args.pitch + head * args.dim + lk_max(v_head, 0) * (args.v_dim - args.dim);
    stored_run first = load_run(args.type, args.qkv, from + own.first, own.first_count);
    stored_run second = load_run(args.type, args.qkv, from + own.second, own.second_count);
    bool rotates = !is_v && thread < args.rotating_threads;
    float_run cosines, sines;
    LK_CLEAR(cosines);
    LK_CLEAR(sines);
    if (rotates && position < args.table_rows) {
        int64_t angle = (int64_t)position * args.pairs + thread * RUN;
        lk_load_from(&cosines, args.cosines + angle, args.pairs - thread * RUN);
        lk_load_from(&sines, args.sines + angle, args.pairs - thread * RUN);
    }

    run_pair values = {widen_run(args.type, first), widen_run(args.type, second)};
    if (rotates && args.interleaved)
        values = interleave(rotated(deinterleave(values), cosines, sines));
    else if (rotates)
        values = rotated(values, cosines, sines);

    void *tensor = args.q;
    lk_type type = args.type;
    int64_t to = ((int64_t)token * args.heads + head) * args.dim;
    if (!is_q) {
        if (slot >= args.slot_count)
            return;
        tensor = is_v ? args.v.data : args.k.data;
        type = args.cache_type;
        to = is_v ? offset_in(args.v, args.page_size, slot, v_head)
                  : offset_in(args.k, args.page_size, slot, head - args.heads);
        float factor = is_v ? args.v.inverse_scale : args.k.inverse_scale;
        values.first = scaled_and_clamped(values.first, factor, args.cache_limit);
        values.second = scaled_and_clamped(values.second, factor, args.cache_limit);
    }
    store_any_run(type, tensor, to + own.first, values.first, own.first_count);
    store_any_run(type, tensor, to + own.second, values.second, own.second_count);
}
