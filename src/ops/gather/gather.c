#include "gather/arguments.h"
#include "ops/common/runs.h"

SHIPPED_KERNEL(gather_any);
SHIPPED_KERNEL(gather_sum_any);

enum { MAX_TERMS = 1 << 30 };

lk_status lk_gather(lk_stream *stream, lk_type type, void *out, const void *in, lk_type index_type,
                    const void *indices, int64_t rows, int64_t in_rows, int64_t columns)
{
    REQUIRE(stream);
    if (lk_type_bytes(type) == 0)
        return UNSUPPORTED_TYPE("gather", type, "an lk_type");
    if (index_type != LK_I32 && index_type != LK_I64)
        return UNSUPPORTED_TYPE("gather", index_type, "indices of i32 or i64");
    operand tensors[] = {
        {"out", out, type, 0}, {"in", in, type, 0}, {"indices", indices, index_type, rows}};
    TRY(lki_count_elements("gather", rows, columns, 1, &tensors[0].elements));
    TRY(lki_count_elements("gather", in_rows, columns, 1, &tensors[1].elements));
    if (tensors[0].elements == 0)
        return LK_OK;
    gather_arguments args = {.out = out,
                             .in = in,
                             .indices = indices,
                             .in_rows = in_rows,
                             .row_bytes = columns * (int64_t)lk_type_bytes(type),
                             .index_type = index_type};
    TRY(lki_plan_runs("gather", rows, lk_ceil_div(args.row_bytes, VECTOR_BYTES), &args.grid));
    TRY(lki_check_apart("gather", tensors, 1, 3));
    return lki_launch_runs(stream, &gather_any, args.grid, GATHER_VECTORS, &args, sizeof args);
}

lk_status lk_gather_sum(lk_stream *stream, lk_type type, void *out, const void *in,
                        const int32_t *indices, const float *weights, int64_t rows, int64_t k,
                        int64_t in_rows, int64_t columns)
{
    REQUIRE(stream);
    TRY(lki_check_float_type("gather_sum", type));
    if ((uint64_t)k > MAX_TERMS)
        return INVALID("gather_sum: k is %" PRId64 ", and must be from 0 to 2^30", k);
    int64_t outputs, inputs, terms;
    TRY(lki_count_elements("gather_sum", rows, columns, 1, &outputs));
    TRY(lki_count_elements("gather_sum", in_rows, columns, 1, &inputs));
    TRY(lki_count_elements("gather_sum", rows, k, 1, &terms));
    gather_sum_arguments args = {.out = out,
                                 .in = in,
                                 .indices = indices,
                                 .weights = weights,
                                 .in_rows = in_rows,
                                 .columns = columns,
                                 .k = (int)k,
                                 .type = type};
    TRY(lki_plan_runs("gather_sum", rows, lk_ceil_div(columns, RUN), &args.grid));
    const operand tensors[] = {{"out", out, type, outputs},
                               {"in", in, type, inputs},
                               {"indices", indices, LK_I32, terms},
                               {"weights", weights, LK_F32, weights ? terms : 0}};
    TRY(lki_check_apart("gather_sum", tensors, 1, 4));
    return lki_launch_runs(stream, &gather_sum_any, args.grid, 1, &args, sizeof args);
}
