#include "ops/common/command_shapes.h"

static outcome plan(job *call)
{
    const tensor *in = &call->inputs[0];
    STEP(require_rank(call, in, 2, MAX_RANK));
    call->output.type = in->type;
    call->output.shape = in->shape;
    call->output.shape.sizes[in->shape.rank - 2] = size_from_end(&in->shape, 1);
    call->output.shape.sizes[in->shape.rank - 1] = size_from_end(&in->shape, 2);
    return DONE;
}

static lk_status launch(const job *call, lk_stream *stream)
{
    const shape *in = &call->inputs[0].shape;
    return lk_transpose(stream, call->output.type, call->device_output, call->device_inputs[0],
                        count_before(in, 2), size_from_end(in, 2), size_from_end(in, 1));
}

static peer_problem describe_for_peers(const job *call)
{
    const shape *in = &call->inputs[0].shape;
    return peer_problem_of(call, PEER_TRANSPOSE, count_before(in, 2), size_from_end(in, 2),
                           size_from_end(in, 1), 1);
}

static const char *const cases[] = {
    "--shape 0,5",
    "--shape 1,9",
    "--shape 2,3",
    "--shape 128,64",
    "--shape 3,67,133",
    "--dtype f16 --shape 3,2",
    "--dtype f16 --shape 128,256",
    "--dtype f16 --shape 2,133,259",
    "--dtype f16 --shape 130,18",
    "--dtype f64 --shape 33,20",
    NULL,
};

const operation transpose_operation = {
    .name = "transpose",
    .usage = "X.npy\tswaps the last two axes",
    .input_count = 1,
    .default_type = LK_F32,
    .plan = plan,
    .launch = launch,
    .reference = transpose_reference,
    .describe_for_peers = describe_for_peers,
    .cases = cases,
};
