#include "binding.h"

namespace
{

Work attention(const nb::kwargs &given)
{
    lk_attention_problem problem = LK_ATTENTION_PROBLEM;
    TAKE(type), TAKE(causal), TAKE(scale), TAKE(q), TAKE(k), TAKE(v), TAKE(out), TAKE(lse);
    TAKE(batch), TAKE(heads), TAKE(kv_heads), TAKE(q_length), TAKE(kv_length), TAKE(dim);
    TAKE(q_strides), TAKE(k_strides), TAKE(v_strides), TAKE(q_lengths), TAKE(kv_lengths);
    return {[problem](lk_stream *stream) { return lk_attention(stream, &problem); }};
}

} // namespace

void bind_attention(nb::module_ &module)
{
    module.def("attention", attention);
}
