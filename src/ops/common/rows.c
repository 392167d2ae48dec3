#include "ops/common/rows.h"

#include <math.h>

lk_status lki_describe_rows(const lk_rows_problem *problem, row_launch *launch)
{
    int64_t elements;
    TRY(lki_count_elements(launch->operation, problem->rows, problem->columns, 1, &elements));
    *launch->args =
        (row_arguments){problem->out, problem->in, problem->rows, .columns = problem->columns};
    launch->type = problem->type;
    launch->tiled[TILED_IN] = (operand){"in", problem->in, problem->type, elements};
    launch->tiled[TILED_OUT] = (operand){"out", problem->out, problem->type, elements};
    launch->workspace = problem->workspace;
    launch->workspace_bytes = problem->workspace_bytes;
    return LK_OK;
}

lk_status lki_map_rows(const char *operation, const lk_kernel *kernel, lk_stream *stream,
                       const lk_rows_problem *problem)
{
    REQUIRE(stream);
    row_arguments args;
    row_launch launch = {operation, kernel, .args = &args, .argument_bytes = sizeof args};
    TRY(lki_describe_rows(problem, &launch));
    TRY(lki_check_operands(operation, launch.tiled[TILED_OUT], launch.tiled[TILED_IN], true));
    return launch.tiled[TILED_IN].elements == 0 ? LK_OK : lki_launch_rows(stream, &launch);
}

operand lki_optional_operand(const char *name, const void *pointer, lk_type type, int64_t elements)
{
    return (operand){name, pointer, type, pointer ? elements : 0};
}

lk_status lki_check_norm(const char *operation, lk_type type, lk_type weight_type, float eps)
{
    TRY(lki_check_float_type(operation, type));
    if (weight_type != type && weight_type != LK_F32)
        return UNSUPPORTED_TYPE(operation, weight_type, "weights of f32 or of the rows' type");
    if (!(eps >= 0 && eps < INFINITY))
        return INVALID("%s: eps is %g, and must be a number from 0 up", operation, (double)eps);
    return LK_OK;
}
