#include "cli/operation.h"

#include <lanekit/index.h>
#include <lanekit/limits.h>

#include <inttypes.h>
#include <math.h>

static const option causal_option = {.name = "--causal"};
static const option q_lengths_option = {.name = "--q-lengths", .takes_value = true};
static const option kv_lengths_option = {.name = "--kv-lengths", .takes_value = true};
static const option scale_option = {.name = "--scale", .takes_value = true};

enum { Q, K, V, Q_LENGTHS, KV_LENGTHS, MAX_DIM = 128 };

static lk_attention_problem problem_of(const job *call)
{
    const int64_t *q = call->inputs[Q].shape.sizes, *k = call->inputs[K].shape.sizes;
    lk_attention_problem p = LK_ATTENTION_PROBLEM;
    p.type = call->inputs[Q].type;
    p.causal = value_of(call->options, &causal_option) != NULL;
    read_float(call->options, &scale_option, &p.scale);
    p.batch = q[0];
    p.heads = q[1];
    p.q_length = q[2];
    p.dim = q[3];
    p.kv_heads = k[1];
    p.kv_length = k[2];
    p.q = call->device_inputs[Q];
    p.k = call->device_inputs[K];
    p.v = call->device_inputs[V];
    p.q_lengths = call->device_inputs[Q_LENGTHS];
    p.kv_lengths = call->device_inputs[KV_LENGTHS];
    p.out = call->device_output;
    return p;
}

static outcome plan_lengths(tensor *lengths, const option *which, int64_t batch, int64_t most)
{
    if (!lengths->name)
        return DONE;
    STEP(require_shape(lengths, &(shape){1, {batch}}, which->name));
    for (int64_t i = 0; lengths->data && i < batch; i++) {
        double length = element_of(lengths, i);
        if (!(length >= 0 && length <= (double)most && length == floor(length)))
            return REFUSE("%s: length %g is not a whole number from 0 to %" PRId64, lengths->name,
                          length, most);
    }
    return convert_tensor(lengths, LK_I32);
}

static outcome plan(job *call)
{
    static const lk_type types[] = {LK_F16, LK_BF16, 0};
    tensor *in = call->inputs;
    float scale = 1;
    STEP(read_float(call->options, &scale_option, &scale));
    if (scale == 0)
        return REFUSE("--scale takes any number but zero; the default is 1 / sqrt(head size)");
    for (int i = Q; i <= V; i++) {
        STEP(require_rank(call, &in[i], 4, 4));
        STEP(require_type(call, &in[i], types));
        STEP(require_same_type(&in[Q], &in[i]));
    }
    lk_attention_problem p = problem_of(call);
    if (p.dim != 64 && p.dim != 128)
        return REFUSE("%s: has shape %s, and attention needs a last size of 64 or 128", in[Q].name,
                      text_of(&in[Q].shape).text);
    if (p.heads != 0 && (p.kv_heads == 0 || p.heads % p.kv_heads != 0))
        return REFUSE("%s has %" PRId64 " heads, which is no multiple of the %" PRId64 " of %s",
                      in[Q].name, p.heads, p.kv_heads, in[K].name);
    shape keys = {4, {p.batch, p.kv_heads, p.kv_length, p.dim}};
    STEP(require_shape(&in[K], &keys, "K"));
    STEP(require_shape(&in[V], &keys, "V"));
    call->output.type = p.type;
    call->output.shape = in[Q].shape;
    double seen = (double)p.kv_length, rows = (double)p.q_length;
    double pairs = !p.causal ? rows * seen : fmin(rows, seen) * (seen - (fmin(rows, seen) - 1) / 2);
    call->flops = 4 * (double)p.batch * (double)p.heads * pairs * (double)p.dim;
    STEP(plan_lengths(&in[Q_LENGTHS], &q_lengths_option, p.batch, p.q_length));
    return plan_lengths(&in[KV_LENGTHS], &kv_lengths_option, p.batch, p.kv_length);
}

static lk_status launch(const job *call, lk_stream *stream)
{
    lk_attention_problem problem = problem_of(call);
    return lk_attention(stream, &problem);
}

static double score_of(const lk_attention_problem *p, const double *query, const double *key,
                       double *magnitude)
{
    double sum = 0, size = 0, scale = p->scale != 0 ? p->scale : 1 / sqrt((double)p->dim);
    for (int d = 0; d < p->dim; d++) {
        sum += query[d] * key[d];
        size += fabs(query[d] * key[d]);
    }
    *magnitude = fmax(*magnitude, size * fabs(scale));
    return sum * scale;
}

static void attend(const lk_attention_problem *p, const double *query, const double *keys,
                   const double *values, int64_t seen, expectation expected)
{
    int dim = (int)p->dim;
    double largest = -INFINITY, magnitude = 0, total = 0, sums[MAX_DIM] = {0}, sizes[MAX_DIM] = {0};
    for (int64_t j = 0; j < seen; j++)
        largest = fmax(largest, score_of(p, query, keys + j * dim, &magnitude));
    for (int64_t j = 0; j < seen; j++) {
        double weight = exp(score_of(p, query, keys + j * dim, &magnitude) - largest);
        total += weight;
        for (int d = 0; d < dim; d++) {
            sums[d] += weight * values[j * dim + d];
            sizes[d] += weight * fabs(values[j * dim + d]);
        }
    }
    /* A weight is rounded to the inputs' type, and errs by as much as its score does. */
    double share = ldexp(0.5, -lki_format_of(p->type).mantissa) + 0x1p-20 * (4 + magnitude);
    for (int d = 0; d < dim; d++) {
        expected.values[d] = seen > 0 ? sums[d] / total : 0;
        expected.slack[d] = seen > 0 ? share * sizes[d] / total + 0x1p-26 : 0;
    }
}

static int64_t length_of(const double *lengths, int64_t sequence, int64_t most)
{
    return lengths ? lk_clamp_count((int64_t)lengths[sequence], (int)most) : most;
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    lk_attention_problem p = problem_of(call);
    for (int64_t row = 0, step = sampling_step(call); row < p.batch * p.heads * p.q_length; row++) {
        expectation own = {expected.values + row * p.dim, expected.slack + row * p.dim};
        for (int d = 0; d < p.dim; d++)
            own.slack[d] = NOT_WORKED_OUT;
        if (row % step)
            continue;
        int64_t i = row % p.q_length, head = row / p.q_length, sequence = head / p.heads;
        int64_t queries = length_of(inputs[Q_LENGTHS], sequence, p.q_length);
        int64_t keys = length_of(inputs[KV_LENGTHS], sequence, p.kv_length);
        int64_t first = head / (p.heads / p.kv_heads) * p.kv_length * p.dim;
        attend(&p, inputs[Q] + row * p.dim, inputs[K] + first, inputs[V] + first,
               i >= queries ? 0
               : p.causal   ? keys - (queries - 1 - i)
                            : keys,
               own);
    }
}

/* What lies past a sequence's length is NaN, and the first sequence of several is empty. */
static void roughen_lengths(tensor *lengths, tensor *rows, int count)
{
    for (int64_t b = 0; lengths->name && b < rows->shape.sizes[0]; b++)
        set_element(lengths, b,
                    b ? fmod(fabs(element_of(lengths, b)) * 7, (double)rows->shape.sizes[2]) : 0);
    for (tensor *each = rows; lengths->name && each < rows + count; each++) {
        const int64_t *sizes = each->shape.sizes;
        for (int64_t i = 0, all = count_of(&each->shape); i < all; i++)
            if ((double)(i / sizes[3] % sizes[2]) >= element_of(lengths, i / (all / sizes[0])))
                set_element(each, i, NAN);
    }
}

/* By turns, a query's scores are mild, spread widely, and all far above or below zero. */
static void roughen(job *call)
{
    tensor *q = &call->inputs[Q], *k = &call->inputs[K];
    int64_t dim = q->shape.sizes[3];
    for (int64_t i = 0, count = count_of(&k->shape); i < count; i += dim)
        set_element(k, i, 32);
    for (int64_t i = 0, count = count_of(&q->shape); i < count; i++) {
        int64_t kind = i / dim % 4;
        double offset = kind == 2 ? 100 : kind == 3 ? -100 : 0;
        set_element(q, i, i % dim == 0 ? offset : element_of(q, i) * (kind == 1 ? 60 : 3));
    }
    roughen_lengths(&call->inputs[Q_LENGTHS], q, 1);
    roughen_lengths(&call->inputs[KV_LENGTHS], k, 2);
}

static outcome shape_inputs(job *call, const shape *given)
{
    const int64_t *s = given->sizes;
    if (given->rank != 4 && given->rank != 6)
        return REFUSE("attention takes --shape BATCH,HEADS,LENGTH,DIM or "
                      "BATCH,HEADS,KV_HEADS,Q_LENGTH,KV_LENGTH,DIM");
    if (given->rank == 6) {
        call->inputs[Q].shape = (shape){4, {s[0], s[1], s[3], s[5]}};
        call->inputs[K].shape = call->inputs[V].shape = (shape){4, {s[0], s[2], s[4], s[5]}};
    }
    for (int i = Q_LENGTHS; i <= KV_LENGTHS; i++)
        call->inputs[i] = (tensor){call->inputs[i].name, LK_I32, {1, {s[0]}}, NULL};
    return DONE;
}

static const char *const cases[] = {
    "--shape 0,2,5,64",
    "--shape 1,1,1,5,0,64",
    "--shape 1,1,1,64",
    "--shape 1,1,192,64",
    "--shape 1,1,133,128 --causal",
    "--shape 2,4,2,9,77,128",
    "--shape 1,2,1,150,70,64 --causal",
    "--shape 1,2,1,1,333,64 --causal --dtype bf16",
    "--shape 1,1,1,37,140,128 --causal --dtype bf16",
    "--shape 3,1,1,40,150,64 --kv-lengths any",
    "--shape 3,1,1,70,90,64 --q-lengths any --kv-lengths any --causal --dtype bf16",
    "--shape 1,2,1,70,90,64 --causal --scale -0.25",
    NULL,
};

static const operation attention_operation = {
    .name = "attention",
    .usage = "Q.npy K.npy V.npy [--causal] [--scale X] [--q-lengths L.npy] [--kv-lengths L.npy]"
             "\tbatch x heads x length x dim, with dim 64 or 128; f16 or bf16; --shape is that,\n"
             "      or BATCH,HEADS,KV_HEADS,Q_LENGTH,KV_LENGTH,DIM",
    .input_count = 3,
    .optional_inputs = {&q_lengths_option, &kv_lengths_option},
    .options = OPTIONS(&causal_option, &q_lengths_option, &kv_lengths_option, &scale_option),
    .default_type = LK_F16,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .shape_inputs = shape_inputs,
    .roughen = roughen,
    .cases = cases,
};

const operation *const attention_operations[] = {&attention_operation, NULL};
