/* Fused attention. Include <lanekit/ops.h> for it. */
#ifndef LANEKIT_OPS_ATTENTION_H
#define LANEKIT_OPS_ATTENTION_H

#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

/* In elements. If all three are zero, the tensor is packed. */
typedef struct lk_attention_strides {
    int64_t batch, head, row;
} lk_attention_strides;

/* softmax(scale * Q K^T) V, fused. A query that sees no key gives zeros. Start from
 * LK_ATTENTION_PROBLEM. */
typedef struct lk_attention_problem {
    size_t struct_size;
    lk_type type; /* f16 or bf16 */
    bool causal;  /* the last query sees every key, and each before it one fewer */
    int64_t batch, heads;
    int64_t kv_heads; /* divides `heads`, whose neighbours share one; if zero, as many */
    int64_t q_length, kv_length;
    int64_t dim;       /* 64 or 128 */
    const void *q;     /* batch x heads x q_length x dim */
    const void *k, *v; /* batch x kv_heads x kv_length x dim */
    void *out;         /* as q */
    lk_attention_strides q_strides, k_strides, v_strides, out_strides;
    float scale;                           /* if zero, 1 / sqrt(dim) */
    const int32_t *q_lengths, *kv_lengths; /* each sequence's own, or NULL; the rest is not read */
    float *lse; /* or NULL: the log of each query's sum of exponentials, batch x heads x q_length */
} lk_attention_problem;

#if LKI_HAS_CONSTEXPR
static constexpr lk_attention_problem lki_attention_defaults()
{
    lk_attention_problem problem = {};
    problem.struct_size = sizeof problem;
    return problem;
}
#define LK_ATTENTION_PROBLEM {lki_attention_defaults()}
#else
#define LK_ATTENTION_PROBLEM {.struct_size = sizeof(lk_attention_problem)}
#endif

LK_API lk_status lk_attention(lk_stream *stream, const lk_attention_problem *problem);

LKI_END_C

#endif
