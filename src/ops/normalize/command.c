/* layernorm, and rmsnorm, which has no BETA and subtracts no mean. */
#include "ops/common/command_shapes.h"

#include <math.h>

static const option eps_option = {.name = "--eps", .takes_value = true};
static const option weights_dtype_option = {.name = "--weights-dtype", .takes_value = true};

enum { X, GAMMA, BETA };

static bool centres(const job *call)
{
    return call->operation->input_count > BETA;
}

static float eps_of(const job *call)
{
    float eps = 1e-5F;
    read_float(call->options, &eps_option, &eps);
    return eps;
}

static outcome plan(job *call)
{
    float eps = 0;
    STEP(read_float(call->options, &eps_option, &eps));
    if (eps < 0)
        return REFUSE("--eps: %s is negative", value_of(call->options, &eps_option));
    STEP(plan_rows(call));
    shape row = {1, {size_from_end(&call->output.shape, 1)}};
    if (call->inputs[X].data && value_of(call->options, &weights_dtype_option))
        return REFUSE("--weights-dtype goes with --shape: weights from a file keep their type");
    bool mixed = false;
    for (int i = GAMMA; i < call->operation->input_count; i++) {
        STEP(require_shape(&call->inputs[i], &row, i == GAMMA ? "GAMMA" : "BETA"));
        STEP(require_type(call, &call->inputs[i], (const lk_type[]){LK_F32, LK_F16, LK_BF16, 0}));
        mixed |= call->inputs[i].type != call->output.type;
    }
    for (tensor *weights = &call->inputs[GAMMA]; mixed && weights->name; weights++) {
        if (weights->data)
            STEP(convert_tensor(weights, LK_F32));
        weights->type = LK_F32;
    }
    return DONE;
}

static lk_status launch(const job *call, lk_stream *stream)
{
    void *const *in = call->device_inputs;
    lk_type type = call->output.type, weight_type = call->inputs[GAMMA].type;
    int64_t rows = count_before(&call->output.shape, 1),
            columns = size_from_end(&call->output.shape, 1);
    return centres(call) ? lk_layernorm_mixed(stream, type, call->device_output, in[X], weight_type,
                                              in[GAMMA], in[BETA], rows, columns, eps_of(call))
                         : lk_rmsnorm_mixed(stream, type, call->device_output, in[X], weight_type,
                                            in[GAMMA], rows, columns, eps_of(call));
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
            /* The kernel measures from the row's first element. */
            double reach = fabs(z) + (centres(call) ? 1 + fabs(row[0] - mean) / deviation : 0);
            expected.values[first + i] = z * inputs[GAMMA][i] + beta;
            expected.slack[first + i] =
                0x1p-20 * (reach * fabs(inputs[GAMMA][i]) + fabs(beta)) + 0x1p-126;
        }
    }
}

/* By turns, rows have a large offset, values whose squares overflow, tiny values, and no spread. */
static void roughen(job *call)
{
    tensor *in = &call->inputs[X];
    int64_t columns = size_from_end(&in->shape, 1);
    double offset = in->type == LK_F32 ? 1e6 : 200, largest = in->type == LK_F16 ? 6e4 : 3e38;
    for (int64_t i = 0, count = count_of(&in->shape); i < count; i++) {
        double x = element_of(in, i);
        int64_t kind = i / columns % 4;
        set_element(in, i,
                    kind == 0   ? offset + 4 * x
                    : kind == 1 ? largest * x
                    : kind == 2 ? 1e-3 * x
                                : 3);
    }
}

static outcome shape_inputs(job *call, const shape *given)
{
    for (int i = GAMMA; i < call->operation->input_count && given->rank > 0; i++) {
        call->inputs[i].shape = (shape){1, {size_from_end(given, 1)}};
        STEP(read_type(call->options, &weights_dtype_option, &call->inputs[i].type));
    }
    return DONE;
}

static const char *const cases[] = {
    "--shape 0,7",
    "--shape 4,0",
    "--shape 5,1",
    "--shape 19,133 --eps 0.25",
    "--shape 4,1025",
    "--shape 4,20011",
    "--dtype f16 --shape 9,768",
    "--dtype f16 --shape 4,8192",
    "--dtype f16 --shape 4,9001",
    "--dtype bf16 --shape 8,517",
    "--dtype bf16 --shape 4,9001",
    "--dtype f16 --shape 4,9001 --weights-dtype f32",
    "--dtype bf16 --shape 8,517 --weights-dtype f32",
    NULL,
};

#define SHARED_PARTS                                                                              \
    .options = OPTIONS(&eps_option, &weights_dtype_option), .default_type = LK_F32, .plan = plan, \
    .launch = launch, .reference = reference, .shape_inputs = shape_inputs, .roughen = roughen,   \
    .cases = cases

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
