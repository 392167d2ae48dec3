#include "binding.h"

namespace
{

size_t rows_workspace(Device &device, int64_t rows, int64_t columns)
{
    size_t bytes;
    check(lk_rows_workspace(device.handle.get(), rows, columns, &bytes));
    return bytes;
}

Work rows(const nb::kwargs &given)
{
    lk_rows_problem problem = LK_ROWS_PROBLEM;
    TAKE(operation), TAKE(type), TAKE(rows), TAKE(columns), TAKE(in), TAKE(out), TAKE(reduction);
    TAKE(weight_type), TAKE(gamma), TAKE(beta), TAKE(eps), TAKE(workspace), TAKE(workspace_bytes);
    return {[problem](lk_stream *stream) { return lk_rows(stream, &problem); }};
}

Work add_rmsnorm(const nb::kwargs &given)
{
    lk_add_rmsnorm_problem problem = LK_ADD_RMSNORM_PROBLEM;
    TAKE(type), TAKE(weight_type), TAKE(out_type), TAKE(eps), TAKE(rows), TAKE(columns);
    TAKE(x), TAKE(residual), TAKE(gamma), TAKE(sum), TAKE(out), TAKE(scale), TAKE(row_scales);
    TAKE(workspace), TAKE(workspace_bytes);
    return {[problem](lk_stream *stream) { return lk_add_rmsnorm(stream, &problem); }};
}

} // namespace

void bind_rows(nb::module_ &module)
{
    module.def("rows", rows);
    module.def("rows_workspace", rows_workspace);
    module.def("add_rmsnorm", add_rmsnorm);
}
