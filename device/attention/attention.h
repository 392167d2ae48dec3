/* Attention, forward, in the manner of FlashAttention: a block takes ATTENTION_QUERIES queries of
 * one head, and walks its keys a tile at a time with a running softmax, so that scores never leave
 * the registers. A wave has one strip of queries. An instance defines NAME, ELEMENT and DIM. */
#include "arguments.h"
#include "attention_tiles.h"

enum {
    DIM_STEPS = DIM / LK_MMA_K(ELEMENT),
    STRIP_STEPS = LK_STRIP_COLUMNS / LK_MMA_K(ELEMENT),
    KEY_STRIPS = KEYS / LK_STRIP_COLUMNS,
    DIM_STRIPS = DIM / LK_STRIP_COLUMNS,
    /* Weights are 2^BOOST times too large, so that f16 holds the small ones of a long row. */
    BOOST = LK_TYPE_OF(ELEMENT) == LK_F16 ? 14 : 0,
};
LK_STATIC_ASSERT(THREADS / LK_WAVE_SIZE * LK_MMA_SIZE == ATTENTION_QUERIES,
                 "a strip for each wave");

typedef LK_MMA_OPERAND(ELEMENT) fragment;
typedef LK_STATIC_BUFFER(fragment, DIM_STEPS) wave_queries;
typedef LK_STATIC_BUFFER(lk_strip, KEY_STRIPS) wave_scores;
typedef LK_STATIC_BUFFER(float, LK_STRIP_LINES) per_line;

typedef struct running_softmax {
    per_line largest;
    per_line total; /* of this lane's weights alone */
    LK_STATIC_BUFFER(lk_strip, DIM_STRIPS) out;
} running_softmax;

/* Query i sees the keys before min(keys, i + reach). */
typedef struct visibility {
    int keys, reach;
} visibility;

LK_DEVICE int keys_seen(visibility sight, int query)
{
    return lk_min(sight.keys, query + sight.reach);
}

LK_DEVICE int length_of(const int32_t *lengths, int sequence, int most)
{
    return lengths ? lk_uniform(lk_clamp_count(lengths[sequence], most)) : most;
}

LK_DEVICE ELEMENT *head_of(attention_tensor tensor, int sequence, int head)
{
    return (ELEMENT *)tensor.data + sequence * tensor.batch_stride + head * tensor.head_stride;
}

/* The softmax needs a positive scale, so the queries take its sign. */
LK_DEVICE void load_queries(wave_queries *queries, rows q, int first, bool negates)
{
    LK_STATIC_FOR (step, DIM_STEPS)
        LK_STATIC_FOR (run, LK_MMA_RUNS) {
            int row = first + lk_mma_operand_row(run);
            int column = step * LK_MMA_K(ELEMENT) + lk_mma_operand_k(ELEMENT, run);
            vector part;
            lk_load_from(&part, q.start + row * q.pitch + column, row < q.count ? WIDTH : 0);
            LK_STATIC_FOR (i, WIDTH)
                LK_AT(part, i).bits ^= negates ? 0x8000 : 0;
            LK_SET_RUN(LK_AT(*queries, step), run, part);
        }
}

/* Keys are loaded as many turns ahead as twelve registers hold. */
LK_DEVICE void score(wave_scores *scores, const wave_queries *queries, shared keys)
{
    enum { TURNS = DIM_STEPS * KEY_STRIPS, AHEAD = 48 / sizeof(strip_operand) };
    LK_STATIC_BUFFER(strip_operand, AHEAD + 1) loaded;
    LK_CLEAR(*scores);
    LK_STATIC_FOR (next, TURNS + AHEAD) {
        int turn = next - AHEAD;
        if (next < TURNS)
            load_strip(&LK_AT(loaded, next % (AHEAD + 1)), keys, DIM, next % KEY_STRIPS,
                       next / KEY_STRIPS);
        if (turn < 0)
            continue;
        lk_strip_mma(&LK_AT(*scores, turn % KEY_STRIPS), &LK_AT(*queries, turn / KEY_STRIPS),
                     &LK_AT(loaded, turn % (AHEAD + 1)));
        if (AHEAD > 0 || turn % 2)
            lk_schedule_barrier();
    }
}

LK_DEVICE void mask(wave_scores *scores, visibility sight, int first_query, int first_key)
{
    LK_STATIC_FOR (strip, KEY_STRIPS)
        LK_STATIC_FOR (i, LK_STRIP_ELEMENTS) {
            int seen = keys_seen(sight, first_query + lk_strip_row(LK_STRIP_LINE(i))) - first_key;
            if (strip * LK_STRIP_COLUMNS + lk_strip_column(i) >= seen)
                LK_AT(LK_AT(*scores, strip), i) = -LK_INFINITY;
        }
}

/* Turns scores into weights, and scales down what was summed under a lower maximum. */
LK_DEVICE void weigh(wave_scores *scores, running_softmax *state, float log2_scale)
{
    per_line shift = state->largest, rescale;
    LK_STATIC_FOR (strip, KEY_STRIPS)
        LK_STATIC_FOR (i, LK_STRIP_ELEMENTS)
            LK_AT(shift, LK_STRIP_LINE(i)) =
                lk_max(LK_AT(shift, LK_STRIP_LINE(i)), LK_AT(LK_AT(*scores, strip), i));
    LK_STATIC_FOR (line, LK_STRIP_LINES) {
        float largest = lk_strip_reduce(lk_max, LK_AT(shift, line));
        /* While all that was seen is masked, subtracting its maximum would give NaN. */
        LK_AT(shift, line) = largest == -LK_INFINITY ? 0.0F : largest;
        LK_AT(rescale, line) =
            lk_exp2_normal((LK_AT(state->largest, line) - LK_AT(shift, line)) * log2_scale);
        LK_AT(state->largest, line) = largest;
        LK_AT(state->total, line) *= LK_AT(rescale, line);
    }
    per_line total;
    LK_CLEAR(total);
    LK_STATIC_FOR (strip, KEY_STRIPS)
        LK_STATIC_FOR (i, LK_STRIP_ELEMENTS) {
            float below = LK_AT(LK_AT(*scores, strip), i) - LK_AT(shift, LK_STRIP_LINE(i));
            float weight = lk_exp2_normal(lk_fma(below, log2_scale, BOOST));
            LK_AT(LK_AT(*scores, strip), i) = weight;
            LK_AT(total, LK_STRIP_LINE(i)) += weight;
        }
    LK_STATIC_FOR (line, LK_STRIP_LINES)
        LK_AT(state->total, line) += LK_AT(total, line);
    LK_STATIC_FOR (strip, DIM_STRIPS)
        LK_STATIC_FOR (i, LK_STRIP_ELEMENTS)
            LK_AT(LK_AT(state->out, strip), i) *= LK_AT(rescale, LK_STRIP_LINE(i));
}

LK_DEVICE void add_values(running_softmax *state, const wave_scores *weights, shared values)
{
    LK_STATIC_FOR (step, KEY_STRIPS * STRIP_STEPS) {
        fragment rounded;
        lk_strip_to_operand(&rounded, &LK_AT(*weights, step / STRIP_STEPS), step % STRIP_STEPS);
        LK_STATIC_FOR (strip, DIM_STRIPS) {
            strip_operand loaded;
            load_strip(&loaded, values, KEYS, strip, step);
            lk_strip_mma(&LK_AT(state->out, strip), &rounded, &loaded);
        }
    }
}

/* A query that saw nothing, or lies past its sequence's `queries`, gives zeros. */
LK_DEVICE void write_out(const running_softmax *state, rows out, float *lse, int first, int queries,
                         float scale)
{
    per_line factor;
    LK_STATIC_FOR (line, LK_STRIP_LINES) {
        int row = first + lk_strip_row(line);
        float total = lk_strip_reduce(lk_add, LK_AT(state->total, line));
        total = row < queries ? total : 0;
        LK_AT(factor, line) = total == 0 ? 0.0F : 1 / total;
        if (lse && row < out.count && lk_strip_column(0) == 0)
            lse[row] = total == 0 ? -LK_INFINITY
                                  : lk_fma(LK_AT(state->largest, line), scale,
                                           lk_log(total * (1.0F / (1 << BOOST))));
    }
    LK_STATIC_FOR (strip, DIM_STRIPS)
        LK_STATIC_FOR (run, LK_STRIP_ELEMENTS / WIDTH) {
            int row = first + lk_strip_row(LK_STRIP_LINE(run * WIDTH));
            float own = LK_AT(factor, LK_STRIP_LINE(run * WIDTH));
            vector results;
            LK_STATIC_FOR (i, WIDTH)
                LK_AT(results, i) = LK_CONVERT(
                    ELEMENT,
                    own == 0 ? 0.0F : LK_AT(LK_AT(state->out, strip), run * WIDTH + i) * own);
            lk_store_to(out.start + row * out.pitch + strip * LK_STRIP_COLUMNS +
                            lk_strip_column(run * WIDTH),
                        &results, row < out.count ? WIDTH : 0);
        }
}

/* A wave's queries and sums take a register for each element of the head, which needs room beside.
 */
LK_KERNEL(NAME, attention_arguments, args, THREADS,
          LK_WAVES_PER_SIMD(DIM < LK_VECTOR_REGISTERS ? 2 : 1))
{
    LK_SHARED_BUFFER(ELEMENT, keys, KEYS * DIM);
    LK_SHARED_BUFFER(ELEMENT, values, DIM * KEYS);

    /* A head's blocks share a chiplet's cache, and those with the most keys start first. */
    uint32_t block = lk_chiplet_order(lk_block_id(LK_X), args.blocks, LK_CHIPLETS);
    uint32_t head_number = lk_divide(block, args.blocks_per_head);
    int sequence = (int)lk_divide(head_number, args.heads);
    int head = (int)lk_remainder(head_number, args.heads),
        kv_head = (int)lk_divide(head, args.group);
    int block_first =
        (int)(args.blocks_per_head.value - 1 - lk_remainder(block, args.blocks_per_head)) *
        ATTENTION_QUERIES;
    int first = block_first + lk_wave_id() * LK_MMA_SIZE;

    int query_count = length_of(args.q_lengths, sequence, args.q_length);
    int key_count = length_of(args.kv_lengths, sequence, args.kv_length);
    visibility sight = {key_count, args.causal ? key_count - query_count + 1 : key_count};
    int block_keys =
        block_first < query_count ? keys_seen(sight, block_first + ATTENTION_QUERIES - 1) : 0;
    int wave_keys = first < query_count ? keys_seen(sight, first + LK_MMA_SIZE - 1) : 0;
    rows q = {head_of(args.q, sequence, head), args.q.row_stride, query_count};
    rows k = {head_of(args.k, sequence, kv_head), args.k.row_stride, block_keys};
    rows v = {head_of(args.v, sequence, kv_head), args.v.row_stride, block_keys};
    bool fast = allows_fast(k) && allows_fast(v);

    next_tiles next;
    fetch_tiles(&next, k, v, 0, fast);
    wave_queries queries;
    load_queries(&queries, q, first, args.negates);
    running_softmax state;
    LK_FILL(state.largest, -LK_INFINITY);
    LK_CLEAR(state.total);
    LK_CLEAR(state.out);
    LK_NO_UNROLL
    for (int first_key = 0; first_key < block_keys; first_key += KEYS) {
        if (fast)
            stash_tiles(keys, values, &next);
        else
            copy_tiles(keys, values, k, v, first_key);
        lk_barrier();
        fetch_tiles(&next, k, v, first_key + KEYS, fast);
        lk_schedule_barrier();
        if (first_key < wave_keys) {
            wave_scores scores;
            score(&scores, &queries, keys);
            if (first_key + KEYS > keys_seen(sight, first))
                mask(&scores, sight, first, first_key);
            weigh(&scores, &state, args.scale * 0x1.715476p0F);
            add_values(&state, &scores, values);
        }
        lk_barrier();
    }

    rows out = {head_of(args.out, sequence, head), args.out.row_stride, args.q_length};
    write_out(&state, out, args.lse ? args.lse + (int64_t)head_number * args.q_length : NULL, first,
              query_count, args.scale);
}
