/* layernorm, and rmsnorm, which has no BETA and subtracts no mean. */
#include "ops/common/command_rows.h"

#include <math.h>

enum { X, GAMMA, BETA };

static bool centres(const job *call)
{
    return call->operation->input_count > BETA;
}

static outcome plan(job *call)
{
    return plan_norm(call, GAMMA);
}

static lk_status launch(const job *call, lk_stream *stream)
{
    lk_rows_problem problem =
        rows_problem_of(call, centres(call) ? LK_ROWS_LAYERNORM : LK_ROWS_RMSNORM);
    problem.weight_type = call->inputs[GAMMA].type;
    problem.gamma = call->device_inputs[GAMMA];
    problem.beta = call->device_inputs[BETA];
    problem.eps = eps_of(call);
    return lk_rows(stream, &problem);
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    int64_t columns = size_from_end(&call->output.shape, 1);
    for (int64_t first = 0; first < count_of(&call->output.shape); first += columns) {
        const double *row = inputs[X] + first;
        double mean = 0, squares = 0;
        for (int64_t i = 0; i < columns && centres(call); i++)
            mean += row[i];
        mean /= (double)columns;
        for (int64_t i = 0; i < columns; i++)
            squares += (row[i] - mean) * (row[i] - mean);
        double deviation = sqrt(squares / (double)columns + eps_of(call));
        for (int64_t i = 0; i < columns; i++) {
            double z = (row[i] - mean) / deviation, beta = centres(call) ? inputs[BETA][i] : 0;
            /* The mean errs by a share of the deviation. */
            double reach = fabs(z) + (centres(call) ? 2 : 0);
            expected.values[first + i] = z * inputs[GAMMA][i] + beta;
            expected.slack[first + i] =
                0x1p-20 * (reach * fabs(inputs[GAMMA][i]) + fabs(beta)) + 0x1p-126;
        }
    }
}

static outcome shape_inputs(job *call, const shape *given)
{
    return shape_weights(call, given, GAMMA);
}

/* Each instance gets short rows, rows of several waves, and rows that are cut into parts. */
#define CASES_FOR(options) \
    options " --shape 9,72", options " --shape 4,4104", options " --shape 2,16392"

static const char *const cases[] = {
    "--shape 0,7",
    "--shape 4,0",
    "--shape 5,1",
    "--shape 19,133 --eps 0.25",
    "--shape 4,1025",
    "--dtype f16 --shape 4,8192",
    "--dtype bf16 --shape 8,517",
    "--dtype bf16 --shape 4,16393",
    CASES_FOR("--dtype f32"),
    CASES_FOR("--dtype f16"),
    CASES_FOR("--dtype bf16"),
    CASES_FOR("--dtype f16 --weights-dtype f32"),
    CASES_FOR("--dtype bf16 --weights-dtype f32"),
    NULL,
};

#define SHARED_PARTS                                                                          \
    .options = OPTIONS(&norm_eps_option, &norm_weights_dtype_option), .default_type = LK_F32, \
    .plan = plan, .launch = launch, .reference = reference, .shape_inputs = shape_inputs,     \
    .roughen = roughen_for_norms, .measure_workspace = measure_row_workspace, .cases = cases

static const operation layernorm_operation = {
    .name = "layernorm",
    .usage = "X.npy GAMMA.npy BETA.npy [--eps 1e-5]\tover the last axis; f32, f16 or bf16",
    .input_count = 3,
    SHARED_PARTS,
};

static const operation rmsnorm_operation = {
    .name = "rmsnorm",
    .usage = "X.npy GAMMA.npy [--eps 1e-5]\tover the last axis; f32, f16 or bf16",
    .input_count = 2,
    SHARED_PARTS,
};

const operation *const normalize_operations[] = {&layernorm_operation, &rmsnorm_operation, NULL};
