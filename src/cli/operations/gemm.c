#include "cli/operation.h"

#include <inttypes.h>
#include <math.h>

static lk_gemm_problem problem_of(const job *call)
{
    lk_gemm_problem problem = LK_GEMM_PROBLEM;
    problem.type = call->inputs[0].type;
    problem.out_type = call->output.type;
    problem.transpose_b = call->options->values[OPTION_TRANSPOSE_B] != NULL;
    problem.m = call->inputs[0].shape.sizes[0];
    problem.k = call->inputs[0].shape.sizes[1];
    problem.n = call->inputs[1].shape.sizes[!problem.transpose_b];
    problem.a = call->device_inputs[0];
    problem.b = call->device_inputs[1];
    problem.c = call->device_output;
    return problem;
}

static outcome plan(job *call)
{
    static const lk_type types[] = {LK_F16, 0};
    const tensor *a = &call->inputs[0], *b = &call->inputs[1];
    for (const tensor *input = a; input <= b; input++) {
        STEP(require_rank(call, input, 2, 2));
        STEP(require_type(call, input, types));
    }
    lk_gemm_problem p = problem_of(call);
    if (b->shape.sizes[p.transpose_b] != p.k)
        return REFUSE("sizes do not match: %s has shape %s and %s has %s, so K is both %" PRId64
                      " and %" PRId64,
                      a->name, text_of(&a->shape).text, b->name, text_of(&b->shape).text, p.k,
                      b->shape.sizes[p.transpose_b]);
    call->output.type = a->type;
    STEP(type_option(call->options, OPTION_OUT_DTYPE, &call->output.type));
    call->output.shape = (shape){2, {p.m, p.n}};
    call->flops = 2 * (double)p.m * (double)p.n * (double)p.k;
    return DONE;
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

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    lk_gemm_problem p = problem_of(call);
    for (int64_t i = 0; i < p.m; i++)
        for (int64_t j = 0; j < p.n; j++) {
            expected.slack[i * p.n + j] = NOT_WORKED_OUT;
            if ((i * p.n + j) % sampling_step(call))
                continue;
            double sum = 0, magnitude = 0;
            for (int64_t k = 0; k < p.k; k++) {
                double product =
                    inputs[0][i * p.k + k] * inputs[1][p.transpose_b ? j * p.k + k : k * p.n + j];
                sum += product;
                magnitude += fabs(product);
            }
            expected.values[i * p.n + j] = sum;
            /* Some matrix cores truncate their sums. */
            expected.slack[i * p.n + j] = magnitude * 0x1p-23 * (4 + sqrt((double)p.k));
        }
}

/* gfx90a's matrix cores take f16 subnormals for zero, so the cases have none. */
static void roughen(job *call)
{
    for (tensor *input = call->inputs; input < call->inputs + 2; input++)
        for (int64_t i = 0, count = count_of(&input->shape); i < count; i++)
            if (fabs(element_of(input, i)) < 0x1p-14)
                set_element(input, i, 0);
}

static outcome shape_inputs(job *call, const shape *given)
{
    if (given->rank != 3)
        return REFUSE("gemm takes --shape M,N,K");
    int64_t m = given->sizes[0], n = given->sizes[1], k = given->sizes[2];
    call->inputs[0].shape = (shape){2, {m, k}};
    call->inputs[1].shape =
        call->options->values[OPTION_TRANSPOSE_B] ? (shape){2, {n, k}} : (shape){2, {k, n}};
    return DONE;
}

static const char *const cases[] = {
    "--shape 0,4,4",
    "--shape 3,5,0",
    "--shape 1,1,1",
    "--shape 256,128,96",
    "--shape 130,67,133 --out-dtype f32",
    "--shape 261,136,72 --out-dtype f32",
    "--shape 256,128,96 --transpose-b",
    "--shape 67,130,133 --transpose-b --out-dtype f32",
    "--shape 261,133,72 --transpose-b",
    NULL,
};

const operation gemm_operation = {
    .name = "gemm",
    .usage = "A.npy B.npy [--out-dtype f32|f16] [--transpose-b]\tM x K by K x N, in f16 with f32 "
             "sums; --shape is M,N,K",
    .input_count = 2,
    .options = BIT(OPTION_INSTANCE) | BIT(OPTION_OUT_DTYPE) | BIT(OPTION_TRANSPOSE_B),
    .default_type = LK_F16,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .shape_inputs = shape_inputs,
    .roughen = roughen,
    .instance_at = instance_at,
    .cases = cases,
};
