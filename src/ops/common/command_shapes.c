#include "ops/common/command_shapes.h"

#include <inttypes.h>

static outcome plan_rows_of(job *call, const lk_type *types)
{
    const tensor *in = &call->inputs[0];
    call->output.type = in->type;
    call->output.shape = in->shape;
    call->flops = (double)count_of(&in->shape);
    STEP(require_type(call, in, types));
    return require_rank(call, in, 1, MAX_RANK);
}

outcome plan_rows(job *call)
{
    return plan_rows_of(call, (const lk_type[]){LK_F32, LK_F16, LK_BF16, 0});
}

outcome plan_number_rows(job *call)
{
    return plan_rows_of(call, (const lk_type[]){LK_F32, LK_F16, LK_BF16, LK_I32, LK_I64, 0});
}

outcome require_sums_to_fit(const tensor *in, bool running)
{
    if (!LKI_IS_INTEGER(in->type) || !in->data)
        return DONE;
    int64_t columns = size_from_end(&in->shape, 1);
    bool narrow = in->type == LK_I32;
    __int128 sum = 0;
    for (int64_t i = 0, count = count_of(&in->shape); i < count; i++) {
        sum = (i % columns ? sum : 0) +
              (narrow ? ((int32_t *)in->data)[i] : ((int64_t *)in->data)[i]);
        if ((running || (i + 1) % columns == 0) && sum != (narrow ? (int32_t)sum : (int64_t)sum))
            return REFUSE("%s: row %" PRId64 " has a sum that %s cannot hold%s", in->name,
                          i / columns, lk_type_name(in->type), narrow ? "; add --dtype i64" : "");
    }
    return DONE;
}

double slack_per_term(lk_type type)
{
    return LKI_IS_INTEGER(type) ? 0x1p-48 : 0x1p-20;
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
