#include "ops/common/rows.h"
#include "reduce/arguments.h"

NUMBER_INSTANCES(reduce);

lk_status lk_reduce_rows(lk_stream *stream, lk_reduction reduction, lk_type type, void *out,
                         const void *in, int64_t rows, int64_t columns)
{
    REQUIRE(stream);
    if ((unsigned)reduction > LK_REDUCE_ARGMAX)
        return INVALID("reduce: %d is not an lk_reduction", (int)reduction);
    reduce_arguments args = {{out, in, rows, .columns = columns},
                             reduction == LK_REDUCE_SUM,
                             reduction == LK_REDUCE_MIN,
                             reduction == LK_REDUCE_ARGMAX};
    operand input;
    TRY(lki_check_number_type("reduce", type));
    TRY(lki_check_rows("reduce", type, args.rows, &input));
    TRY(lki_count_elements("reduce", rows, 1, 1, &rows));
    if (columns == 0 && !args.sums)
        return INVALID("reduce: the rows are empty, so they have no maximum or minimum");
    if (args.gives_index && columns > 1 << 30)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "reduce: argmax takes rows of up to 2^30 elements, not %" PRId64, columns);
    TRY(lki_check_operands("reduce", (operand){"out", out, args.gives_index ? LK_I64 : type, rows},
                           input, false));
    return rows == 0 ? LK_OK
                     : lk_launch(stream, reduce_instances[type],
                                 lki_grid_for_rows(stream, args.rows), &args, sizeof args);
}
