#include "ops/common/command_rows.h"

const option norm_eps_option = {.name = "--eps", .takes_value = true};
const option norm_weights_dtype_option = {.name = "--weights-dtype", .takes_value = true};

lk_rows_problem rows_problem_of(const job *call, lk_row_operation kind)
{
    lk_rows_problem problem = LK_ROWS_PROBLEM;
    problem.operation = kind;
    problem.type = call->inputs[0].type;
    problem.rows = count_before(&call->inputs[0].shape, 1);
    problem.columns = size_from_end(&call->inputs[0].shape, 1);
    problem.in = call->device_inputs[0];
    problem.out = call->device_output;
    problem.workspace = call->workspace;
    problem.workspace_bytes = call->workspace_bytes;
    return problem;
}

lk_status measure_row_workspace(const job *call, size_t *bytes)
{
    const shape *in = &call->inputs[0].shape;
    return lk_rows_workspace(call->device, count_before(in, 1), size_from_end(in, 1), bytes);
}

float eps_of(const job *call)
{
    float eps = 1e-5F;
    read_float(call->options, &norm_eps_option, &eps);
    return eps;
}

outcome plan_norm(job *call, int gamma)
{
    float eps = 0;
    STEP(read_float(call->options, &norm_eps_option, &eps));
    if (eps < 0)
        return REFUSE("--eps: %s is negative", value_of(call->options, &norm_eps_option));
    STEP(plan_rows(call));
    shape row = {1, {size_from_end(&call->output.shape, 1)}};
    if (call->inputs[0].data && value_of(call->options, &norm_weights_dtype_option))
        return REFUSE("--weights-dtype goes with --shape: weights from a file keep their type");
    bool mixed = false;
    for (int i = gamma; i < call->operation->input_count; i++) {
        STEP(require_shape(&call->inputs[i], &row, i == gamma ? "GAMMA" : "BETA"));
        STEP(require_type(call, &call->inputs[i], (const lk_type[]){LK_F32, LK_F16, LK_BF16, 0}));
        mixed |= call->inputs[i].type != call->output.type;
    }
    for (int i = gamma; mixed && i < call->operation->input_count; i++) {
        if (call->inputs[i].data)
            STEP(convert_tensor(&call->inputs[i], LK_F32));
        call->inputs[i].type = LK_F32;
    }
    return DONE;
}

outcome shape_weights(job *call, const shape *given, int gamma)
{
    for (int i = gamma; i < call->operation->input_count && given->rank > 0; i++) {
        call->inputs[i].shape = (shape){1, {size_from_end(given, 1)}};
        STEP(read_type(call->options, &norm_weights_dtype_option, &call->inputs[i].type));
    }
    return DONE;
}

void roughen_for_norms(job *call)
{
    tensor *in = &call->inputs[0];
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
