#include "binding.h"

namespace
{

lk_attention_problem attention_of(const nb::kwargs &given)
{
    lk_attention_problem problem = LK_ATTENTION_PROBLEM;
    TAKE(type), TAKE(kv_type), TAKE(q), TAKE(k), TAKE(v), TAKE(out), TAKE(lse);
    TAKE(batch), TAKE(heads), TAKE(kv_heads), TAKE(q_length), TAKE(kv_length);
    TAKE(dim), TAKE(v_dim), TAKE(q_strides), TAKE(k_strides), TAKE(v_strides);
    TAKE(causal), TAKE(causal_from_start), TAKE(window), TAKE(q_lengths), TAKE(kv_lengths);
    TAKE(scale), TAKE(k_scale), TAKE(v_scale), TAKE(softcap), TAKE(sinks), TAKE(bias);
    TAKE(bias_shares_batch), TAKE(bias_shares_heads), TAKE(bias_shares_queries);
    TAKE(q_starts), TAKE(kv_starts), TAKE(q_tokens), TAKE(kv_tokens);
    TAKE(page_table), TAKE(pages), TAKE(page_size);
    TAKE(split_keys), TAKE(workspace), TAKE(workspace_bytes), TAKE(kernel);
    take(given, "user0", problem.user[0]);
    take(given, "user1", problem.user[1]);
    return problem;
}

size_t attention_workspace(Device &device, const nb::kwargs &given)
{
    lk_attention_problem problem = attention_of(given);
    check(lk_attention_choose(device.handle.get(), &problem));
    return problem.workspace_bytes;
}

Work attention(const nb::kwargs &given)
{
    lk_attention_problem problem = attention_of(given);
    return {[problem](lk_stream *stream) { return lk_attention(stream, &problem); }};
}

} // namespace

void bind_attention(nb::module_ &module)
{
    module.def("attention_workspace", attention_workspace);
    module.def("attention", attention);
}
