#include "cli/operation.h"

static outcome plan(job *call)
{
    call->output.type = call->inputs[0].type;
    call->output.shape = call->inputs[0].shape;
    return DONE;
}

static lk_status launch(const job *call, lk_stream *stream)
{
    return lk_copy(stream, call->output.type, call->device_output, call->device_inputs[0],
                   count_of(&call->output.shape));
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    for (int64_t i = 0, count = count_of(&call->output.shape); i < count; i++)
        expected.values[i] = inputs[0][i];
}

static const char *const cases[] = {
    "--shape 0",
    "--shape 1",
    "--shape 4096",
    "--shape 70001",
    "--dtype f16 --shape 3",
    "--dtype f16 --shape 8192",
    "--dtype f16 --shape 70001",
    "--dtype f64 --shape 2051",
    "--dtype i8 --shape 77",
    NULL,
};

static const operation copy_operation = {
    .name = "copy",
    .usage = "X.npy\tthe same tensor",
    .input_count = 1,
    .default_type = LK_F32,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .cases = cases,
};

const operation *const copy_operations[] = {&copy_operation, NULL};
