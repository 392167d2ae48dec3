#include "ops/common/rows.h"
#include "reduce/arguments.h"

NUMBER_INSTANCES(reduce);

lk_status lki_reduce(lk_stream *stream, const lk_rows_problem *problem)
{
    REQUIRE(stream);
    if ((unsigned)problem->reduction > LK_REDUCE_ARGMAX)
        return INVALID("reduce: %d is not an lk_reduction", (int)problem->reduction);
    TRY(lki_check_number_type("reduce", problem->type));
    reduce_arguments args = {.sums = problem->reduction == LK_REDUCE_SUM,
                             .finds_least = problem->reduction == LK_REDUCE_MIN,
                             .gives_index = problem->reduction == LK_REDUCE_ARGMAX};
    row_launch launch = {"reduce", reduce_instances[problem->type], .args = &args.rows,
                         .argument_bytes = sizeof args, .gives_one_result_per_row = true};
    TRY(lki_describe_rows(problem, &launch));
    operand out = {"out", problem->out, args.gives_index ? LK_I64 : problem->type, 0};
    TRY(lki_count_elements("reduce", problem->rows, 1, 1, &out.elements));
    if (problem->columns == 0 && !args.sums)
        return INVALID("reduce: the rows are empty, so they have no maximum or minimum");
    if (args.gives_index && problem->columns > 1 << 30)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "reduce: argmax takes rows of up to 2^30 elements, not %" PRId64,
                    problem->columns);
    TRY(lki_check_operands("reduce", out, launch.tiled[TILED_IN], false));
    launch.tiled[TILED_OUT] = (operand){0};
    launch.others[0] = out;
    return problem->rows == 0 ? LK_OK : lki_launch_rows(stream, &launch);
}

lk_status lk_reduce_rows(lk_stream *stream, lk_reduction reduction, lk_type type, void *out,
                         const void *in, int64_t rows, int64_t columns)
{
    lk_rows_problem problem = {.type = type,
                               .rows = rows,
                               .columns = columns,
                               .in = in,
                               .out = out,
                               .reduction = reduction};
    return lki_reduce(stream, &problem);
}
