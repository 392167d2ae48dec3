/* The operations on rows, whose kernels are built on device/row.h. */
#include "arguments.h"
#include "ops/operands.h"

#include <math.h>

FLOAT_INSTANCES(softmax);
FLOAT_INSTANCES(normalize);
FLOAT_INSTANCES(reduce);
FLOAT_INSTANCES(scan);

static lk_status check_input(const char *operation, lk_type type, row_arguments args, operand *in)
{
    TRY(lki_check_float_type(operation, type));
    *in = (operand){"in", args.in, type, 0};
    return lki_count_elements(operation, args.rows, args.columns, 1, &in->elements);
}

static lk_grid grid_for(const lk_stream *stream, row_arguments args)
{
    int waves = THREADS / lk_device_describe(lk_stream_device(stream))->wave_size;
    return lk_grid_flat(args.columns <= WAVE_ROW_LIMIT ? lk_ceil_div(args.rows, waves) : args.rows);
}

static lk_status map_rows(const char *operation, const lk_kernel *const *instances,
                          lk_stream *stream, lk_type type, row_arguments args)
{
    REQUIRE(stream);
    operand in;
    TRY(check_input(operation, type, args, &in));
    TRY(lki_check_operands(operation, (operand){"out", args.out, type, in.elements}, in, true));
    return in.elements == 0
               ? LK_OK
               : lk_launch(stream, instances[type], grid_for(stream, args), &args, sizeof args);
}

lk_status lk_softmax(lk_stream *stream, lk_type type, void *out, const void *in, int64_t rows,
                     int64_t columns)
{
    return map_rows("softmax", softmax_instances, stream, type,
                    (row_arguments){out, in, rows, columns});
}

static lk_status normalize(const char *operation, lk_stream *stream, lk_type type,
                           normalize_arguments args, float eps)
{
    REQUIRE(stream);
    operand in;
    TRY(check_input(operation, type, args.rows, &in));
    if (!(eps >= 0 && eps < INFINITY))
        return INVALID("%s: eps is %g, and must be a number from 0 up", operation, (double)eps);
    args.half_root_eps = sqrtf(eps) / 2;
    int64_t columns = args.rows.columns;
    operand out = {"out", args.rows.out, type, in.elements};
    TRY(lki_check_operands(operation, out, in, true));
    TRY(lki_check_operands(operation, out,
                           (operand){"gamma", args.gamma, type, args.gamma ? columns : 0}, false));
    TRY(lki_check_operands(operation, out,
                           (operand){"beta", args.beta, type, args.beta ? columns : 0}, false));
    return in.elements == 0 ? LK_OK
                            : lk_launch(stream, normalize_instances[type],
                                        grid_for(stream, args.rows), &args, sizeof args);
}

lk_status lk_layernorm(lk_stream *stream, lk_type type, void *out, const void *in,
                       const void *gamma, const void *beta, int64_t rows, int64_t columns,
                       float eps)
{
    normalize_arguments args = {{out, in, rows, columns}, gamma, beta, .centres = true};
    return normalize("layernorm", stream, type, args, eps);
}

lk_status lk_rmsnorm(lk_stream *stream, lk_type type, void *out, const void *in, const void *gamma,
                     int64_t rows, int64_t columns, float eps)
{
    normalize_arguments args = {{out, in, rows, columns}, gamma, .centres = false};
    return normalize("rmsnorm", stream, type, args, eps);
}

lk_status lk_scan_rows(lk_stream *stream, lk_type type, void *out, const void *in, int64_t rows,
                       int64_t columns)
{
    return map_rows("scan", scan_instances, stream, type, (row_arguments){out, in, rows, columns});
}

lk_status lk_reduce_rows(lk_stream *stream, lk_reduction reduction, lk_type type, void *out,
                         const void *in, int64_t rows, int64_t columns)
{
    REQUIRE(stream);
    if ((unsigned)reduction > LK_REDUCE_ARGMAX)
        return INVALID("reduce: %d is not an lk_reduction", (int)reduction);
    reduce_arguments args = {{out, in, rows, columns},
                             reduction == LK_REDUCE_SUM,
                             reduction == LK_REDUCE_MIN,
                             reduction == LK_REDUCE_ARGMAX};
    operand input;
    TRY(check_input("reduce", type, args.rows, &input));
    TRY(lki_count_elements("reduce", rows, 1, 1, &rows));
    TRY(lki_check_operands("reduce", (operand){"out", out, args.gives_index ? LK_I64 : type, rows},
                           input, false));
    if (columns == 0 && !args.sums)
        return INVALID("reduce: the rows are empty, so they have no maximum or minimum");
    if (args.gives_index && columns > 1 << 30)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "reduce: argmax takes rows of up to 2^30 elements, not %" PRId64, columns);
    return rows == 0 ? LK_OK
                     : lk_launch(stream, reduce_instances[type], grid_for(stream, args.rows), &args,
                                 sizeof args);
}
