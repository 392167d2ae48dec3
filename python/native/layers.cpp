#include "binding.h"

namespace
{

Work rope(const nb::kwargs &given)
{
    lk_rope_problem problem = LK_ROPE_PROBLEM;
    TAKE(type), TAKE(tokens), TAKE(heads), TAKE(kv_heads), TAKE(dim), TAKE(v_dim);
    TAKE(rotary_dim), TAKE(interleaved), TAKE(qkv), TAKE(pitch), TAKE(q);
    TAKE(positions), TAKE(cosines), TAKE(sines), TAKE(table_rows);
    TAKE(slots), TAKE(k_cache), TAKE(v_cache), TAKE(pages), TAKE(page_size);
    TAKE(k_strides), TAKE(v_strides), TAKE(cache_type), TAKE(k_scale), TAKE(v_scale);
    return {[problem](lk_stream *stream) { return lk_rope(stream, &problem); }};
}

Work top_k_softmax(const nb::kwargs &given)
{
    lk_top_k_softmax_problem problem = LK_TOP_K_SOFTMAX_PROBLEM;
    TAKE(type), TAKE(rows), TAKE(columns), TAKE(k);
    TAKE(logits), TAKE(weights), TAKE(choices), TAKE(renormalize);
    return {[problem](lk_stream *stream) { return lk_top_k_softmax(stream, &problem); }};
}

lk_pool2d_problem pool2d_of(const nb::dict &given)
{
    lk_pool2d_problem problem = LK_POOL2D_PROBLEM;
    TAKE(pooling), TAKE(type), TAKE(in), TAKE(out);
    TAKE(batch), TAKE(height), TAKE(width), TAKE(channels);
    TAKE(window), TAKE(stride), TAKE(padding), TAKE(dilation);
    TAKE(ceil_mode), TAKE(exclude_padding);
    return problem;
}

auto pool2d_output_size(const nb::kwargs &given)
{
    lk_pool2d_problem problem = pool2d_of(given);
    int64_t height, width;
    check(lk_pool2d_output_size(&problem, &height, &width));
    return std::tuple(height, width);
}

Work pool2d(const nb::kwargs &given)
{
    return {
        [problem = pool2d_of(given)](lk_stream *stream) { return lk_pool2d(stream, &problem); }};
}

} // namespace

void bind_layers(nb::module_ &module)
{
    BIND(gated_activation), BIND(gather), BIND(gather_sum), BIND(sort_choices);
    module.def("rope", rope);
    module.def("top_k_softmax", top_k_softmax);
    module.def("pool2d_output_size", pool2d_output_size);
    module.def("pool2d", pool2d);
}
