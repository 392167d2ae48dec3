/* Fused attention. Include <lanekit/ops.h> for it. */
#ifndef LANEKIT_OPS_ATTENTION_H
#define LANEKIT_OPS_ATTENTION_H

#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

/* Strides count elements. If all three are zero, the tensor is packed. */
typedef struct lk_attention_strides {
    int64_t batch, head, row;
} lk_attention_strides;

/* Computes softmax(scale * Q K^T + bias) V in one pass. A query that sees no key gives zeros. Start
 * from LK_ATTENTION_PROBLEM, whose zeros leave every option off.
 *
 * Only the device reads the lengths, starts and page table, and any values are safe there. A length
 * or start is clamped to its tensor, and a page number outside the cache stands for zeros. */
typedef struct lk_attention_problem {
    size_t struct_size;
    lk_type type; /* f16 or bf16 */
    bool causal;  /* The last query sees every key, and each before it one fewer. */
    int64_t batch, heads;
    int64_t kv_heads; /* Neighbouring heads share one of these. If zero, there are `heads`. */
    int64_t q_length, kv_length; /* These are the lengths of the longest sequences. */
    int64_t dim;                 /* a multiple of 8, up to 256 */
    const void *q;               /* batch x heads x q_length x dim */
    const void *k, *v;           /* batch x kv_heads x kv_length x dim, and x v_dim */
    void *out;                   /* batch x heads x q_length x v_dim */
    lk_attention_strides q_strides, k_strides, v_strides, out_strides;
    float scale; /* If zero, it is 1 / sqrt(dim). */
    /* If not NULL, these give each sequence its own length. What lies beyond is not read. */
    const int32_t *q_lengths, *kv_lengths;
    /* If not NULL, this receives the log of each query's sum of exponentials, its sink's included.
     * It is batch x heads x q_length, or q_tokens x heads with q_starts. */
    float *lse;

    int64_t v_dim; /* a multiple of 8, up to 256. If zero, it is `dim`. */
    /* A query sees only this many keys, which end at its own. A window implies `causal`. */
    int64_t window;
    /* The first query's own key is the first key, and not the last query's the last. This implies
     * `causal` too. */
    bool causal_from_start;
    float softcap;      /* If not zero, each scaled score x becomes softcap * tanh(x / softcap). */
    const float *sinks; /* Each head has one more score, which is not scaled and has no value. */
    /* The bias has Q's type, is packed, and is added after the soft cap. It is batch x heads x
     * q_length x kv_length, but each of the first three that is shared has a size of 1. */
    const void *bias;
    bool bias_shares_batch, bias_shares_heads, bias_shares_queries;

    /* These hold batch + 1 numbers: sequence s has the tokens from starts[s] to before
     * starts[s + 1]. Q and the output, or K and V, are then tokens x heads x size, and their batch
     * stride is ignored. Tokens that belong to no sequence are left alone. */
    const int32_t *q_starts, *kv_starts;
    int64_t q_tokens, kv_tokens;

    /* With a page table, K and V are pages x kv_heads x page_size x size, and their batch stride
     * leads from page to page. Key j of sequence s lies in page page_table[s][j / page_size]. The
     * table is batch x ceil(kv_length / page_size), unless page_table_pitch gives longer rows. */
    const int32_t *page_table;
    int64_t pages, page_size, page_table_pitch;
    lk_type kv_type;        /* K and V may be e4m3 or e4m3fnuz. If zero, they are of `type`. */
    float k_scale, v_scale; /* These multiply what K and V hold. A zero stands for 1. */

    /* The keys are split into this many parts, which run side by side and are merged in a fixed
     * order. If it is zero, the library picks a number that the workspace has room for. */
    int64_t split_keys;
    void *workspace; /* device memory, aligned to 16 bytes, or NULL */
    size_t workspace_bytes;

    const lk_kernel *kernel; /* an instance of kernels/attention.h of your own, or NULL */
    const void *user[2];     /* device pointers for its hook */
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
/* Sets the problem's split_keys, if it is zero, to the library's choice, and its workspace_bytes to
 * what that needs. The tensors' pointers may still be NULL. */
LK_API lk_status lk_attention_choose(lk_device *device, lk_attention_problem *problem);

LKI_END_C

#endif
