/* Attention's options, and the checks of its input files. */
#include "ops/attention/command.h"

#include <inttypes.h>
#include <math.h>

static const option causal_option = {.name = "--causal"};
static const option from_start_option = {.name = "--causal-from-start"};
static const option q_lengths_option = {.name = "--q-lengths", .takes_value = true};
static const option kv_lengths_option = {.name = "--kv-lengths", .takes_value = true};
static const option scale_option = {.name = "--scale", .takes_value = true};
static const option window_option = {.name = "--window", .takes_value = true};
static const option softcap_option = {.name = "--softcap", .takes_value = true};
static const option sinks_option = {.name = "--sinks", .takes_value = true};
static const option bias_option = {.name = "--bias", .takes_value = true};
static const option q_starts_option = {.name = "--q-starts", .takes_value = true};
static const option kv_starts_option = {.name = "--kv-starts", .takes_value = true};
static const option page_table_option = {.name = "--page-table", .takes_value = true};
static const option k_scale_option = {.name = "--k-scale", .takes_value = true};
static const option v_scale_option = {.name = "--v-scale", .takes_value = true};
static const option split_keys_option = {.name = "--split-keys", .takes_value = true};
const option attention_page_size_option = {.name = "--page-size", .takes_value = true};

static int64_t number_of(const job *call, const option *which)
{
    shape number = {0};
    read_numbers(call->options, which, &number);
    return number.sizes[0];
}

static int64_t longest_of(const tensor *starts)
{
    double longest = 0;
    for (int64_t i = 1; i < starts->shape.sizes[0]; i++)
        longest = fmax(longest, element_of(starts, i) - element_of(starts, i - 1));
    return (int64_t)longest;
}

/* A bias with fewer than four axes has a size of 1 in those that it lacks. */
static int64_t bias_size(const tensor *bias, int axis_from_end)
{
    return axis_from_end <= bias->shape.rank ? size_from_end(&bias->shape, axis_from_end) : 1;
}

static void take_sizes(const tensor *in, lk_attention_problem *p)
{
    const int64_t *q = in[Q].shape.sizes, *k = in[K].shape.sizes;
    p->batch = in[Q_STARTS].name ? in[Q_STARTS].shape.sizes[0] - 1 : q[0];
    p->heads = q[1];
    p->kv_heads = k[1];
    p->q_length = in[Q_STARTS].name ? longest_of(&in[Q_STARTS]) : q[2];
    p->kv_length = in[KV_STARTS].name ? longest_of(&in[KV_STARTS]) : k[2];
    p->q_tokens = in[Q_STARTS].name ? q[0] : 0;
    p->kv_tokens = in[KV_STARTS].name ? k[0] : 0;
    p->dim = size_from_end(&in[Q].shape, 1);
    p->v_dim = size_from_end(&in[V].shape, 1);
    if (in[PAGE_TABLE].name) {
        p->pages = k[0];
        p->page_size = k[2];
        if (__builtin_mul_overflow(in[PAGE_TABLE].shape.sizes[1], k[2], &p->kv_length))
            p->kv_length = INT64_MAX;
    }
    p->bias_shares_batch = bias_size(&in[BIAS], 4) == 1;
    p->bias_shares_heads = bias_size(&in[BIAS], 3) == 1;
    p->bias_shares_queries = bias_size(&in[BIAS], 2) == 1;
}

lk_attention_problem attention_problem_of(const job *call)
{
    void *const *at = call->device_inputs;
    lk_attention_problem p = LK_ATTENTION_PROBLEM;
    take_sizes(call->inputs, &p);
    p.type = call->inputs[Q].type;
    p.kv_type = call->inputs[K].type;
    p.window = number_of(call, &window_option);
    p.causal_from_start = value_of(call->options, &from_start_option) != NULL;
    p.causal = value_of(call->options, &causal_option) || p.causal_from_start || p.window;
    p.split_keys = number_of(call, &split_keys_option);
    p.k_scale = p.v_scale = 1;
    read_float(call->options, &scale_option, &p.scale);
    read_float(call->options, &softcap_option, &p.softcap);
    read_float(call->options, &k_scale_option, &p.k_scale);
    read_float(call->options, &v_scale_option, &p.v_scale);
    p.q = at[Q];
    p.k = at[K];
    p.v = at[V];
    p.q_lengths = at[Q_LENGTHS];
    p.kv_lengths = at[KV_LENGTHS];
    p.sinks = at[SINKS];
    p.bias = at[BIAS];
    p.q_starts = at[Q_STARTS];
    p.kv_starts = at[KV_STARTS];
    p.page_table = at[PAGE_TABLE];
    p.out = call->device_output;
    p.workspace = call->workspace;
    p.workspace_bytes = call->workspace_bytes;
    return p;
}

/* In the library, a zero asks for the default. */
static outcome check_options(const options *given)
{
    for (const option *const *each =
             OPTIONS(&scale_option, &softcap_option, &k_scale_option, &v_scale_option);
         *each; each++) {
        float factor = 1;
        STEP(read_float(given, *each, &factor));
        if (factor == 0)
            return REFUSE("%s takes any number but zero; %s", (*each)->name,
                          *each == &scale_option ? "the default is 1 / sqrt(head size)"
                                                 : "leave it out for none");
    }
    for (const option *const *each = OPTIONS(&window_option, &split_keys_option); *each; each++) {
        shape number = {1, {1}};
        STEP(read_numbers(given, *each, &number));
        if (number.rank != 1 || number.sizes[0] < 1)
            return REFUSE("%s takes one number, of at least 1", (*each)->name);
    }
    return DONE;
}

static outcome retype(tensor *input, lk_type type)
{
    if (input->data)
        return convert_tensor(input, type);
    input->type = type;
    return DONE;
}

static outcome plan_whole_numbers(tensor *list, const char *what, int64_t least, int64_t most)
{
    for (int64_t i = 0, count = list->data ? count_of(&list->shape) : 0; i < count; i++) {
        double number = element_of(list, i);
        if (!(number >= (double)least && number <= (double)most && number == floor(number)))
            return REFUSE("%s: %s %g is not a whole number from %" PRId64 " to %" PRId64,
                          list->name, what, number, least, most);
    }
    return retype(list, LK_I32);
}

static outcome plan_lengths(tensor *lengths, const option *which, int64_t batch, int64_t most)
{
    if (!lengths->name)
        return DONE;
    STEP(require_shape(lengths, &(shape){1, {batch}}, which->name));
    return plan_whole_numbers(lengths, "length", 0, most);
}

static outcome plan_starts(const job *call, tensor *starts, const tensor *rows)
{
    STEP(require_rank(call, rows, starts->name ? 3 : 4, starts->name ? 3 : 4));
    if (!starts->name)
        return DONE;
    STEP(require_rank(call, starts, 1, 1));
    int64_t count = starts->shape.sizes[0], tokens = rows->shape.sizes[0];
    STEP(plan_whole_numbers(starts, "start", 0, tokens));
    bool rises = count > 0 && element_of(starts, 0) == 0;
    for (int64_t i = 1; i < count; i++)
        rises = rises && element_of(starts, i) >= element_of(starts, i - 1);
    if (!rises || element_of(starts, count - 1) != (double)tokens)
        return REFUSE("%s: the starts must rise from 0 to the %" PRId64 " tokens of %s",
                      starts->name, tokens, rows->name);
    return DONE;
}

static outcome plan_types_and_ranks(job *call)
{
    static const lk_type types[] = {LK_F16, LK_BF16, 0};
    tensor *in = call->inputs;
    if (in[KV_STARTS].name && in[PAGE_TABLE].name)
        return REFUSE("the keys are either packed, with --kv-starts, or paged, with --page-table");
    STEP(plan_starts(call, &in[Q_STARTS], &in[Q]));
    STEP(plan_starts(call, &in[KV_STARTS], &in[K]));
    STEP(require_rank(call, &in[V], in[K].shape.rank, in[K].shape.rank));
    if (in[PAGE_TABLE].name)
        STEP(require_rank(call, &in[PAGE_TABLE], 2, 2));
    STEP(require_type(call, &in[Q], types));
    if (in[K].type != LK_E4M3 && in[K].type != LK_E4M3FNUZ)
        STEP(require_same_type(&in[Q], &in[K]));
    return require_same_type(&in[K], &in[V]);
}

static outcome check_head_size(const tensor *heads)
{
    int64_t dim = size_from_end(&heads->shape, 1);
    if (dim == 0 || dim > 256 || dim % 8 != 0)
        return REFUSE("%s: has shape %s, and attention needs a last size that is a multiple of 8, "
                      "up to 256",
                      heads->name, text_of(&heads->shape).text);
    return DONE;
}

static outcome plan_keys(job *call, const lk_attention_problem *p)
{
    tensor *in = call->inputs, *table = &in[PAGE_TABLE];
    shape keys = in[K].shape;
    if (table->name) {
        STEP(require_shape(table, &(shape){2, {p->batch, table->shape.sizes[1]}}, "--page-table"));
        STEP(plan_whole_numbers(table, "page", INT32_MIN, INT32_MAX));
        if (p->page_size == 0)
            return REFUSE("%s: has pages of no keys", in[K].name);
    } else if (in[KV_STARTS].name) {
        STEP(require_shape(&in[KV_STARTS], &(shape){1, {p->batch + 1}}, "--kv-starts"));
    } else {
        keys.sizes[0] = p->batch;
    }
    if (value_of(call->options, &attention_page_size_option) &&
        (!table->name || number_of(call, &attention_page_size_option) != p->page_size))
        return REFUSE("--page-size needs --page-table, and is the third size of K");
    keys.sizes[keys.rank - 1] = p->dim;
    STEP(require_shape(&in[K], &keys, "K"));
    keys.sizes[keys.rank - 1] = p->v_dim;
    return require_shape(&in[V], &keys, "V");
}

static outcome plan_bias(job *call, const lk_attention_problem *p)
{
    tensor *bias = &call->inputs[BIAS];
    if (!bias->name)
        return DONE;
    STEP(require_rank(call, bias, 1, 4));
    const shape whole = {4, {p->batch, p->heads, p->q_length, p->kv_length}};
    for (int axis = 1; axis <= 4; axis++)
        if (bias_size(bias, axis) != size_from_end(&whole, axis) &&
            (axis == 1 || bias_size(bias, axis) != 1))
            return REFUSE("%s: has shape %s, and --bias needs %s, or 1 for any size but the last",
                          bias->name, text_of(&bias->shape).text, text_of(&whole).text);
    if (bias->type == LK_U16 && p->type == LK_BF16)
        bias->type = LK_BF16;
    return retype(bias, p->type);
}

/* The sum of 1, 2 and so on to `end`, with each term cut off at `keys`. */
static double keys_up_to(double end, double keys)
{
    double rising = fmax(fmin(end, keys), 0);
    return rising * (rising + 1) / 2 + fmax(end - keys, 0) * keys;
}

static double pairs_of(const lk_attention_problem *p, int64_t q_length, int64_t kv_length)
{
    double queries = (double)q_length, keys = (double)kv_length;
    if (!p->causal)
        return queries * keys;
    double last = p->causal_from_start ? queries : keys, hidden = last - (double)p->window;
    return keys_up_to(last, keys) - keys_up_to(last - queries, keys) -
           (p->window ? keys_up_to(hidden, keys) - keys_up_to(hidden - queries, keys) : 0);
}

static double flops_of(const job *call, const lk_attention_problem *p)
{
    bool is_packed = call->inputs[Q_STARTS].name || call->inputs[KV_STARTS].name;
    double pairs = is_packed ? 0 : (double)p->batch * pairs_of(p, p->q_length, p->kv_length);
    for (int64_t s = 0; is_packed && s < p->batch; s++)
        pairs +=
            pairs_of(p, attention_queries_of(call, p, s).rows, attention_keys_of(call, p, s).rows);
    return 2 * (double)p->heads * pairs * (double)(p->dim + p->v_dim);
}

static outcome plan(job *call)
{
    tensor *in = call->inputs;
    STEP(check_options(call->options));
    STEP(plan_types_and_ranks(call));
    STEP(check_head_size(&in[Q]));
    STEP(check_head_size(&in[V]));
    lk_attention_problem p = attention_problem_of(call);
    if (p.heads != 0 && (p.kv_heads == 0 || p.heads % p.kv_heads != 0))
        return REFUSE("%s has %" PRId64 " heads, which is no multiple of the %" PRId64 " of %s",
                      in[Q].name, p.heads, p.kv_heads, in[K].name);
    STEP(plan_keys(call, &p));
    STEP(plan_bias(call, &p));
    if (in[SINKS].name) {
        STEP(require_shape(&in[SINKS], &(shape){1, {p.heads}}, "--sinks"));
        STEP(retype(&in[SINKS], LK_F32));
    }
    STEP(plan_lengths(&in[Q_LENGTHS], &q_lengths_option, p.batch, p.q_length));
    STEP(plan_lengths(&in[KV_LENGTHS], &kv_lengths_option, p.batch, p.kv_length));
    call->output.type = p.type;
    call->output.shape = in[Q].shape;
    call->output.shape.sizes[in[Q].shape.rank - 1] = p.v_dim;
    call->flops = flops_of(call, &p);
    return DONE;
}

static lk_status launch(const job *call, lk_stream *stream)
{
    lk_attention_problem problem = attention_problem_of(call);
    return lk_attention(stream, &problem);
}

static lk_status measure_workspace(const job *call, size_t *bytes)
{
    lk_attention_problem problem = attention_problem_of(call);
    lk_status status = lk_attention_choose(call->device, &problem);
    *bytes = problem.workspace_bytes;
    return status;
}

static const operation attention_operation = {
    .name = "attention",
    .usage = "Q.npy K.npy V.npy [--causal] [--causal-from-start] [--window N] [--scale X]\n"
             "      [--softcap X] [--sinks S.npy] [--bias B.npy] [--q-lengths L.npy] [--kv-lengths "
             "L.npy]\n"
             "      [--q-starts S.npy] [--kv-starts S.npy] [--page-table T.npy] [--page-size N]\n"
             "      [--k-scale X] [--v-scale X] [--split-keys N]"
             "\tbatch x heads x length x dim, with dim a multiple of 8 up to 256; f16 or bf16, or\n"
             "      with an fp8 cache as in --dtype bf16,e4m3; --shape is that,\n"
             "      or BATCH,HEADS,KV_HEADS,Q_LENGTH,KV_LENGTH,DIM[,V_DIM]",
    .input_count = 3,
    .optional_inputs = {&q_lengths_option, &kv_lengths_option, &sinks_option, &bias_option,
                        &q_starts_option, &kv_starts_option, &page_table_option},
    .options =
        OPTIONS(&causal_option, &q_lengths_option, &kv_lengths_option, &scale_option,
                &from_start_option, &window_option, &softcap_option, &sinks_option, &bias_option,
                &q_starts_option, &kv_starts_option, &page_table_option,
                &attention_page_size_option, &k_scale_option, &v_scale_option, &split_keys_option),
    .default_type = LK_F16,
    .takes_two_types = true,
    .plan = plan,
    .launch = launch,
    .reference = attention_reference,
    .shape_inputs = shape_attention_inputs,
    .make_indices = make_attention_indices,
    .roughen = roughen_attention,
    .measure_workspace = measure_workspace,
    .cases = attention_cases,
};

const operation *const attention_operations[] = {&attention_operation, NULL};
