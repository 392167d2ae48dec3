#include "ops/common/rows.h"

FLOAT_INSTANCES(scan);

lk_status lk_scan_rows(lk_stream *stream, lk_type type, void *out, const void *in, int64_t rows,
                       int64_t columns)
{
    return lki_map_rows("scan", scan_instances, stream, type,
                        (row_arguments){out, in, rows, columns});
}
