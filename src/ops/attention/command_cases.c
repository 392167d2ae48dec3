/* The inputs that --shape generates for attention, and the cases that validate runs. */
#include "ops/attention/command.h"

#include <lanekit/index.h>
#include <lanekit/limits.h>

#include <inttypes.h>
#include <math.h>

enum { USUAL_PAGE_SIZE = 16 };

/* The first sequence of several is empty, and the others differ. */
static int64_t made_up_length(int64_t sequence, int64_t batch, int64_t most, uint64_t seed)
{
    if (sequence == 0 && batch > 1)
        return 0;
    return most - (int64_t)(lk_random(seed, (uint64_t)sequence) % (uint64_t)(most / 2 + 1));
}

/* The last sequence has the whole length. The shapes of the rows follow from the starts, so they
 * are made at once. */
static outcome pack_sequences(tensor *starts, tensor *rows, int count)
{
    const int64_t batch = rows->shape.sizes[0], longest = rows->shape.sizes[2];
    if (!starts->name)
        return DONE;
    if (batch >= 1 << 24 || (double)batch * (double)longest > 1 << 30)
        return REFUSE("--shape: packed sequences are limited to 2^24, with 2^30 tokens in all");
    *starts = (tensor){starts->name, LK_I32, {1, {batch + 1}}, NULL};
    STEP(allocate_tensor(starts));
    int64_t tokens = 0;
    set_element(starts, 0, 0);
    for (int64_t s = 0; s < batch; s++) {
        tokens += s == batch - 1 ? longest : made_up_length(s, batch, longest, Q_STARTS);
        set_element(starts, s + 1, (double)tokens);
    }
    for (tensor *each = rows; each < rows + count; each++)
        each->shape = (shape){3, {tokens, each->shape.sizes[1], each->shape.sizes[3]}};
    return DONE;
}

static outcome cut_into_pages(job *call)
{
    tensor *in = call->inputs;
    const int64_t batch = in[K].shape.sizes[0], length = in[K].shape.sizes[2];
    shape page = {1, {USUAL_PAGE_SIZE}};
    if (!in[PAGE_TABLE].name)
        return DONE;
    STEP(read_numbers(call->options, &attention_page_size_option, &page));
    if (page.rank != 1 || page.sizes[0] < 1)
        return REFUSE("--page-size takes one number, of at least 1");
    if (length % page.sizes[0] != 0)
        return REFUSE("--shape: %" PRId64 " keys do not fill whole pages of %" PRId64, length,
                      page.sizes[0]);
    in[PAGE_TABLE].shape = (shape){2, {batch, length / page.sizes[0]}};
    for (int i = K; i <= V; i++) {
        in[i].shape.sizes[0] = count_of(&in[PAGE_TABLE].shape);
        in[i].shape.sizes[2] = page.sizes[0];
    }
    return DONE;
}

outcome shape_attention_inputs(job *call, const shape *given)
{
    tensor *in = call->inputs;
    const int64_t *s = given->sizes;
    if (given->rank != 4 && given->rank != 6 && given->rank != 7)
        return REFUSE("attention takes --shape BATCH,HEADS,LENGTH,DIM or "
                      "BATCH,HEADS,KV_HEADS,Q_LENGTH,KV_LENGTH,DIM[,V_DIM]");
    if (given->rank > 4) {
        in[Q].shape = (shape){4, {s[0], s[1], s[3], s[5]}};
        in[K].shape = (shape){4, {s[0], s[2], s[4], s[5]}};
        in[V].shape = (shape){4, {s[0], s[2], s[4], s[given->rank - 1]}};
    }
    in[Q_LENGTHS].shape = in[KV_LENGTHS].shape = (shape){1, {s[0]}};
    in[SINKS].shape = (shape){1, {s[1]}};
    in[BIAS].shape = (shape){4, {s[0], s[1], in[Q].shape.sizes[2], in[K].shape.sizes[2]}};
    STEP(cut_into_pages(call));
    STEP(pack_sequences(&in[Q_STARTS], &in[Q], 1));
    return pack_sequences(&in[KV_STARTS], &in[K], 2);
}

static outcome make_lengths(tensor *lengths, int64_t most, uint64_t seed)
{
    if (!lengths->name || lengths->data)
        return DONE;
    STEP(allocate_tensor(lengths));
    for (int64_t s = 0, batch = lengths->shape.sizes[0]; s < batch; s++)
        set_element(lengths, s, (double)made_up_length(s, batch, most, seed));
    return DONE;
}

/* Each page is used once, in a shuffled order. */
static outcome make_page_table(tensor *table)
{
    if (!table->name || table->data)
        return DONE;
    STEP(allocate_tensor(table));
    for (int64_t i = 0, count = count_of(&table->shape); i < count; i++) {
        int64_t other = lk_random(PAGE_TABLE, (uint64_t)i) % (i + 1);
        set_element(table, i, other == i ? 0 : element_of(table, other));
        set_element(table, other, (double)i);
    }
    return DONE;
}

outcome make_attention_indices(job *call)
{
    lk_attention_problem p = attention_problem_of(call);
    STEP(make_lengths(&call->inputs[Q_LENGTHS], p.q_length, Q_LENGTHS));
    STEP(make_lengths(&call->inputs[KV_LENGTHS], p.kv_length, KV_LENGTHS));
    return make_page_table(&call->inputs[PAGE_TABLE]);
}

static void spoil_row(tensor *rows, int64_t row)
{
    for (int64_t d = 0, dim = size_from_end(&rows->shape, 1); d < dim; d++)
        set_element(rows, row * dim + d, NAN);
}

/* What lies past a sequence's length becomes NaN. */
static void spoil_unused_rows(job *call, const lk_attention_problem *p, int64_t sequence)
{
    attention_span queries = attention_queries_of(call, p, sequence);
    attention_span keys = attention_keys_of(call, p, sequence);
    for (int64_t head = 0; head < p->heads; head++)
        for (int64_t i = queries.length; i < queries.rows; i++)
            spoil_row(&call->inputs[Q], attention_query_row(call, p, sequence, head, i));
    for (int64_t head = 0; head < p->kv_heads; head++)
        for (int64_t i = keys.length; i < keys.rows; i++) {
            spoil_row(&call->inputs[K], attention_key_row(call, p, sequence, head, i));
            spoil_row(&call->inputs[V], attention_key_row(call, p, sequence, head, i));
        }
}

/* By turns, a query's scores are mild, spread widely, and all far above or below zero. The bias
 * masks some keys, and two pages lie outside the cache. */
void roughen_attention(job *call)
{
    const lk_attention_problem p = attention_problem_of(call);
    tensor *q = &call->inputs[Q], *k = &call->inputs[K], *bias = &call->inputs[BIAS];
    for (int64_t i = 0, count = count_of(&k->shape); i < count; i += p.dim)
        set_element(k, i, 32);
    for (int64_t i = 0, count = count_of(&q->shape); i < count; i++) {
        int64_t kind = i / p.dim % 4;
        double offset = kind == 2 ? 100 : kind == 3 ? -100 : 0;
        set_element(q, i, i % p.dim == 0 ? offset : element_of(q, i) * (kind == 1 ? 60 : 3));
    }
    for (int64_t i = 0, count = bias->name ? count_of(&bias->shape) : 0; i < count; i++)
        set_element(bias, i, i % 7 == 3 ? -INFINITY : 4 * element_of(bias, i));
    for (int64_t s = 0; s < p.batch; s++)
        spoil_unused_rows(call, &p, s);
    if (p.pages >= 8) {
        set_element(&call->inputs[PAGE_TABLE], p.pages / 2, -1);
        set_element(&call->inputs[PAGE_TABLE], p.pages * 3 / 4, (double)p.pages);
    }
}

/* Each line runs once for each type. Between them, they take every path of an instance. */
#define IN_BOTH_TYPES(text, cache) text " --dtype f16" cache, text " --dtype bf16" cache
#define PREFILL_CASES(dim, smaller)                                                                \
    IN_BOTH_TYPES("--shape 1,2,1,35,150," smaller " --causal --softcap 20 --bias any --sinks any", \
                  ""),                                                                             \
        IN_BOTH_TYPES("--shape 1,1,1,66,80," dim " --page-table any --split-keys 2 --window 9",    \
                      ",e4m3"),                                                                    \
        IN_BOTH_TYPES("--shape 2,1,1,65,40," dim " --q-starts any --kv-lengths any "               \
                      "--page-table any --page-size 1 --k-scale 2",                                \
                      ",e4m3fnuz")
#define DECODING_CASES(dim, smaller)                                                          \
    IN_BOTH_TYPES("--shape 1,4,1,2,150," smaller " --softcap 20 --bias any --sinks any "      \
                  "--causal --split-keys 1",                                                  \
                  ""),                                                                        \
        IN_BOTH_TYPES("--shape 2,3,1,1,144," dim " --page-table any --kv-lengths any "        \
                      "--v-scale 0.5 --split-keys 3 --sinks any",                             \
                      ",e4m3"),                                                               \
        IN_BOTH_TYPES("--shape 2,1,1,3,40," dim " --q-starts any --kv-starts any --window 9", \
                      ",e4m3fnuz")

const char *const attention_cases[] = {
    "--shape 0,2,5,64",
    "--shape 1,1,1,5,0,64",
    "--shape 1,1,1,8",
    "--shape 1,1,1,1,2,8 --split-keys 2",
    "--shape 1,1,192,64",
    "--shape 1,1,133,128 --causal",
    "--shape 2,4,2,9,77,96 --dtype bf16",
    "--shape 1,2,1,150,70,64 --causal",
    "--shape 1,1,1,150,70,32 --causal-from-start --window 30 --dtype bf16",
    "--shape 1,1,1,20,70,256",
    "--shape 1,1,1,20,70,256 --causal-from-start --dtype bf16",
    "--shape 1,2,1,1,333,64 --causal --dtype bf16",
    "--shape 1,1,1,1,2700,8 --split-keys 43",
    "--shape 3,1,1,40,160,64 --kv-lengths any --page-table any --page-size 32",
    "--shape 3,1,1,70,90,64 --q-lengths any --kv-lengths any --causal --dtype bf16",
    "--shape 3,2,1,20,30,16,40 --q-starts any --kv-starts any --q-lengths any --split-keys 2",
    "--shape 1,2,1,70,90,64 --causal --scale -0.25",
    PREFILL_CASES("64", "40"),
    PREFILL_CASES("128", "72,128"),
    PREFILL_CASES("256", "192,128"),
    DECODING_CASES("64", "40"),
    DECODING_CASES("128", "128,72"),
    DECODING_CASES("256", "192,128"),
    NULL,
};
