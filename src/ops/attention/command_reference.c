/* Attention in double precision, one query at a time. */
#include "ops/attention/command.h"

#include <lanekit/limits.h>
#include <lanekit/math.h>

#include <math.h>

enum { MAX_DIM = 256 };

static attention_span span_of(const tensor *starts, const tensor *lengths, int64_t longest,
                              int64_t sequence)
{
    attention_span span = {0, longest, 0};
    if (starts->name) {
        span.start = (int64_t)element_of(starts, sequence);
        span.rows = (int64_t)element_of(starts, sequence + 1) - span.start;
    }
    span.length =
        lengths->data ? lk_min((int64_t)element_of(lengths, sequence), span.rows) : span.rows;
    return span;
}

attention_span attention_queries_of(const job *call, const lk_attention_problem *p,
                                    int64_t sequence)
{
    return span_of(&call->inputs[Q_STARTS], &call->inputs[Q_LENGTHS], p->q_length, sequence);
}

attention_span attention_keys_of(const job *call, const lk_attention_problem *p, int64_t sequence)
{
    return span_of(&call->inputs[KV_STARTS], &call->inputs[KV_LENGTHS], p->kv_length, sequence);
}

int64_t attention_query_row(const job *call, const lk_attention_problem *p, int64_t sequence,
                            int64_t head, int64_t query)
{
    if (call->inputs[Q_STARTS].name)
        return (attention_queries_of(call, p, sequence).start + query) * p->heads + head;
    return (sequence * p->heads + head) * p->q_length + query;
}

int64_t attention_key_row(const job *call, const lk_attention_problem *p, int64_t sequence,
                          int64_t kv_head, int64_t key)
{
    const tensor *table = &call->inputs[PAGE_TABLE];
    if (call->inputs[KV_STARTS].name)
        return (attention_keys_of(call, p, sequence).start + key) * p->kv_heads + kv_head;
    if (!table->name)
        return (sequence * p->kv_heads + kv_head) * p->kv_length + key;
    int64_t page =
        (int64_t)element_of(table, sequence * table->shape.sizes[1] + key / p->page_size);
    if (page < 0 || page >= p->pages)
        return -1;
    return (page * p->kv_heads + kv_head) * p->page_size + key % p->page_size;
}

typedef struct query {
    const job *call;
    const lk_attention_problem *p;
    const double *const *inputs;
    int64_t sequence, head, number;
    int64_t first_key, end_key;
} query;

static const double *row_of_key(const query *own, int input, int64_t dim, int64_t key)
{
    static const double zeros[MAX_DIM];
    int64_t row = attention_key_row(own->call, own->p, own->sequence,
                                    own->head / (own->p->heads / own->p->kv_heads), key);
    return row < 0 ? zeros : own->inputs[input] + row * dim;
}

static double bias_of(const query *own, int64_t key)
{
    const lk_attention_problem *p = own->p;
    int64_t row = p->bias_shares_batch ? 0 : own->sequence;
    row = p->bias_shares_heads ? row : row * p->heads + own->head;
    row = p->bias_shares_queries ? row : row * p->q_length + own->number;
    return own->inputs[BIAS] ? own->inputs[BIAS][row * p->kv_length + key] : 0;
}

/* Raises *magnitude to the size of the terms that the score is made of. */
static double score_of(const query *own, const double *elements, int64_t key, double *magnitude)
{
    const lk_attention_problem *p = own->p;
    const double *other = row_of_key(own, K, p->dim, key);
    double sum = 0, size = 0, bias = bias_of(own, key);
    double scale = (p->scale != 0 ? p->scale : 1 / sqrt((double)p->dim)) * p->k_scale;
    for (int d = 0; d < p->dim; d++) {
        sum += elements[d] * other[d];
        size += fabs(elements[d] * other[d]);
    }
    *magnitude = fmax(*magnitude, size * fabs(scale) + (isfinite(bias) ? fabs(bias) : 0));
    return (p->softcap != 0 ? p->softcap * tanh(sum * scale / p->softcap) : sum * scale) + bias;
}

static void attend(const query *own, const double *elements, expectation expected)
{
    const lk_attention_problem *p = own->p;
    const double sink = own->inputs[SINKS] ? own->inputs[SINKS][own->head] : -INFINITY;
    double largest = -INFINITY, magnitude = 0, sums[MAX_DIM] = {0}, sizes[MAX_DIM] = {0};
    for (int64_t key = own->first_key; key < own->end_key; key++)
        largest = fmax(largest, score_of(own, elements, key, &magnitude));
    const bool sees = largest > -INFINITY;
    largest = fmax(largest, sink);
    double total = exp(sink - largest);
    for (int64_t key = own->first_key; key < own->end_key; key++) {
        const double *value = row_of_key(own, V, p->v_dim, key);
        double weight = exp(score_of(own, elements, key, &magnitude) - largest);
        total += weight;
        for (int d = 0; d < p->v_dim; d++) {
            sums[d] += weight * value[d] * p->v_scale;
            sizes[d] += weight * fabs(value[d] * p->v_scale);
        }
    }
    /* A weight is rounded to the inputs' type, and errs by as much as its score does. */
    double share = ldexp(0.5, -lki_format_of(p->type).mantissa) + 0x1p-20 * (4 + magnitude);
    for (int d = 0; d < p->v_dim; d++) {
        expected.values[d] = sees ? sums[d] / total : 0;
        expected.slack[d] = sees ? share * sizes[d] / total + 0x1p-26 * fabsf(p->v_scale) : 0;
    }
}

static void find_keys_seen(query *own, int64_t queries, int64_t keys)
{
    const lk_attention_problem *p = own->p;
    int64_t its_key = own->number + (p->causal_from_start ? 0 : keys - queries);
    own->first_key = p->window && its_key >= p->window ? its_key - p->window + 1 : 0;
    own->end_key = own->number >= queries ? 0 : p->causal ? lk_min(its_key + 1, keys) : keys;
}

void attention_reference(const job *call, const double *const *inputs, expectation expected)
{
    const lk_attention_problem p = attention_problem_of(call);
    const int64_t step = sampling_step(call), count = count_of(&call->output.shape);
    for (int64_t i = 0; i < count; i++)
        expected.slack[i] = NOT_WORKED_OUT;
    for (int64_t s = 0; count && s < p.batch; s++) {
        attention_span queries = attention_queries_of(call, &p, s);
        for (int64_t i = 0; i < p.heads * queries.rows; i++) {
            query own = {call, &p, inputs, s, i / queries.rows, i % queries.rows, 0, 0};
            int64_t row = attention_query_row(call, &p, s, own.head, own.number);
            if (row % step)
                continue;
            find_keys_seen(&own, queries.length, attention_keys_of(call, &p, s).length);
            attend(&own, inputs[Q] + row * p.dim,
                   (expectation){expected.values + row * p.v_dim, expected.slack + row * p.v_dim});
        }
    }
}
