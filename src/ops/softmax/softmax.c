#include "ops/common/rows.h"

FLOAT_INSTANCES(softmax);

lk_status lk_softmax(lk_stream *stream, lk_type type, void *out, const void *in, int64_t rows,
                     int64_t columns)
{
    TRY(lki_check_float_type("softmax", type));
    return lki_map_rows("softmax", softmax_instances, stream, type,
                        (row_arguments){out, in, rows, .columns = columns});
}
