#include "ops/common/command_shapes.h"

outcome plan_rows(job *call)
{
    static const lk_type types[] = {LK_F32, LK_F16, LK_BF16, 0};
    const tensor *in = &call->inputs[0];
    call->output.type = in->type;
    call->output.shape = in->shape;
    call->flops = (double)count_of(&in->shape);
    STEP(require_type(call, in, types));
    return require_rank(call, in, 1, MAX_RANK);
}

peer_problem rows_for_peers(const job *call, peer_operation kind)
{
    const shape *in = &call->inputs[0].shape;
    return peer_problem_of(call, kind, 1, count_before(in, 1), size_from_end(in, 1), 1);
}

void transpose_reference(const job *call, const double *const *inputs, expectation expected)
{
    const shape *in = &call->inputs[0].shape;
    int64_t rows = size_from_end(in, 2), columns = size_from_end(in, 1);
    for (int64_t matrix = 0; matrix < count_of(in); matrix += rows * columns)
        for (int64_t row = 0; row < rows; row++)
            for (int64_t column = 0; column < columns; column++)
                expected.values[matrix + column * rows + row] =
                    inputs[0][matrix + row * columns + column];
}
