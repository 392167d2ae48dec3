#include "ops/attention/checks.h"

#include <lanekit/math.h>

#include <math.h>

enum { MAX_LENGTH = 1 << 29, MAX_DIM = 256, MAX_PARTS = 4096 };
/* A wave reaches the rows of its slab, of which there are at most 16, with 32-bit offsets. */
enum { MAX_FAST_PITCH_BYTES = 1 << 26 };
/* A block reaches up to 128 queries of each head in a group with such offsets too. */
enum { MAX_BLOCK_ROWS = 128, MAX_NEAR_BYTES = 1 << 29 };

static lk_status check_count(const char *name, int64_t count, int64_t most, const char *limit)
{
    if (count < 0 || count > most)
        return INVALID("attention: %s is %" PRId64 ", and must be from 0 to %s", name, count,
                       limit);
    return LK_OK;
}

static lk_status check_dim(const char *name, int64_t dim)
{
    if (dim <= 0 || dim > MAX_DIM || dim % 8 != 0)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "attention takes a %s that is a multiple of 8 up to 256, not %" PRId64, name,
                    dim);
    return LK_OK;
}

static lk_status check_sizes(const lk_attention_problem *p)
{
    int64_t rows;
    TRY(check_dim("dim", p->dim));
    TRY(check_dim("v_dim", p->v_dim));
    TRY(check_count("q_length", p->q_length, MAX_LENGTH, "2^29"));
    TRY(check_count("kv_length", p->kv_length, MAX_LENGTH, "2^29"));
    TRY(check_count("q_tokens", p->q_tokens, INT32_MAX - MAX_LENGTH, "3 * 2^29 - 1"));
    TRY(check_count("kv_tokens", p->kv_tokens, INT32_MAX - MAX_LENGTH - 256, "3 * 2^29 - 257"));
    TRY(check_count("window", p->window, INT64_MAX, "2^63 - 1"));
    TRY(check_count("split_keys", p->split_keys, MAX_PARTS, "4096"));
    TRY(lki_count_elements("attention", p->batch, p->heads, p->q_length, &rows));
    if (p->heads != 0 && (p->kv_heads <= 0 || p->heads % p->kv_heads != 0))
        return INVALID("attention: %" PRId64 " heads do not fall into groups for %" PRId64
                       " heads of keys",
                       p->heads, p->kv_heads);
    if (rows == 0 || p->heads == 0)
        return LK_OK;
    TRY(check_count("heads", p->heads, MAX_LENGTH, "2^29"));
    return check_count("q_length times the heads in a group", p->heads / p->kv_heads * p->q_length,
                       2 * (int64_t)MAX_LENGTH, "2^30");
}

static lk_status check_pages(const lk_attention_problem *p)
{
    if (!p->page_table && !p->page_size)
        return LK_OK;
    if (p->kv_starts || p->kv_tokens)
        return INVALID("attention: the keys are either packed or paged, but not both");
    if (p->page_size <= 0 || p->page_size > MAX_LENGTH)
        return INVALID("attention: page_size is %" PRId64 ", and must be from 1 to 2^29",
                       p->page_size);
    TRY(check_count("pages", p->pages, INT32_MAX, "2^31 - 1"));
    TRY(check_count("page_table_pitch", p->page_table_pitch, INT32_MAX, "2^31 - 1"));
    if (p->page_table_pitch < lk_ceil_div(p->kv_length, p->page_size))
        return INVALID("attention: %" PRId64 " pages of %" PRId64 " do not hold %" PRId64 " keys",
                       p->page_table_pitch, p->page_size, p->kv_length);
    return LK_OK;
}

static lk_status check_factors(const lk_attention_problem *p)
{
    float scale = p->scale * p->k_scale;
    if (!(fabsf(scale) < 0x1p100F) || scale == 0)
        return INVALID("attention: the scale is %g, and its size must be below 2^100, and not zero",
                       (double)scale);
    if (!isfinite(p->v_scale))
        return INVALID("attention: v_scale is %g, and must be finite", (double)p->v_scale);
    if (p->softcap != 0 && !(p->softcap >= 0x1p-20F && isfinite(p->softcap)))
        return INVALID("attention: the softcap is %g, and must be finite and at least 2^-20",
                       (double)p->softcap);
    return LK_OK;
}

lk_status lki_complete_attention(const lk_attention_problem *given, lk_attention_problem *whole)
{
    lk_attention_problem p = LK_ATTENTION_PROBLEM;
    TRY(lki_read_problem("attention", "LK_ATTENTION_PROBLEM", &p, given,
                         offsetof(lk_attention_problem, q_strides)));
    p.kv_heads = p.kv_heads ? p.kv_heads : p.heads;
    p.v_dim = p.v_dim ? p.v_dim : p.dim;
    p.kv_type = p.kv_type ? p.kv_type : p.type;
    p.causal = p.causal || p.causal_from_start || p.window;
    if (p.type != LK_F16 && p.type != LK_BF16)
        return UNSUPPORTED_TYPE("attention", p.type, "f16 or bf16");
    if (p.kv_type != p.type && p.kv_type != LK_E4M3 && p.kv_type != LK_E4M3FNUZ)
        return UNSUPPORTED_TYPE("attention", p.kv_type, "K and V of Q's type, e4m3 or e4m3fnuz");
    TRY(check_sizes(&p));
    if (p.page_size > 0 && !p.page_table_pitch)
        p.page_table_pitch = lk_ceil_div(p.kv_length, p.page_size);
    TRY(check_pages(&p));
    p.scale = p.scale != 0 ? p.scale : 1 / sqrtf((float)p.dim);
    p.k_scale = p.k_scale != 0 ? p.k_scale : 1;
    p.v_scale = p.v_scale != 0 ? p.v_scale : 1;
    *whole = p;
    return check_factors(&p);
}

/* Packed sequences count as a batch of one, whose heads lie inside its rows. */
typedef struct extents {
    int64_t batch, heads, rows;
    bool has_tokens;
} extents;

typedef struct checked_tensor {
    lki_attention_tensor where;
    operand data;
    int64_t dim;
    bool has_gaps, overlaps_itself;
} checked_tensor;

static lk_status describe(operand data, lk_attention_strides strides, extents size, int64_t dim,
                          checked_tensor *tensor)
{
    int64_t packed, rows_span, heads_span, batch_span;
    TRY(lki_count_elements("attention", size.batch, size.heads, size.rows * dim, &packed));
    if (!strides.batch && !strides.head && !strides.row && packed)
        strides = size.has_tokens
                      ? (lk_attention_strides){0, dim, size.heads * dim}
                      : (lk_attention_strides){size.heads * size.rows * dim, size.rows * dim, dim};
    *tensor = (checked_tensor){
        .where = {data.pointer, size.has_tokens ? 0 : strides.batch, strides.head, strides.row},
        .data = data,
        .dim = dim};
    if (packed == 0)
        return LK_OK;
    if (strides.row < dim)
        return INVALID("attention: the rows of %s have %" PRId64 " elements, but are %" PRId64
                       " apart",
                       data.name, dim, strides.row);
    TRY(lki_count_elements("attention", size.rows - 1, strides.row, 1, &rows_span));
    TRY(lki_count_elements("attention", size.heads - 1, strides.head, 1, &heads_span));
    TRY(lki_count_elements("attention", size.batch - 1, strides.batch, 1, &batch_span));
    tensor->data.elements = rows_span + heads_span + batch_span + dim;
    tensor->has_gaps = tensor->data.elements > packed;
    tensor->overlaps_itself = tensor->data.elements < packed;
    return LK_OK;
}

/* Tensors with gaps may interleave. */
static lk_status check_pair(checked_tensor out, checked_tensor in)
{
    if (out.has_gaps && in.has_gaps) {
        out.data.elements = out.dim;
        in.data.elements = in.dim;
    }
    return lki_check_operands("attention", out.data, in.data, false);
}

/* The stride of an axis of size 1 may be anything, so the products may wrap. */
static lki_attention_tensor in_bytes(lki_attention_tensor at, lk_type type)
{
    uint64_t bytes = lk_type_bytes(type);
    return (lki_attention_tensor){at.data, (int64_t)((uint64_t)at.batch_stride * bytes),
                                  (int64_t)((uint64_t)at.head_stride * bytes),
                                  (int64_t)((uint64_t)at.row_stride * bytes)};
}

static int alignment_of(lki_attention_tensor at)
{
    uint64_t bits =
        (uintptr_t)at.data | (uint64_t)(at.batch_stride | at.head_stride | at.row_stride) | 16;
    return (uint64_t)at.row_stride <= MAX_FAST_PITCH_BYTES ? (int)(bits & -bits) : 0;
}

static bool has_near_rows(const lk_attention_problem *p, lki_attention_tensor at)
{
    int64_t group = p->heads / p->kv_heads, rows = lk_min(p->q_length, (int64_t)MAX_BLOCK_ROWS);
    double span =
        (double)(group - 1) * (double)at.head_stride + (double)rows * (double)at.row_stride;
    return alignment_of(at) == 16 && span <= MAX_NEAR_BYTES;
}

static lk_status place_bias(const lk_attention_problem *p, lki_attention_tensor *bias,
                            int64_t *elements)
{
    int64_t rows = p->bias_shares_queries ? 1 : p->q_length;
    int64_t heads = p->bias_shares_heads ? 1 : p->heads, matrix = rows * p->kv_length;
    *elements = 0;
    if (!p->bias)
        return LK_OK;
    TRY(lki_count_elements("attention", p->bias_shares_batch ? 1 : p->batch, heads, matrix,
                           elements));
    *bias = (lki_attention_tensor){p->bias, p->bias_shares_batch || !*elements ? 0 : heads * matrix,
                                   p->bias_shares_heads ? 0 : matrix,
                                   p->bias_shares_queries ? 0 : p->kv_length};
    return LK_OK;
}

static operand optional(const char *name, const void *pointer, lk_type type, int64_t elements)
{
    return (operand){name, pointer, type, pointer ? elements : 0};
}

static lk_status check_small_tensors(const lk_attention_problem *p, checked_tensor out,
                                     int64_t bias_elements, int64_t rows)
{
    const operand lse = optional("lse", p->lse, LK_F32, rows);
    const operand inputs[] = {
        optional("q_lengths", p->q_lengths, LK_I32, p->batch),
        optional("kv_lengths", p->kv_lengths, LK_I32, p->batch),
        optional("sinks", p->sinks, LK_F32, p->heads),
        optional("bias", p->bias, p->type, bias_elements),
        {"q_starts", p->q_starts, LK_I32, p->q_starts || p->q_tokens ? p->batch + 1 : 0},
        {"kv_starts", p->kv_starts, LK_I32, p->kv_starts || p->kv_tokens ? p->batch + 1 : 0},
        {"page_table", p->page_table, LK_I32, p->page_size ? p->batch * p->page_table_pitch : 0}};
    if (out.has_gaps)
        out.data.elements = out.dim;
    for (const operand *in = inputs; in < inputs + sizeof inputs / sizeof *inputs; in++) {
        TRY(lki_check_operands("attention", lse, *in, false));
        TRY(lki_check_operands("attention", out.data, *in, false));
    }
    return lki_check_operands("attention", out.data, lse, false);
}

lk_status lki_place_attention(const lk_attention_problem *p, lki_attention_plan *plan)
{
    extents queries = {p->batch, p->heads, p->q_length, false};
    extents keys = {p->batch, p->kv_heads, p->kv_length, false};
    if (p->q_starts || p->q_tokens)
        queries = (extents){1, p->heads, p->q_tokens, true};
    if (p->kv_starts || p->kv_tokens)
        keys = (extents){1, p->kv_heads, p->kv_tokens, true};
    if (p->page_size)
        keys = (extents){p->pages, p->kv_heads, p->page_size, false};

    checked_tensor q, k, v, out;
    int64_t bias_elements;
    TRY(describe((operand){"q", p->q, p->type, 0}, p->q_strides, queries, p->dim, &q));
    TRY(describe((operand){"k", p->k, p->kv_type, 0}, p->k_strides, keys, p->dim, &k));
    TRY(describe((operand){"v", p->v, p->kv_type, 0}, p->v_strides, keys, p->v_dim, &v));
    TRY(describe((operand){"out", p->out, p->type, 0}, p->out_strides, queries, p->v_dim, &out));
    TRY(place_bias(p, &plan->bias, &bias_elements));
    if (out.overlaps_itself)
        return INVALID("attention: with these strides, the rows of out overlap");
    TRY(check_pair(out, q));
    TRY(check_pair(out, k));
    TRY(check_pair(out, v));
    if (out.data.elements == 0)
        return LK_OK;
    plan->q = in_bytes(q.where, p->type);
    plan->k = in_bytes(k.where, p->kv_type);
    plan->v = in_bytes(v.where, p->kv_type);
    plan->out = in_bytes(out.where, p->type);
    plan->bias = in_bytes(plan->bias, p->type);
    plan->alignment = lk_min(alignment_of(plan->k), alignment_of(plan->v));
    plan->has_near_rows = has_near_rows(p, plan->q) && has_near_rows(p, plan->out);
    return check_small_tensors(p, out, bias_elements, queries.batch * queries.heads * queries.rows);
}
