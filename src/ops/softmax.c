#include "ops/rows.h"

SHIPPED_KERNEL(softmax_f16);
SHIPPED_KERNEL(softmax_f32);

lk_status lk_softmax(lk_stream *stream, lk_type type, void *out, const void *in, int64_t rows, int64_t columns)
{
    REQUIRE(stream);
    if (type != LK_F32 && type != LK_F16)
        return UNSUPPORTED_TYPE("softmax", type, "f32 or f16");
    int64_t count;
    TRY(lki_count_elements("softmax", rows, columns, 1, &count));
    TRY(lki_check_operands("softmax", (operand){"out", out, type, count}, (operand){"in", in, type, count}, true));
    if (count == 0)
        return LK_OK;
    row_arguments args = {.out = out, .in = in, .rows = rows, .columns = columns};
    return lk_launch(stream, type == LK_F16 ? &softmax_f16 : &softmax_f32, lki_row_grid(stream, rows, columns), &args, sizeof args);
}
