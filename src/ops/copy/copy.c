#include "copy/arguments.h"
#include "ops/common/operands.h"

SHIPPED_KERNEL(copy_f16);
SHIPPED_KERNEL(copy_f32);

lk_status lk_copy(lk_stream *stream, lk_type type, void *out, const void *in, int64_t count)
{
    REQUIRE(stream);
    int64_t element = (int64_t)lk_type_bytes(type);
    if (element == 0)
        return UNSUPPORTED_TYPE("copy", type, "an lk_type");
    TRY(lki_count_elements("copy", count, 1, 1, &count));
    TRY(lki_check_operands("copy", (operand){"out", out, type, count},
                           (operand){"in", in, type, count}, false));
    if (count == 0 || element == 1)
        return lk_memcpy(stream, out, in, (size_t)count);
    copy_arguments args = {out, in, element == 8 ? 2 * count : count};
    return lk_launch(stream, element == 2 ? &copy_f16 : &copy_f32,
                     lk_grid_flat(lk_ceil_div(count * element, COPY_BLOCK_BYTES)), &args,
                     sizeof args);
}
