/* rope. Its caches start as zeros, and V's heads are as large as K's. */
#include "ops/common/command_layers.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static const option cosines_option = {.name = "--cosines", .takes_value = true};
static const option sines_option = {.name = "--sines", .takes_value = true};
static const option positions_option = {.name = "--positions", .takes_value = true};
static const option slots_option = {.name = "--slots", .takes_value = true};
static const option kv_heads_option = {.name = "--kv-heads", .takes_value = true};
static const option pages_option = {.name = "--pages", .takes_value = true};
static const option page_size_option = {.name = "--page-size", .takes_value = true};
static const option cache_dtype_option = {.name = "--cache-dtype", .takes_value = true};
static const option k_scale_option = {.name = "--k-scale", .takes_value = true};
static const option v_scale_option = {.name = "--v-scale", .takes_value = true};

enum { QKV, COSINES, SINES, POSITIONS, SLOTS };
enum { Q, K, V };
enum { USUAL_PAGE_SIZE = 16 };

static outcome describe_cache(const options *given, lk_rope_problem *p)
{
    p->page_size = USUAL_PAGE_SIZE;
    STEP(read_count(given, &page_size_option, &p->page_size));
    if (p->page_size == 0)
        return REFUSE("--page-size must be at least 1");
    p->pages = (p->tokens + p->page_size - 1) / p->page_size;
    STEP(read_count(given, &pages_option, &p->pages));
    p->cache_type = p->type;
    STEP(read_type(given, &cache_dtype_option, &p->cache_type));
    p->k_scale = p->v_scale = 1;
    STEP(read_float(given, &k_scale_option, &p->k_scale));
    STEP(read_float(given, &v_scale_option, &p->v_scale));
    return p->k_scale > 0 && p->v_scale > 0 ? DONE
                                            : REFUSE("--k-scale and --v-scale must be above zero");
}

static outcome describe(const job *call, lk_rope_problem *p)
{
    const tensor *in = call->inputs;
    *p = (lk_rope_problem)LK_ROPE_PROBLEM;
    STEP(read_count(call->options, &kv_heads_option, &p->kv_heads));
    p->type = in[QKV].type;
    p->tokens = in[QKV].shape.sizes[0];
    p->heads = in[QKV].shape.sizes[1] - 2 * p->kv_heads;
    p->dim = in[QKV].shape.sizes[2];
    p->table_rows = in[COSINES].shape.sizes[0];
    p->rotary_dim = 2 * in[COSINES].shape.sizes[1];
    p->interleaved = value_of(call->options, &interleaved_option);
    p->qkv = call->device_inputs[QKV];
    p->cosines = call->device_inputs[COSINES];
    p->sines = call->device_inputs[SINES];
    p->positions = call->device_inputs[POSITIONS];
    p->slots = call->device_inputs[SLOTS];
    return describe_cache(call->options, p);
}

static lk_rope_problem problem_of(const job *call)
{
    lk_rope_problem p;
    describe(call, &p);
    return p;
}

static results results_of(const lk_rope_problem *p)
{
    tensor cache = {.type = p->cache_type,
                    .shape = {4, {p->pages, p->kv_heads, p->page_size, p->dim}}};
    return (results){
        {"q", "k", "v"},
        {{.type = p->type, .shape = {3, {p->tokens, p->heads, p->dim}}}, cache, cache}};
}

static outcome plan_tables(job *call)
{
    tensor *cosines = &call->inputs[COSINES], *sines = &call->inputs[SINES];
    if (!cosines->name || !sines->name)
        return REFUSE("rope needs --cosines C.npy and --sines S.npy, with a row for each position "
                      "and a column for each pair");
    STEP(require_rank(call, cosines, 2, 2));
    STEP(require_shape(sines, &cosines->shape, sines_option.name));
    if (cosines->shape.sizes[1] == 0)
        return REFUSE("%s: has no pairs to rotate", cosines->name);
    STEP(convert_tensor(cosines, LK_F32));
    return convert_tensor(sines, LK_F32);
}

static outcome plan_list(tensor *list, const option *which, int64_t tokens)
{
    if (list->name)
        STEP(require_shape(list, &(shape){1, {tokens}}, which->name));
    return plan_indices(list, LK_I32);
}

static outcome plan(job *call)
{
    tensor *in = call->inputs;
    lk_rope_problem p;
    STEP(require_rank(call, &in[QKV], 3, 3));
    STEP(require_floats(call, &in[QKV], 3));
    STEP(plan_tables(call));
    STEP(describe(call, &p));
    if (p.heads < 0)
        return REFUSE("%s: has %" PRId64 " heads, which is too few for %" PRId64
                      " of K and as many of V",
                      in[QKV].name, in[QKV].shape.sizes[1], p.kv_heads);
    STEP(plan_list(&in[POSITIONS], &positions_option, p.tokens));
    STEP(plan_list(&in[SLOTS], &slots_option, p.tokens));
    call->flops = 3 * (double)p.tokens * (double)(p.heads + p.kv_heads) * (double)p.rotary_dim;
    results all = results_of(&p);
    if (chosen_result(call, &all) > Q && p.kv_heads == 0)
        return REFUSE("--result k and --result v need --kv-heads");
    return plan_result(call, &all);
}

static lk_status measure_workspace(const job *call, size_t *bytes)
{
    lk_rope_problem p = problem_of(call);
    results all = results_of(&p);
    *bytes = spare_result_bytes(call, &all);
    return LK_OK;
}

static lk_status launch(const job *call, lk_stream *stream)
{
    lk_rope_problem p = problem_of(call);
    results all = results_of(&p);
    p.q = address_of_result(call, &all, Q);
    p.k_cache = address_of_result(call, &all, K);
    p.v_cache = address_of_result(call, &all, V);
    lk_status status = chosen_result(call, &all) != Q && call->device_output
                           ? lk_memset(stream, call->device_output, 0, bytes_of(&call->output))
                           : LK_OK;
    return status == LK_OK ? lk_rope(stream, &p) : status;
}

/* Returns value i of a head, rotated by that position's angles. */
static double rotated(const lk_rope_problem *p, const double *const *inputs, const double *head,
                      double position, int64_t i, double *slack)
{
    int64_t pairs = p->rotary_dim / 2;
    if (i >= p->rotary_dim)
        return head[i];
    if (position < 0 || position >= (double)p->table_rows)
        return 0;
    int64_t pair = p->interleaved ? i / 2 : i % pairs, apart = p->interleaved ? 1 : pairs;
    bool is_first = p->interleaved ? i % 2 == 0 : i < pairs;
    int64_t angle = (int64_t)position * pairs + pair;
    double own = head[i] * inputs[COSINES][angle];
    double other = (is_first ? -head[i + apart] : head[i - apart]) * inputs[SINES][angle];
    *slack = 0x1p-23 * (fabs(own) + fabs(other));
    return own + other;
}

static void expect_in_cache(lk_type type, double scale, double *value, double *slack)
{
    double limit = type == LK_F16        ? 65504
                   : type == LK_E4M3     ? 448
                   : type == LK_E4M3FNUZ ? 240
                   : type == LK_BF16     ? 0x1.FEp127
                                         : FLT_MAX;
    *value = fmax(-limit, fmin(*value / scale, limit));
    *slack = *slack / scale + 0x1p-22 * fabs(*value);
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    lk_rope_problem p = problem_of(call);
    results all = results_of(&p);
    int wanted = chosen_result(call, &all);
    int64_t heads = wanted == Q ? p.heads : p.kv_heads, all_heads = p.heads + 2 * p.kv_heads;
    int64_t first_head = wanted == Q ? 0 : wanted == K ? p.heads : p.heads + p.kv_heads;
    for (int64_t row = 0; row < p.tokens * heads; row++) {
        int64_t token = row / heads, head = row % heads;
        int64_t slot = inputs[SLOTS] ? (int64_t)inputs[SLOTS][token] : token;
        if (wanted != Q && (slot < 0 || slot >= p.pages * p.page_size))
            continue;
        double position = inputs[POSITIONS] ? inputs[POSITIONS][token] : (double)token;
        const double *from = inputs[QKV] + (token * all_heads + first_head + head) * p.dim;
        int64_t cache_row = (slot / p.page_size * heads + head) * p.page_size + slot % p.page_size;
        for (int64_t i = 0, at = (wanted == Q ? row : cache_row) * p.dim; i < p.dim; i++, at++) {
            double *value = &expected.values[at], *slack = &expected.slack[at];
            *value = wanted == V ? from[i] : rotated(&p, inputs, from, position, i, slack);
            if (wanted != Q)
                expect_in_cache(p.cache_type, wanted == K ? p.k_scale : p.v_scale, value, slack);
        }
    }
}

static outcome shape_inputs(job *call, const shape *given)
{
    if (given->rank != 3 && given->rank != 4)
        return REFUSE("rope takes --shape TOKENS,HEADS,DIM[,ROTARY_DIM], where HEADS counts those "
                      "of Q, K and V");
    const int64_t *s = given->sizes, rotary_dim = s[given->rank - 1];
    if (rotary_dim % 2)
        return REFUSE("--shape: %" PRId64 " values do not fall into pairs", rotary_dim);
    tensor *in = call->inputs;
    in[QKV].shape.rank = 3;
    in[COSINES] = in[SINES] = (tensor){"--shape", LK_F32, {2, {s[0], rotary_dim / 2}}, NULL};
    for (int i = POSITIONS; i <= SLOTS; i++)
        in[i] = (tensor){in[i].name, LK_I32, {1, {s[0]}}, NULL};
    return DONE;
}

/* Generated slots run backwards from the cache's end, so that no two tokens share one. */
static outcome make_indices(job *call)
{
    lk_rope_problem p = problem_of(call);
    tensor *slots = &call->inputs[SLOTS];
    if (slots->name) {
        STEP(allocate_tensor(slots));
        for (int64_t i = 0; i < p.tokens; i++)
            set_element(slots, i, (double)(p.pages * p.page_size - 1 - i));
    }
    return draw_indices(&call->inputs[POSITIONS], p.table_rows);
}

static void roughen(job *call)
{
    lk_rope_problem p = problem_of(call);
    tensor *positions = &call->inputs[POSITIONS];
    /* Positions go bad only where slots do not, so that a cache shows both. */
    if (!call->inputs[SLOTS].name)
        spoil_indices(positions, p.table_rows);
    spoil_indices(&call->inputs[SLOTS], p.pages * p.page_size);
}

static const char *const cases[] = {
    "--shape 0,4,64",
    "--shape 1,1,2",
    "--shape 19,3,30 --positions any",
    "--shape 7,2,45,30 --interleaved",
    "--shape 19,7,64 --kv-heads 2 --slots any --positions any --pages 3 --result k",
    "--shape 5,4,39,24 --kv-heads 2 --page-size 3 --result v --v-scale 0.5 --cache-dtype bf16",
    "--dtype f16 --shape 9,6,46 --kv-heads 1 --positions any --interleaved",
    "--dtype f16 --shape 9,3,47,16 --kv-heads 1 --result k --interleaved --k-scale 1e-5",
    "--dtype f16 --shape 9,3,46 --kv-heads 1 --result k --cache-dtype e4m3 --k-scale 0.002",
    "--dtype bf16 --shape 21,15,64 --kv-heads 3 --slots any --positions any",
    "--dtype bf16 --shape 9,4,128,64 --kv-heads 1 --slots any --result v",
    "--dtype bf16 --shape 9,3,46 --kv-heads 1 --result v --cache-dtype e4m3fnuz --v-scale 0.003",
    NULL,
};

static const operation rope_operation = {
    .name = "rope",
    .usage = "QKV.npy --cosines C.npy --sines S.npy [--positions P.npy] [--interleaved]\n"
             "       [--kv-heads N] [--slots S.npy] [--pages N] [--page-size 16] [--cache-dtype "
             "TYPE]\n"
             "       [--k-scale X] [--v-scale X] [--result q|k|v]\trotates TOKENS x HEADS x DIM, "
             "and writes the last heads to a paged cache; f32, f16 or bf16",
    .input_count = 1,
    .optional_inputs = {&cosines_option, &sines_option, &positions_option, &slots_option},
    .options = OPTIONS(&cosines_option, &sines_option, &positions_option, &interleaved_option,
                       &kv_heads_option, &slots_option, &pages_option, &page_size_option,
                       &cache_dtype_option, &k_scale_option, &v_scale_option, &which_result_option),
    .default_type = LK_F32,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .shape_inputs = shape_inputs,
    .make_indices = make_indices,
    .roughen = roughen,
    .measure_workspace = measure_workspace,
    .cases = cases,
};

const operation *const rope_operations[] = {&rope_operation, NULL};
