/* The small steps of a transformer's layer. Include <lanekit/ops.h> for them.
 *
 * Only the device reads indices, positions and slots, and any values are safe there. All arithmetic
 * is in f32 and in a fixed order, so results repeat bit for bit. */
#ifndef LANEKIT_OPS_LAYERS_H
#define LANEKIT_OPS_LAYERS_H

#include <lanekit/activation.h>
#include <lanekit/ops/attention.h>
#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

/* Applies rotary position embeddings to Q and K, and writes K and V to a paged cache, in one
 * launch. A pair (x, y) becomes (x cos - y sin, y cos + x sin). Start from LK_ROPE_PROBLEM. */
typedef struct lk_rope_problem {
    size_t struct_size;
    lk_type type; /* of qkv and q: f32, f16 or bf16 */
    int64_t tokens, heads;
    int64_t kv_heads;   /* if zero, there is only Q, and no cache */
    int64_t dim;        /* of a head of Q or K */
    int64_t v_dim;      /* of a head of V; if zero, `dim` */
    int64_t rotary_dim; /* this many values at a head's start are rotated; even; if zero, `dim` */
    bool interleaved;   /* pair i is values 2 i and 2 i + 1, rather than i and i + rotary_dim / 2 */
    const void *qkv;    /* a row for each token: the heads of Q, then those of K, then those of V */
    int64_t pitch;      /* elements from row to row of qkv; if zero, a row's length */
    void *q;            /* tokens x heads x dim; it may be qkv if that is packed and holds only Q */

    /* Each token's position, or NULL for 0, 1, 2 and so on, picks a row of the two tables. Outside
     * the tables, the cosine and the sine count as zero. */
    const int32_t *positions;
    const float *cosines, *sines; /* table_rows x (rotary_dim / 2) */
    int64_t table_rows;

    /* Each token's slot is page * page_size + row, or NULL for 0, 1, 2 and so on. A slot outside
     * the cache is skipped. Two tokens must not share one inside it. */
    const int32_t *slots;
    void *k_cache, *v_cache; /* pages x kv_heads x page_size x dim, or x v_dim */
    int64_t pages, page_size;
    lk_attention_strides k_strides, v_strides; /* `batch` is the stride from page to page */
    lk_type cache_type;                        /* also e4m3 or e4m3fnuz; if zero, `type` */
    float k_scale, v_scale; /* the cache gets value / scale, saturated; if zero, 1 */
} lk_rope_problem;

#if LKI_HAS_CONSTEXPR
static constexpr lk_rope_problem lki_rope_defaults()
{
    lk_rope_problem problem = {};
    problem.struct_size = sizeof problem;
    return problem;
}
#define LK_ROPE_PROBLEM {lki_rope_defaults()}
#else
#define LK_ROPE_PROBLEM {.struct_size = sizeof(lk_rope_problem)}
#endif

LK_API lk_status lk_rope(lk_stream *stream, const lk_rope_problem *problem);

/* Computes activation(gate) * up, in f32, f16 or bf16. `out` is rows x columns, and a row of `in`
 * is twice as long: all its gates and then its ups, or if `interleaved` a gate and its up in turn.
 */
LK_API lk_status lk_gated_activation(lk_stream *stream, lk_activation activation, lk_type type,
                                     void *out, const void *in, int64_t rows, int64_t columns,
                                     bool interleaved);

/* Copies row indices[i] of `in` to row i of `out`, for any type. The indices are i32 or i64, and
 * one outside `in` gives a row of zeros. */
LK_API lk_status lk_gather(lk_stream *stream, lk_type type, void *out, const void *in,
                           lk_type index_type, const void *indices, int64_t rows, int64_t in_rows,
                           int64_t columns);

/* Row i of `out` is the sum over j of weights[i][j] times row indices[i][j] of `in`, in f32, f16 or
 * bf16. Both lists are rows x k. An index outside `in` adds nothing, and NULL weights are ones. */
LK_API lk_status lk_gather_sum(lk_stream *stream, lk_type type, void *out, const void *in,
                               const int32_t *indices, const float *weights, int64_t rows,
                               int64_t k, int64_t in_rows, int64_t columns);

#define LK_MAX_TOP_K 64

/* Finds the k largest logits of each row, largest first, and their shares of the row's softmax. The
 * first of a tie wins. A NaN ranks as infinity, and either makes the row's weights NaN. A row of
 * nothing but -infinity gets weights of zero. Start from LK_TOP_K_SOFTMAX_PROBLEM. */
typedef struct lk_top_k_softmax_problem {
    size_t struct_size;
    lk_type type; /* of the logits: f32, f16 or bf16 */
    int64_t rows, columns;
    int64_t k;          /* from 1 to `columns`, and at most LK_MAX_TOP_K */
    const void *logits; /* rows x columns */
    float *weights;     /* rows x k */
    int32_t *choices;   /* rows x k: the columns that were chosen */
    bool renormalize;   /* the softmax is over the k chosen alone, so that their weights sum to 1 */
} lk_top_k_softmax_problem;

#if LKI_HAS_CONSTEXPR
static constexpr lk_top_k_softmax_problem lki_top_k_softmax_defaults()
{
    lk_top_k_softmax_problem problem = {};
    problem.struct_size = sizeof problem;
    return problem;
}
#define LK_TOP_K_SOFTMAX_PROBLEM {lki_top_k_softmax_defaults()}
#else
#define LK_TOP_K_SOFTMAX_PROBLEM {.struct_size = sizeof(lk_top_k_softmax_problem)}
#endif

LK_API lk_status lk_top_k_softmax(lk_stream *stream, const lk_top_k_softmax_problem *problem);

/* Sorts tokens x k choices of a group by that group, and keeps their order within each.
 *
 * `ends`, one for each group, and `row_numbers`, the token of each sorted choice, are what
 * lk_grouped_gemm takes. `places`, tokens x k, says where each choice went, and so is the indices
 * for lk_gather_sum. A choice outside the groups is dropped: its place is -1, and so are the row
 * numbers past the last end. */
LK_API lk_status lk_sort_choices(lk_stream *stream, int32_t *ends, int32_t *row_numbers,
                                 int32_t *places, const int32_t *choices, int64_t tokens, int64_t k,
                                 int64_t groups);

LKI_END_C

#endif
