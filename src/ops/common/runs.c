#include "ops/common/runs.h"

lk_status lki_plan_runs(const char *operation, int64_t rows, int64_t per_row, run_grid *grid)
{
    int64_t runs;
    TRY(lki_count_elements(operation, rows, per_row, 1, &runs));
    if (runs > INT64_C(1) << 31)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "%s: %" PRId64 " rows of %" PRId64
                    " vectors are over the limit of 2^31 vectors in one call",
                    operation, rows, per_row);
    *grid = (run_grid){(uint32_t)runs, lki_divisor_of(per_row)};
    return LK_OK;
}

lk_status lki_launch_runs(lk_stream *stream, const lk_kernel *kernel, run_grid grid, int per_thread,
                          const void *arguments, size_t argument_bytes)
{
    int64_t blocks = lk_ceil_div(grid.runs, (int64_t)THREADS * per_thread);
    return blocks ? lk_launch(stream, kernel, lk_grid_1d(blocks), arguments, argument_bytes)
                  : LK_OK;
}

lk_status lki_check_apart(const char *operation, const operand *tensors, int outputs, int count)
{
    for (int out = 0; out < outputs; out++)
        for (int other = out + 1; other < count; other++)
            TRY(lki_check_operands(operation, tensors[out], tensors[other], false));
    return LK_OK;
}
