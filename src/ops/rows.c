/* The operations on rows, whose kernels are built on device/row.h. */
#include "arguments.h"
#include "ops/operands.h"

/* An operation's instances for f32, f16 and bf16. */
#define INSTANCES(name)                                  \
    SHIPPED_KERNEL(name##_f32);                          \
    SHIPPED_KERNEL(name##_f16);                          \
    SHIPPED_KERNEL(name##_bf16);                         \
    static const lk_kernel *const name##_instances[] = { \
        [LK_F32] = &name##_f32, [LK_F16] = &name##_f16, [LK_BF16] = &name##_bf16}
INSTANCES(softmax);
INSTANCES(reduce);
INSTANCES(scan);

static lk_status check_input(const char *operation, lk_type type, row_arguments args, operand *in)
{
    if (type != LK_F32 && type != LK_F16 && type != LK_BF16)
        return UNSUPPORTED_TYPE(operation, type, "f32, f16 or bf16");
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
