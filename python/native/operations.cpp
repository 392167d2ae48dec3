#include "binding.h"

namespace
{

lk_gemm_problem gemm_of(const nb::dict &given)
{
    lk_gemm_problem problem = LK_GEMM_PROBLEM;
    TAKE(type), TAKE(out_type), TAKE(m), TAKE(n), TAKE(k), TAKE(a), TAKE(b), TAKE(c);
    TAKE(lda), TAKE(ldb), TAKE(transpose_a), TAKE(transpose_b);
    TAKE(batch), TAKE(a_stride), TAKE(b_stride), TAKE(c_stride);
    TAKE(alpha), TAKE(beta), TAKE(addend), TAKE(bias), TAKE(activation);
    TAKE(a_scales), TAKE(b_scales), TAKE(a_scale_per_row), TAKE(b_scale_per_column);
    TAKE(split_k), TAKE(workspace), TAKE(workspace_bytes), TAKE(kernel);
    TAKE(b_type), TAKE(a_block_scales), TAKE(b_block_scales), TAKE(alpha_f64), TAKE(beta_f64);
    return problem;
}

size_t gemm_workspace(Device &device, const std::string &instance, const nb::kwargs &given)
{
    lk_gemm_problem problem = gemm_of(given);
    problem.instance = instance.empty() ? nullptr : instance.c_str();
    check(lk_gemm_choose(device.handle.get(), &problem));
    return problem.workspace_bytes;
}

Work gemm(const std::string &instance, const nb::kwargs &given)
{
    return {[instance, ready = gemm_of(given)](lk_stream *stream) {
        lk_gemm_problem problem = ready;
        problem.instance = instance.empty() ? nullptr : instance.c_str();
        return lk_gemm(stream, &problem);
    }};
}

Work grouped_gemm(const nb::kwargs &given)
{
    lk_grouped_gemm_problem problem = LK_GROUPED_GEMM_PROBLEM;
    TAKE(type), TAKE(out_type), TAKE(groups), TAKE(m), TAKE(n), TAKE(k), TAKE(a), TAKE(b), TAKE(c);
    TAKE(ends), TAKE(row_numbers), TAKE(a_rows), TAKE(bias), TAKE(activation);
    TAKE(a_scales), TAKE(b_scales), TAKE(a_scale_per_row), TAKE(b_scale_per_column);
    return {[problem](lk_stream *stream) { return lk_grouped_gemm(stream, &problem); }};
}

lk_conv2d_problem conv2d_of(const nb::dict &given)
{
    lk_conv2d_problem problem = LK_CONV2D_PROBLEM;
    TAKE(type), TAKE(out_type), TAKE(in), TAKE(weights), TAKE(out), TAKE(bias), TAKE(activation);
    TAKE(batch), TAKE(height), TAKE(width), TAKE(channels);
    TAKE(filters), TAKE(filter_height), TAKE(filter_width);
    TAKE(stride), TAKE(padding), TAKE(dilation), TAKE(groups);
    return problem;
}

auto conv2d_output_size(const nb::kwargs &given)
{
    lk_conv2d_problem problem = conv2d_of(given);
    int64_t height, width;
    check(lk_conv2d_output_size(&problem, &height, &width));
    return std::tuple(height, width);
}

Work conv2d(const nb::kwargs &given)
{
    return {
        [problem = conv2d_of(given)](lk_stream *stream) { return lk_conv2d(stream, &problem); }};
}

int type_code(const char *name)
{
    lk_type type;
    check(lk_type_parse(name, &type));
    return type;
}

} // namespace

void bind_operations(nb::module_ &module)
{
    BIND(upload), BIND(download), BIND(memset), BIND(stream_synchronize);
    BIND(copy), BIND(convert), BIND(convert_saturating), BIND(permute), BIND(transpose);
    BIND(activate_each), BIND(combine);
    module.def("gemm_workspace", gemm_workspace);
    module.def("gemm", gemm);
    module.def("grouped_gemm", grouped_gemm);
    module.def("conv2d_output_size", conv2d_output_size);
    module.def("conv2d", conv2d);
    module.def("type_code", type_code);
}
