#include "ops/common/rows.h"

NUMBER_INSTANCES(scan);

lk_status lk_scan_rows(lk_stream *stream, lk_type type, void *out, const void *in, int64_t rows,
                       int64_t columns)
{
    TRY(lki_check_number_type("scan", type));
    return lki_map_rows("scan", scan_instances, stream, type,
                        (row_arguments){out, in, rows, .columns = columns});
}
