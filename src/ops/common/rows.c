#include "ops/common/rows.h"

#include <math.h>

lk_status lki_check_rows(const char *operation, lk_type type, row_arguments args, operand *in)
{
    *in = (operand){"in", args.in, type, 0};
    return lki_count_elements(operation, args.rows, args.columns, 1, &in->elements);
}

lk_grid lki_grid_for_rows(const lk_stream *stream, row_arguments args)
{
    int waves = THREADS / lk_device_describe(lk_stream_device(stream))->wave_size;
    return lk_grid_flat(args.columns <= WAVE_ROW_LIMIT ? lk_ceil_div(args.rows, waves) : args.rows);
}

lk_status lki_map_rows(const char *operation, const lk_kernel *const *instances, lk_stream *stream,
                       lk_type type, row_arguments args)
{
    REQUIRE(stream);
    operand in;
    TRY(lki_check_rows(operation, type, args, &in));
    TRY(lki_check_operands(operation, (operand){"out", args.out, type, in.elements}, in, true));
    return in.elements == 0 ? LK_OK
                            : lk_launch(stream, instances[type], lki_grid_for_rows(stream, args),
                                        &args, sizeof args);
}

lk_status lki_check_norm(const char *operation, lk_type type, lk_type weight_type, float eps)
{
    TRY(lki_check_float_type(operation, type));
    if (weight_type != type && weight_type != LK_F32)
        return UNSUPPORTED_TYPE(operation, weight_type, "weights of f32 or of the rows' type");
    if (!(eps >= 0 && eps < INFINITY))
        return INVALID("%s: eps is %g, and must be a number from 0 up", operation, (double)eps);
    return LK_OK;
}
