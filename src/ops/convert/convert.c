#include "convert/arguments.h"
#include "ops/common/operands.h"

#include <float.h>

SHIPPED_KERNEL(convert_any);

static float largest_of(lk_type type)
{
    return type == LK_F32 ? FLT_MAX : lki_soft_decode(type, lki_format_of(type).largest);
}

static lk_status convert(lk_stream *stream, lk_type out_type, void *out, lk_type in_type,
                         const void *in, int64_t count, bool saturates)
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
    if (in_type == out_type && !saturates)
        return lk_copy(stream, in_type, out, in, count);
    convert_arguments args = {out,      in,      count,
                              out_type, in_type, saturates ? largest_of(out_type) : 0};
    return lk_launch(stream, &convert_any,
                     lk_grid_flat(lk_ceil_div(count, THREADS * CONVERT_WIDTH)), &args, sizeof args);
}

lk_status lk_convert(lk_stream *stream, lk_type out_type, void *out, lk_type in_type,
                     const void *in, int64_t count)
{
    return convert(stream, out_type, out, in_type, in, count, false);
}

lk_status lk_convert_saturating(lk_stream *stream, lk_type out_type, void *out, lk_type in_type,
                                const void *in, int64_t count)
{
    return convert(stream, out_type, out, in_type, in, count, true);
}
