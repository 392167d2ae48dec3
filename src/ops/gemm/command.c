#include "ops/common/command_epilogue.h"
#include "ops/gemm/command_block_scales.h"

#include <lanekit/index.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const option transpose_b_option = {.name = "--transpose-b"};
static const option transpose_a_option = {.name = "--transpose-a"};
static const option alpha_option = {.name = "--alpha", .takes_value = true};
static const option beta_option = {.name = "--beta", .takes_value = true};
static const option addend_option = {.name = "--addend", .takes_value = true};
static const option scale_a_option = {.name = "--scale-a", .takes_value = true};
static const option scale_b_option = {.name = "--scale-b", .takes_value = true};
static const option block_scale_a_option = {.name = "--block-scale-a", .takes_value = true};
static const option block_scale_b_option = {.name = "--block-scale-b", .takes_value = true};
static const option split_k_option = {.name = "--split-k", .takes_value = true};

enum { A, B, ADDEND, BIAS, A_SCALES, B_SCALES, A_BLOCK_SCALES, B_BLOCK_SCALES };

static int64_t matrices_in(const tensor *input)
{
    return count_before(&input->shape, 2);
}

/* The two sizes of a matrix are counted from the end. fp4 has two values to an element of a row. */
static int64_t values_along(const tensor *matrices, int axis)
{
    return size_from_end(&matrices->shape, axis) *
           (axis == 1 && matrices->type == LK_E2M1X2 ? 2 : 1);
}

/* Until the job is on the device, a stand-in tells the library that there will be some. */
static const void *pointer_to(const job *call, int input)
{
    static const float stand_in;
    bool awaited = call->inputs[input].name && !call->device_inputs[input];
    /* Even empty block scales say which instances apply. */
    bool matters = input >= A_BLOCK_SCALES || count_of(&call->inputs[input].shape) > 0;
    return awaited && matters ? &stand_in : call->device_inputs[input];
}

static outcome read_factors(const job *call, lk_gemm_problem *p)
{
    if (call->inputs[A].type == LK_F64) {
        p->beta_f64 = call->inputs[ADDEND].name ? 1 : 0;
        STEP(read_double(call->options, &alpha_option, &p->alpha_f64));
        return read_double(call->options, &beta_option, &p->beta_f64);
    }
    p->beta = call->inputs[ADDEND].name ? 1 : 0;
    STEP(read_float(call->options, &alpha_option, &p->alpha));
    return read_float(call->options, &beta_option, &p->beta);
}

static lk_gemm_problem problem_of(const job *call)
{
    const options *given = call->options;
    const tensor *in = call->inputs;
    lk_gemm_problem p = LK_GEMM_PROBLEM;
    p.type = in[A].type;
    p.b_type = in[B].type;
    p.out_type = call->output.type;
    p.transpose_a = value_of(given, &transpose_a_option) != NULL;
    p.transpose_b = value_of(given, &transpose_b_option) != NULL;
    p.m = values_along(&in[A], p.transpose_a ? 1 : 2);
    p.k = values_along(&in[A], p.transpose_a ? 2 : 1);
    p.n = values_along(&in[B], p.transpose_b ? 2 : 1);
    p.batch = matrices_in(&in[A]) == 1 ? matrices_in(&in[B]) : matrices_in(&in[A]);
    p.a_stride = matrices_in(&in[A]) == 1 ? 0 : p.m * p.k;
    p.b_stride = matrices_in(&in[B]) == 1 ? 0 : p.n * p.k;
    p.c_stride = p.m * p.n;
    shape split = {0};
    /* The plan has checked these. */
    read_factors(call, &p);
    read_numbers(given, &split_k_option, &split);
    p.split_k = split.sizes[0];
    p.activation = activation_of(call);
    p.instance = call->instance;
    p.a = call->device_inputs[A];
    p.b = call->device_inputs[B];
    p.c = call->device_output;
    p.addend = call->device_inputs[ADDEND];
    p.bias = pointer_to(call, BIAS);
    p.a_scales = pointer_to(call, A_SCALES);
    p.b_scales = pointer_to(call, B_SCALES);
    p.a_block_scales = pointer_to(call, A_BLOCK_SCALES);
    p.b_block_scales = pointer_to(call, B_BLOCK_SCALES);
    p.a_scale_per_row = p.a_scales && count_of(&in[A_SCALES].shape) > 1;
    p.b_scale_per_column = p.b_scales && count_of(&in[B_SCALES].shape) > 1;
    p.workspace = call->workspace;
    p.workspace_bytes = call->workspace_bytes;
    return p;
}

static outcome check_options(const job *call)
{
    lk_gemm_problem p = LK_GEMM_PROBLEM;
    shape split = {1, {0}};
    STEP(read_factors(call, &p));
    if ((p.beta != 0 || p.beta_f64 != 0) && !call->inputs[ADDEND].name)
        return REFUSE("--beta scales the matrix of --addend C.npy, which is missing");
    STEP(read_numbers(call->options, &split_k_option, &split));
    if (split.rank != 1)
        return REFUSE("--split-k takes one number");
    if (call->inputs[A].type == LK_E2M1X2 && (value_of(call->options, &transpose_a_option) ||
                                              !value_of(call->options, &transpose_b_option)))
        return REFUSE(
            "fp4 is packed along K, so it needs --transpose-b and takes no --transpose-a");
    return check_activation(call);
}

/* The leading axes are those of one input; the other has the same, or a single matrix. */
static outcome plan_output_shape(job *call)
{
    const tensor *a = &call->inputs[A], *b = &call->inputs[B];
    lk_gemm_problem p = problem_of(call);
    if (values_along(b, p.transpose_b ? 1 : 2) != p.k)
        return REFUSE("sizes do not match: %s has shape %s and %s has %s, so K is both %" PRId64
                      " and %" PRId64,
                      a->name, text_of(&a->shape).text, b->name, text_of(&b->shape).text, p.k,
                      values_along(b, p.transpose_b ? 1 : 2));
    const shape *batched = matrices_in(a) == 1 ? &b->shape : &a->shape;
    shape *out = &call->output.shape;
    *out = (shape){.rank = lk_max(a->shape.rank, b->shape.rank)};
    for (int axis = 3; axis <= out->rank; axis++) {
        int64_t size = axis <= batched->rank ? size_from_end(batched, axis) : 1;
        if (matrices_in(b) != 1 &&
            size != (axis <= b->shape.rank ? size_from_end(&b->shape, axis) : 1))
            return REFUSE("batches do not match: %s has shape %s and %s has %s", a->name,
                          text_of(&a->shape).text, b->name, text_of(&b->shape).text);
        out->sizes[out->rank - axis] = size;
    }
    out->sizes[out->rank - 2] = p.m;
    out->sizes[out->rank - 1] = p.n;
    call->flops = 2 * (double)p.batch * (double)p.m * (double)p.n * (double)p.k;
    return DONE;
}

static outcome plan_output_type(job *call)
{
    const tensor *in = call->inputs;
    lk_type type = in[A].type;
    bool is_fused = in[BIAS].name || in[A_SCALES].name || in[B_SCALES].name || activation_of(call);
    call->output.type = lk_type_bytes(type) > 1      ? type
                        : type == LK_I8 && !is_fused ? LK_I32
                                                     : LK_F32;
    STEP(read_type(call->options, &out_dtype_option, &call->output.type));
    if (call->output.type == LK_I32 && is_fused)
        return REFUSE("a bias, scales and an activation need --out-dtype f32, f16 or bf16");
    return DONE;
}

static outcome plan_addend(job *call)
{
    tensor *addend = &call->inputs[ADDEND];
    if (!addend->name)
        return DONE;
    /* A generated one has no data yet, and bf16 is stored as its bits. */
    if (!addend->data && strcmp(addend->name, "--shape") == 0)
        *addend = (tensor){addend->name, call->output.type, call->output.shape, NULL};
    if (addend->type == LK_U16 && call->output.type == LK_BF16)
        addend->type = LK_BF16;
    STEP(require_shape(addend, &call->output.shape, "--addend"));
    return convert_tensor(addend, call->output.type);
}

static outcome plan_block_scaling(job *call)
{
    tensor *in = call->inputs;
    if (in[A].type != LK_E2M1X2 && !in[A_BLOCK_SCALES].name && !in[B_BLOCK_SCALES].name)
        return DONE;
    lk_gemm_problem p = problem_of(call);
    STEP(plan_block_scales(&in[A_BLOCK_SCALES], &block_scale_a_option, &in[A],
                           lk_ceil_div(p.m, rows_per_scale(p.type, false)), p.k));
    return plan_block_scales(&in[B_BLOCK_SCALES], &block_scale_b_option, &in[B],
                             lk_ceil_div(p.n, rows_per_scale(p.type, true)), p.k);
}

static bool is_fp8(lk_type type)
{
    return LKI_IS_FLOAT(type) && lk_type_bytes(type) == 1;
}

static outcome plan(job *call)
{
    static const lk_type types[] = {LK_F16,  LK_BF16,     LK_F32,      LK_F64,    LK_I8, LK_E4M3,
                                    LK_E5M2, LK_E4M3FNUZ, LK_E5M2FNUZ, LK_E2M1X2, 0};
    tensor *in = call->inputs;
    for (int i = A; i <= B; i++) {
        STEP(require_rank(call, &in[i], 2, MAX_RANK));
        STEP(require_type(call, &in[i], types));
    }
    if (!is_fp8(in[A].type) || !is_fp8(in[B].type))
        STEP(require_same_type(&in[A], &in[B]));
    STEP(check_options(call));
    STEP(plan_output_shape(call));
    STEP(plan_output_type(call));
    STEP(plan_addend(call));
    lk_gemm_problem p = problem_of(call);
    STEP(plan_floats(&in[BIAS], &bias_option, p.n, false));
    STEP(plan_floats(&in[A_SCALES], &scale_a_option, p.m, true));
    STEP(plan_floats(&in[B_SCALES], &scale_b_option, p.n, true));
    STEP(plan_block_scaling(call));
    p = problem_of(call);
    return lk_gemm_instance_at(&p, 0) ? DONE : REFUSE("%s", lk_last_error());
}

static lk_status launch(const job *call, lk_stream *stream)
{
    lk_gemm_problem problem = problem_of(call);
    return lk_gemm(stream, &problem);
}

static const char *instance_at(const job *call, int index)
{
    lk_gemm_problem problem = problem_of(call);
    return lk_gemm_instance_at(&problem, index);
}

static const char *chosen_instance(const job *call)
{
    lk_gemm_problem problem = problem_of(call);
    return lk_gemm_choose(call->device, &problem) == LK_OK ? problem.instance : NULL;
}

static lk_status measure_workspace(const job *call, size_t *bytes)
{
    *bytes = 0;
    /* The library's own choice goes first, since a tuning file may split it further. */
    for (int i = call->instance ? 0 : -1; i < 0 || instance_at(call, i); i++) {
        lk_gemm_problem problem = problem_of(call);
        problem.instance = i < 0 ? NULL : instance_at(call, i);
        lk_status status = lk_gemm_choose(call->device, &problem);
        /* An instance with no build for this device matters only if it is launched. */
        if (status == LK_OK)
            *bytes = lk_max(*bytes, problem.workspace_bytes);
        else if (status != LK_ERROR_UNSUPPORTED)
            return status;
    }
    return LK_OK;
}

static double scale_at(const job *call, const double *const *inputs, int which, int64_t index)
{
    return inputs[which] ? inputs[which][count_of(&call->inputs[which].shape) > 1 ? index : 0] : 1;
}

typedef struct dot_product {
    double sum, magnitude;
} dot_product;

static dot_product plain_product(const lk_gemm_problem *p, const double *a, const double *b)
{
    dot_product found = {0};
    for (int64_t k = 0; k < p->k; k++) {
        double product = a[p->transpose_a ? k * p->m : k] * b[p->transpose_b ? k : k * p->n];
        found.sum += product;
        found.magnitude += fabs(product);
    }
    return found;
}

static dot_product product_at(const lk_gemm_problem *p, const double *const *inputs, int64_t matrix,
                              int64_t row, int64_t column)
{
    int64_t a = matrix * p->a_stride + (p->transpose_a ? row : row * p->k);
    int64_t b = matrix * p->b_stride + (p->transpose_b ? column * p->k : column);
    if (!inputs[A_BLOCK_SCALES])
        return plain_product(p, inputs[A] + a, inputs[B] + b);
    int64_t block = ks_per_scale(p->type), blocks = lk_ceil_div(p->k, block);
    int64_t columns = rows_per_scale(p->type, true);
    const double *a_scales =
        inputs[A_BLOCK_SCALES] + ((p->a_stride ? matrix : 0) * p->m + row) * blocks;
    const double *b_scales =
        inputs[B_BLOCK_SCALES] +
        ((p->b_stride ? matrix : 0) * lk_ceil_div(p->n, columns) + column / columns) * blocks;
    dot_product found = {0};
    for (int64_t k = 0; k < p->k; k++) {
        double product = scaled_value(p->type, inputs[A], a + (p->transpose_a ? k * p->m : k),
                                      a_scales[k / block]) *
                         scaled_value(p->type, inputs[B], b + (p->transpose_b ? k : k * p->n),
                                      b_scales[k / block]);
        found.sum += product;
        found.magnitude += fabs(product);
    }
    return found;
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    lk_gemm_problem p = problem_of(call);
    bool is_f64 = p.type == LK_F64;
    double alpha = is_f64 ? p.alpha_f64 : p.alpha, beta = is_f64 ? p.beta_f64 : p.beta;
    double epsilon = is_f64 ? 0x1p-52 : 0x1p-23;
    for (int64_t at = 0, step = sampling_step(call); at < p.batch * p.m * p.n; at++) {
        expected.slack[at] = NOT_WORKED_OUT;
        if (at % step)
            continue;
        int64_t matrix = at / p.n / p.m, i = at / p.n % p.m, j = at % p.n;
        dot_product dot = product_at(&p, inputs, matrix, i, j);
        double factor =
            alpha * scale_at(call, inputs, A_SCALES, i) * scale_at(call, inputs, B_SCALES, j);
        double addend = beta != 0 ? beta * inputs[ADDEND][at] : 0;
        double bias = inputs[BIAS] ? inputs[BIAS][j] : 0;
        /* Some matrix cores truncate their sums. */
        double sum_slack =
            p.type == LK_I8 ? 4 * fabs(dot.sum) : dot.magnitude * (4 + sqrt((double)p.k));
        expected.values[at] = factor * dot.sum + addend + bias;
        expected.slack[at] =
            p.out_type == LK_I32
                ? 0
                : epsilon * (fabs(factor) * sum_slack + 2 * (fabs(addend) + fabs(bias)));
        activate_expectation(call, &expected.values[at], &expected.slack[at]);
    }
}

/* Scales of "one" are one for the whole matrix. */
static shape scales_shape(const job *call, const option *which, int64_t count)
{
    const char *value = value_of(call->options, which);
    return (shape){1, {value && strcmp(value, "one") == 0 ? 1 : count}};
}

static outcome shape_inputs(job *call, const shape *given)
{
    if (given->rank != 3 && given->rank != 4)
        return REFUSE("gemm takes --shape M,N,K or BATCH,M,N,K");
    int64_t m = size_from_end(given, 3), n = size_from_end(given, 2), k = size_from_end(given, 1);
    bool turns[] = {value_of(call->options, &transpose_a_option),
                    !value_of(call->options, &transpose_b_option)};
    for (int i = A; i <= B; i++) {
        shape *own = &call->inputs[i].shape;
        own->rank = given->rank - 1;
        own->sizes[own->rank - 2 + turns[i]] = i == A ? m : n;
        own->sizes[own->rank - 1 - turns[i]] = call->inputs[i].type == LK_E2M1X2 ? k / 2 : k;
    }
    bool is_fp4 = call->inputs[A].type == LK_E2M1X2;
    if (is_fp4 && k % ks_per_scale(LK_E2M1X2))
        return REFUSE("--shape: for fp4, K must be a multiple of 32, and is %" PRId64, k);
    /* Block scales come in pairs, and fp4 always has them. The plan gives them their shapes. */
    if (is_fp4 || call->inputs[A_BLOCK_SCALES].name || call->inputs[B_BLOCK_SCALES].name)
        call->inputs[A_BLOCK_SCALES] = call->inputs[B_BLOCK_SCALES] =
            (tensor){"--shape", LK_F32, {0}, NULL};
    call->inputs[ADDEND].shape = (shape){0};
    call->inputs[BIAS].shape = (shape){1, {n}};
    call->inputs[A_SCALES].shape = scales_shape(call, &scale_a_option, m);
    call->inputs[B_SCALES].shape = scales_shape(call, &scale_b_option, n);
    return DONE;
}

static peer_problem describe_for_peers(const job *call)
{
    const option *const *fusing = OPTIONS(&alpha_option, &beta_option, &addend_option, &bias_option,
                                          &activation_option, &scale_a_option, &scale_b_option);
    for (; *fusing; fusing++)
        if (value_of(call->options, *fusing))
            return (peer_problem){.operation = PEER_NONE};
    lk_gemm_problem p = problem_of(call);
    peer_problem problem = peer_problem_of(call, PEER_GEMM, p.batch, p.m, p.n, p.k);
    problem.transpose_a = p.transpose_a;
    problem.transpose_b = p.transpose_b;
    return problem;
}

extern const char *const gemm_cases[];

static const operation gemm_operation = {
    .name = "gemm",
    .usage =
        "A.npy B.npy [--transpose-a] [--transpose-b] [--out-dtype TYPE] [--alpha X]\n"
        "       [--addend C.npy [--beta X]] [--bias BIAS.npy] [--scale-a S.npy] [--scale-b S.npy]\n"
        "       [--block-scale-a S.npy --block-scale-b S.npy] [--activation NAME] [--split-k N]\n"
        "       [--instance NAME]"
        "\t[...,] M x K by [...,] K x N; f16, bf16, f32, f64, i8, fp8 or e2m1x2 (MX fp4);\n"
        "      --shape is [BATCH,]M,N,K",
    .input_count = 2,
    .optional_inputs = {&addend_option, &bias_option, &scale_a_option, &scale_b_option,
                        &block_scale_a_option, &block_scale_b_option},
    .options = OPTIONS(&out_dtype_option, &transpose_b_option, &instance_option,
                       &transpose_a_option, &alpha_option, &beta_option, &addend_option,
                       &bias_option, &activation_option, &scale_a_option, &scale_b_option,
                       &split_k_option, &block_scale_a_option, &block_scale_b_option),
    .default_type = LK_F16,
    .takes_two_types = true,
    .takes_fp4 = true,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .shape_inputs = shape_inputs,
    .instance_at = instance_at,
    .chosen_instance = chosen_instance,
    .measure_workspace = measure_workspace,
    .describe_for_peers = describe_for_peers,
    .cases = gemm_cases,
};

const operation *const gemm_operations[] = {&gemm_operation, NULL};
