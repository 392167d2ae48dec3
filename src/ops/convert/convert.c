#include "convert/arguments.h"
#include "ops/common/operands.h"

SHIPPED_KERNEL(convert_any);

lk_status lk_convert(lk_stream *stream, lk_type out_type, void *out, lk_type in_type,
                     const void *in, int64_t count)
{
    REQUIRE(stream);
    if (!LKI_IS_FLOAT(in_type))
        return UNSUPPORTED_TYPE("convert", in_type, "a float type");
    if (out_type != LK_F32 && !LKI_IS_SMALL_FLOAT(out_type))
        return UNSUPPORTED_TYPE("convert's output", out_type, "f32 or a smaller float type");
    TRY(lki_count_elements("convert", count, 1, 1, &count));
    TRY(lki_check_operands("convert", (operand){"out", out, out_type, count},
                           (operand){"in", in, in_type, count}, false));
    if (count == 0)
        return LK_OK;
    if (in_type == out_type)
        return lk_copy(stream, in_type, out, in, count);
    convert_arguments args = {out, in, count, out_type, in_type};
    return lk_launch(stream, &convert_any,
                     lk_grid_flat(lk_ceil_div(count, THREADS * CONVERT_WIDTH)), &args, sizeof args);
}
