#include "ops/common/runs.h"
#include "top_k_softmax/arguments.h"

SHIPPED_KERNEL(top_k_softmax_any);

enum { MAX_COLUMNS = 1 << 30 };
LK_STATIC_ASSERT(LK_MAX_TOP_K == TOP_K_LANES * TOP_K_PER_LANE, "a team holds all of its choices");

lk_status lk_top_k_softmax(lk_stream *stream, const lk_top_k_softmax_problem *problem)
{
    REQUIRE(stream);
    REQUIRE(problem);
    lk_top_k_softmax_problem p = LK_TOP_K_SOFTMAX_PROBLEM;
    TRY(lki_read_problem("top_k_softmax", "LK_TOP_K_SOFTMAX_PROBLEM", &p, problem,
                         offsetof(lk_top_k_softmax_problem, renormalize)));
    TRY(lki_check_float_type("top_k_softmax", p.type));
    int64_t logits;
    TRY(lki_count_elements("top_k_softmax", p.rows, p.columns, 1, &logits));
    if (p.columns > MAX_COLUMNS)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "top_k_softmax: a row has %" PRId64 " logits, of 2^30 at most", p.columns);
    if (p.k < 1 || p.k > p.columns || p.k > LK_MAX_TOP_K)
        return INVALID("top_k_softmax: k is %" PRId64 ", and must be from 1 to the row's %" PRId64
                       " logits, and at most %d",
                       p.k, p.columns, LK_MAX_TOP_K);
    const operand tensors[] = {{"weights", p.weights, LK_F32, p.rows * p.k},
                               {"choices", p.choices, LK_I32, p.rows * p.k},
                               {"logits", p.logits, p.type, logits}};
    TRY(lki_check_apart("top_k_softmax", tensors, 2, 3));
    if (p.rows == 0)
        return LK_OK;
    top_k_softmax_arguments args = {.weights = p.weights,
                                    .choices = p.choices,
                                    .logits = p.logits,
                                    .rows = p.rows,
                                    .columns = (int)p.columns,
                                    .k = (int)p.k,
                                    .renormalize = p.renormalize,
                                    .type = p.type};
    return lk_launch(stream, &top_k_softmax_any,
                     lk_grid_flat(lk_ceil_div(p.rows, THREADS / TOP_K_LANES)), &args, sizeof args);
}
