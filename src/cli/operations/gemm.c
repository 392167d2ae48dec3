#include "cli/epilogue.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { A, B, ADDEND, BIAS, A_SCALES, B_SCALES };

static int64_t matrices_in(const tensor *input)
{
    return count_before(&input->shape, 2);
}

/* Until the job is on the device, a stand-in tells the library that there will be some. */
static const float *floats_of(const job *call, int input)
{
    static const float stand_in;
    bool awaited = call->inputs[input].name && !call->device_inputs[input];
    return awaited && count_of(&call->inputs[input].shape) > 0 ? &stand_in
                                                               : call->device_inputs[input];
}

static lk_gemm_problem problem_of(const job *call)
{
    const options *given = call->options;
    const tensor *in = call->inputs;
    lk_gemm_problem p = LK_GEMM_PROBLEM;
    p.type = in[A].type;
    p.out_type = call->output.type;
    p.transpose_a = given->values[OPTION_TRANSPOSE_A] != NULL;
    p.transpose_b = given->values[OPTION_TRANSPOSE_B] != NULL;
    p.m = size_from_end(&in[A].shape, p.transpose_a ? 1 : 2);
    p.k = size_from_end(&in[A].shape, p.transpose_a ? 2 : 1);
    p.n = size_from_end(&in[B].shape, p.transpose_b ? 2 : 1);
    p.batch = matrices_in(&in[A]) == 1 ? matrices_in(&in[B]) : matrices_in(&in[A]);
    p.a_stride = matrices_in(&in[A]) == 1 ? 0 : p.m * p.k;
    p.b_stride = matrices_in(&in[B]) == 1 ? 0 : p.n * p.k;
    p.c_stride = p.m * p.n;
    p.beta = in[ADDEND].name ? 1 : 0;
    shape split = {0};
    /* The plan has checked these. */
    float_option(given, OPTION_ALPHA, &p.alpha);
    float_option(given, OPTION_BETA, &p.beta);
    list_option(given, OPTION_SPLIT_K, &split);
    p.split_k = split.sizes[0];
    p.activation = activation_of(call);
    p.instance = call->instance;
    p.a = call->device_inputs[A];
    p.b = call->device_inputs[B];
    p.c = call->device_output;
    p.addend = call->device_inputs[ADDEND];
    p.bias = floats_of(call, BIAS);
    p.a_scales = floats_of(call, A_SCALES);
    p.b_scales = floats_of(call, B_SCALES);
    p.a_scale_per_row = p.a_scales && count_of(&in[A_SCALES].shape) > 1;
    p.b_scale_per_column = p.b_scales && count_of(&in[B_SCALES].shape) > 1;
    p.workspace = call->workspace;
    p.workspace_bytes = call->workspace_bytes;
    return p;
}

static outcome check_options(const job *call)
{
    float number;
    shape split = {1, {0}};
    STEP(float_option(call->options, OPTION_ALPHA, &number));
    STEP(float_option(call->options, OPTION_BETA, &number));
    if (call->options->values[OPTION_BETA] && number != 0 && !call->inputs[ADDEND].name)
        return REFUSE("--beta scales the matrix of --addend C.npy, which is missing");
    STEP(list_option(call->options, OPTION_SPLIT_K, &split));
    if (split.rank != 1)
        return REFUSE("--split-k takes one number");
    return check_activation(call);
}

/* The leading axes are those of one input; the other has the same, or a single matrix. */
static outcome plan_output_shape(job *call)
{
    const tensor *a = &call->inputs[A], *b = &call->inputs[B];
    lk_gemm_problem p = problem_of(call);
    if (size_from_end(&b->shape, p.transpose_b ? 1 : 2) != p.k)
        return REFUSE("sizes do not match: %s has shape %s and %s has %s, so K is both %" PRId64
                      " and %" PRId64,
                      a->name, text_of(&a->shape).text, b->name, text_of(&b->shape).text, p.k,
                      size_from_end(&b->shape, p.transpose_b ? 1 : 2));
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
    STEP(type_option(call->options, OPTION_OUT_DTYPE, &call->output.type));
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

static outcome plan(job *call)
{
    static const lk_type types[] = {LK_F16,  LK_BF16,     LK_F32,      LK_I8, LK_E4M3,
                                    LK_E5M2, LK_E4M3FNUZ, LK_E5M2FNUZ, 0};
    tensor *in = call->inputs;
    for (int i = A; i <= B; i++) {
        STEP(require_rank(call, &in[i], 2, MAX_RANK));
        STEP(require_type(call, &in[i], types));
    }
    STEP(require_same_type(&in[A], &in[B]));
    STEP(check_options(call));
    STEP(plan_output_shape(call));
    STEP(plan_output_type(call));
    STEP(plan_addend(call));
    lk_gemm_problem p = problem_of(call);
    STEP(plan_floats(&in[BIAS], OPTION_BIAS, p.n, false));
    STEP(plan_floats(&in[A_SCALES], OPTION_SCALE_A, p.m, true));
    STEP(plan_floats(&in[B_SCALES], OPTION_SCALE_B, p.n, true));
    /* Only a problem that the library refuses has no instance, and then there is a message. */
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
    lk_status status = LK_OK;
    *bytes = 0;
    for (int i = 0; status == LK_OK && instance_at(call, i); i++) {
        lk_gemm_problem problem = problem_of(call);
        problem.instance = instance_at(call, i);
        status = lk_gemm_choose(call->device, &problem);
        *bytes = lk_max(*bytes, status == LK_OK ? problem.workspace_bytes : 0);
    }
    return status;
}

static double scale_at(const job *call, const double *const *inputs, int which, int64_t index)
{
    return inputs[which] ? inputs[which][count_of(&call->inputs[which].shape) > 1 ? index : 0] : 1;
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    lk_gemm_problem p = problem_of(call);
    for (int64_t at = 0, step = sampling_step(call); at < p.batch * p.m * p.n; at++) {
        expected.slack[at] = NOT_WORKED_OUT;
        if (at % step)
            continue;
        int64_t matrix = at / p.n / p.m, i = at / p.n % p.m, j = at % p.n;
        const double *a = inputs[A] + matrix * p.a_stride + (p.transpose_a ? i : i * p.k);
        const double *b = inputs[B] + matrix * p.b_stride + (p.transpose_b ? j * p.k : j);
        double sum = 0, magnitude = 0;
        for (int64_t k = 0; k < p.k; k++) {
            double product = a[p.transpose_a ? k * p.m : k] * b[p.transpose_b ? k : k * p.n];
            sum += product;
            magnitude += fabs(product);
        }
        double factor =
            p.alpha * scale_at(call, inputs, A_SCALES, i) * scale_at(call, inputs, B_SCALES, j);
        double addend = p.beta != 0 ? p.beta * inputs[ADDEND][at] : 0;
        double bias = inputs[BIAS] ? inputs[BIAS][j] : 0;
        /* Some matrix cores truncate their sums. */
        double sum_slack = p.type == LK_I8 ? 4 * fabs(sum) : magnitude * (4 + sqrt((double)p.k));
        expected.values[at] = factor * sum + addend + bias;
        expected.slack[at] =
            p.out_type == LK_I32
                ? 0
                : 0x1p-23 * (fabs(factor) * sum_slack + 2 * (fabs(addend) + fabs(bias)));
        activate_expectation(call, &expected.values[at], &expected.slack[at]);
    }
}

/* Scales of "one" are one for the whole matrix. */
static shape scales_shape(const job *call, option_id which, int64_t count)
{
    const char *value = call->options->values[which];
    return (shape){1, {value && strcmp(value, "one") == 0 ? 1 : count}};
}

static outcome shape_inputs(job *call, const shape *given)
{
    if (given->rank != 3 && given->rank != 4)
        return REFUSE("gemm takes --shape M,N,K or BATCH,M,N,K");
    int64_t m = size_from_end(given, 3), n = size_from_end(given, 2), k = size_from_end(given, 1);
    bool turns[] = {call->options->values[OPTION_TRANSPOSE_A],
                    !call->options->values[OPTION_TRANSPOSE_B]};
    for (int i = A; i <= B; i++) {
        shape *own = &call->inputs[i].shape;
        own->rank = given->rank - 1;
        own->sizes[own->rank - 2 + turns[i]] = i == A ? m : n;
        own->sizes[own->rank - 1 - turns[i]] = k;
    }
    call->inputs[ADDEND].shape = (shape){0};
    call->inputs[BIAS].shape = (shape){1, {n}};
    call->inputs[A_SCALES].shape = scales_shape(call, OPTION_SCALE_A, m);
    call->inputs[B_SCALES].shape = scales_shape(call, OPTION_SCALE_B, n);
    return DONE;
}

#define FUSED " --alpha 0.5 --beta -2 --addend any --bias any"
/* Between them, these take each branch of an instance's epilogue and of its loads. */
#define EACH_EPILOGUE(instance, second_layout)                                                \
    instance " --shape 16,32,144 --out-dtype f16 --activation relu" FUSED,                    \
        instance " --shape 16,48,144 --out-dtype bf16 --activation gelu" FUSED second_layout, \
        instance " --shape 16,32,32 --out-dtype f32 --activation tanh" FUSED,                 \
        instance " --shape 5,13,21 --out-dtype f32 --activation sigmoid" FUSED second_layout
#define BOTH_TRANSPOSED " --transpose-a --transpose-b"
#define SCALED " --scale-a each --scale-b each"

static const char *const cases[] = {
    "--shape 0,4,4",
    "--shape 3,5,0 --bias any",
    "--shape 1,1,1",
    "--shape 256,128,96 --instance gemm_f16_256x128x32_kn",
    "--shape 261,136,72 --instance gemm_f16_256x128x32_kn --out-dtype f32",
    "--shape 256,128,96 --instance gemm_f16_256x128x32_fused --transpose-b --activation gelu" FUSED,
    "--shape 261,133,72 --instance gemm_f16_256x128x32 --transpose-b",
    "--shape 136,72,136 --instance gemm_f16_128x128x64_any --transpose-a --activation relu",
    "--shape 130,67,133 --out-dtype f32" FUSED,
    "--shape 3,67,30,128 --transpose-b --out-dtype bf16 --activation gelu-tanh" FUSED,
    "--shape 8,64,1100",
    "--shape 2,5,21,520 --split-k 3 --transpose-b --activation silu" FUSED,
    "--dtype bf16 --shape 70,136,72 --instance gemm_bf16_256x128x32_kn",
    "--dtype bf16 --shape 261,33,72 --instance gemm_bf16_256x128x32 --transpose-b",
    "--dtype bf16 --shape 72,130,136 --instance gemm_bf16_128x128x64_any --transpose-a "
    "--transpose-b",
    "--dtype bf16 --shape 72,24,136 --transpose-a --out-dtype f32",
    "--dtype f32 --shape 132,36,68 --transpose-a" FUSED,
    "--dtype f32 --shape 33,129,68 --transpose-b",
    "--dtype i8 --shape 144,48,272 --transpose-a --alpha -3 --beta 2 --addend any",
    "--dtype i8 --shape 33,21,400 --transpose-b --split-k 2",
    "--dtype i8 --shape 33,130,144 --transpose-b --scale-a each --scale-b each --bias any",
    "--dtype e4m3 --shape 130,48,144 --scale-a one --scale-b one",
    "--dtype e4m3fnuz --shape 33,47,144 --transpose-b --scale-a each --scale-b one --out-dtype f16",
    "--dtype e5m2 --shape 48,32,133 --transpose-a --scale-b each --out-dtype bf16",
    "--dtype e5m2fnuz --shape 20,48,128",
    "--dtype i8 --shape 9,24,400 --split-k 2 --out-dtype bf16 --activation gelu" SCALED FUSED,
    "--dtype i8 --shape 9,21,400 --split-k 2 --out-dtype f32 --scale-b one" FUSED,
    EACH_EPILOGUE("--instance gemm_f16_256x128x32_kn", ""),
    EACH_EPILOGUE("--instance gemm_f16_128x128x64_any", BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype bf16 --instance gemm_bf16_256x128x32_kn", ""),
    EACH_EPILOGUE("--dtype bf16 --instance gemm_bf16_256x128x32 --transpose-b", ""),
    EACH_EPILOGUE("--dtype bf16 --instance gemm_bf16_128x128x64_any", BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype bf16 --instance gemm_bf16_64x64x64_any", BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype f32", BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype i8" SCALED, BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype e4m3" SCALED, BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype e5m2" SCALED, BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype e4m3fnuz" SCALED, BOTH_TRANSPOSED),
    EACH_EPILOGUE("--dtype e5m2fnuz" SCALED, BOTH_TRANSPOSED),
    NULL,
};

const operation gemm_operation = {
    .name = "gemm",
    .usage =
        "A.npy B.npy [--transpose-a] [--transpose-b] [--out-dtype TYPE] [--alpha X]\n"
        "       [--addend C.npy [--beta X]] [--bias BIAS.npy] [--scale-a S.npy] [--scale-b S.npy]\n"
        "       [--activation NAME] [--split-k N] [--instance NAME]"
        "\t[...,] M x K by [...,] K x N; f16, bf16, f32, i8 or fp8; --shape is [BATCH,]M,N,K",
    .input_count = 2,
    .optional_inputs = {OPTION_ADDEND, OPTION_BIAS, OPTION_SCALE_A, OPTION_SCALE_B},
    .options = BIT(OPTION_INSTANCE) | BIT(OPTION_OUT_DTYPE) | BIT(OPTION_TRANSPOSE_A) |
               BIT(OPTION_TRANSPOSE_B) | BIT(OPTION_ALPHA) | BIT(OPTION_BETA) | BIT(OPTION_ADDEND) |
               BIT(OPTION_BIAS) | BIT(OPTION_SCALE_A) | BIT(OPTION_SCALE_B) |
               BIT(OPTION_ACTIVATION) | BIT(OPTION_SPLIT_K),
    .default_type = LK_F16,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .shape_inputs = shape_inputs,
    .instance_at = instance_at,
    .chosen_instance = chosen_instance,
    .measure_workspace = measure_workspace,
    .cases = cases,
};
