#include "ops/common/rows.h"

FLOAT_INSTANCES(softmax);

lk_status lki_softmax(lk_stream *stream, const lk_rows_problem *problem)
{
    TRY(lki_check_float_type("softmax", problem->type));
    return lki_map_rows("softmax", softmax_instances[problem->type], stream, problem);
}

lk_status lk_softmax(lk_stream *stream, lk_type type, void *out, const void *in, int64_t rows,
                     int64_t columns)
{
    lk_rows_problem problem = {
        .type = type, .rows = rows, .columns = columns, .in = in, .out = out};
    return lki_softmax(stream, &problem);
}
