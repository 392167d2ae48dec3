#include "ops/common/rows.h"

NUMBER_INSTANCES(scan);

lk_status lki_scan(lk_stream *stream, const lk_rows_problem *problem)
{
    TRY(lki_check_number_type("scan", problem->type));
    return lki_map_rows("scan", scan_instances[problem->type], stream, problem);
}

lk_status lk_scan_rows(lk_stream *stream, lk_type type, void *out, const void *in, int64_t rows,
                       int64_t columns)
{
    lk_rows_problem problem = {
        .type = type, .rows = rows, .columns = columns, .in = in, .out = out};
    return lki_scan(stream, &problem);
}
