#include "arguments.h"
#include "ops/operands.h"

SHIPPED_KERNEL(transpose_f16);
SHIPPED_KERNEL(transpose_f32);

lk_status lk_transpose(lk_stream *stream, lk_type type, void *out, const void *in, int64_t batch,
                       int64_t rows, int64_t columns)
{
    REQUIRE(stream);
    int64_t element = (int64_t)lk_type_bytes(type), count;
    if (element != 2 && element != 4)
        return UNSUPPORTED_TYPE("transpose", type, "types of 2 or 4 bytes");
    TRY(lki_count_elements("transpose", batch, rows, columns, &count));
    TRY(lki_check_operands("transpose", (operand){"out", out, type, count}, (operand){"in", in, type, count}, false));
    if (count == 0 || rows == 1 || columns == 1)
        return lk_copy(stream, type, out, in, count);
    int side = TRANSPOSE_TILE_BYTES / (int)element;
    TRY(lki_check_pitch("transpose", "in", type, rows, side, columns));
    TRY(lki_check_pitch("transpose", "out", type, columns, side, rows));

    transpose_arguments args = {.rows = rows, .columns = columns};
    int64_t across = lk_ceil_div(columns, side);
    (void)!lk_make_divisor((uint32_t)across, &args.tiles_across);
    for (int64_t done = 0; done < batch; done += LK_MAX_GRID_YZ) {
        args.out = (char *)out + done * rows * columns * element;
        args.in = (const char *)in + done * rows * columns * element;
        lk_grid grid = lk_grid_3d(across * lk_ceil_div(rows, side), lk_clamp_count(batch - done, LK_MAX_GRID_YZ), 1);
        TRY(lk_launch(stream, element == 2 ? &transpose_f16 : &transpose_f32, grid, &args, sizeof args));
    }
    return LK_OK;
}
