#include "attention/arguments.h"
#include "ops/common/operands.h"

#include <math.h>

SHIPPED_KERNEL(attention_f16_64);
SHIPPED_KERNEL(attention_f16_128);
SHIPPED_KERNEL(attention_bf16_64);
SHIPPED_KERNEL(attention_bf16_128);

enum { MAX_LENGTH = 1 << 29, MAX_BLOCKS = (1 << 24) - 1 };

typedef struct checked_tensor {
    attention_tensor where;
    operand data;
    bool has_gaps;
} checked_tensor;

static lk_status describe(const lk_attention_problem *p, const char *name, const void *data,
                          lk_attention_strides strides, int64_t heads, int64_t length,
                          checked_tensor *tensor)
{
    int64_t packed, rows_span, heads_span, batch_span;
    TRY(lki_count_elements("attention", p->batch, heads, length * p->dim, &packed));
    if (!strides.batch && !strides.head && !strides.row && packed)
        strides = (lk_attention_strides){heads * length * p->dim, length * p->dim, p->dim};
    *tensor = (checked_tensor){
        {data, strides.batch, strides.head, strides.row}, {name, data, p->type, 0}, false};
    if (packed == 0)
        return LK_OK;
    if (strides.row < p->dim)
        return INVALID("attention: the rows of %s have %" PRId64 " elements, but are %" PRId64
                       " apart",
                       name, p->dim, strides.row);
    TRY(lki_count_elements("attention", length - 1, strides.row, 1, &rows_span));
    TRY(lki_count_elements("attention", heads - 1, strides.head, 1, &heads_span));
    TRY(lki_count_elements("attention", p->batch - 1, strides.batch, 1, &batch_span));
    tensor->data.elements = rows_span + heads_span + batch_span + p->dim;
    tensor->has_gaps = tensor->data.elements > packed;
    if (tensor->data.elements < packed && name[0] == 'o')
        return INVALID("attention: with these strides, the rows of out overlap");
    return LK_OK;
}

/* Tensors with gaps may interleave. */
static lk_status check_pair(checked_tensor out, checked_tensor in, int64_t dim)
{
    if (out.has_gaps && in.has_gaps)
        out.data.elements = in.data.elements = dim;
    return lki_check_operands("attention", out.data, in.data, false);
}

static lk_status check_sizes(const lk_attention_problem *p)
{
    if (p->type != LK_F16 && p->type != LK_BF16)
        return UNSUPPORTED_TYPE("attention", p->type, "f16 or bf16");
    if (p->dim != 64 && p->dim != 128)
        return FAIL(LK_ERROR_UNSUPPORTED, "attention takes a dim of 64 or 128, not %" PRId64,
                    p->dim);
    if ((uint64_t)p->q_length > MAX_LENGTH || (uint64_t)p->kv_length > MAX_LENGTH)
        return INVALID("attention: the lengths are %" PRId64 " and %" PRId64
                       "; each must be from 0 to 2^29",
                       p->q_length, p->kv_length);
    if (p->heads != 0 && (p->kv_heads <= 0 || p->heads % p->kv_heads != 0))
        return INVALID("attention: %" PRId64 " heads do not fall into groups for %" PRId64
                       " heads of keys",
                       p->heads, p->kv_heads);
    if (!(fabsf(p->scale) < 0x1p100F))
        return INVALID("attention: the scale is %g, and its size must be below 2^100",
                       (double)p->scale);
    return LK_OK;
}

lk_status lk_attention(lk_stream *stream, const lk_attention_problem *problem)
{
    REQUIRE(stream);
    REQUIRE(problem);
    lk_attention_problem p = LK_ATTENTION_PROBLEM;
    TRY(lki_read_problem("attention", "LK_ATTENTION_PROBLEM", &p, problem,
                         offsetof(lk_attention_problem, q_strides)));
    p.kv_heads = p.kv_heads ? p.kv_heads : p.heads;
    TRY(check_sizes(&p));
    checked_tensor q, k, v, out;
    TRY(describe(&p, "q", p.q, p.q_strides, p.heads, p.q_length, &q));
    TRY(describe(&p, "k", p.k, p.k_strides, p.kv_heads, p.kv_length, &k));
    TRY(describe(&p, "v", p.v, p.v_strides, p.kv_heads, p.kv_length, &v));
    TRY(describe(&p, "out", p.out, p.out_strides, p.heads, p.q_length, &out));
    int64_t per_head = lk_ceil_div(p.q_length, ATTENTION_QUERIES),
            blocks = per_head ? p.batch * p.heads * per_head : 0;
    if (blocks > MAX_BLOCKS)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "attention: there are %" PRId64 " runs of up to %d queries; the limit is %d",
                    blocks, ATTENTION_QUERIES, MAX_BLOCKS);
    TRY(check_pair(out, q, p.dim));
    TRY(check_pair(out, k, p.dim));
    TRY(check_pair(out, v, p.dim));
    if (out.data.elements == 0)
        return LK_OK;
    operand lse = {"lse", p.lse, LK_F32, p.lse ? p.batch * p.heads * p.q_length : 0};
    TRY(lki_check_operands("attention", lse,
                           (operand){"q_lengths", p.q_lengths, LK_I32, p.q_lengths ? p.batch : 0},
                           false));
    TRY(lki_check_operands(
        "attention", lse, (operand){"kv_lengths", p.kv_lengths, LK_I32, p.kv_lengths ? p.batch : 0},
        false));

    attention_arguments args = {.q = q.where,
                                .k = k.where,
                                .v = v.where,
                                .out = out.where,
                                .q_lengths = p.q_lengths,
                                .kv_lengths = p.kv_lengths,
                                .lse = p.lse,
                                .q_length = (int)p.q_length,
                                .kv_length = (int)p.kv_length,
                                .blocks = (uint32_t)blocks,
                                .blocks_per_head = lki_divisor_of(per_head),
                                .heads = lki_divisor_of(p.heads),
                                .group = lki_divisor_of(p.heads / p.kv_heads),
                                .scale = p.scale != 0 ? fabsf(p.scale) : 1 / sqrtf((float)p.dim),
                                .negates = p.scale < 0,
                                .causal = p.causal};
    const lk_kernel *const instances[2][2] = {{&attention_f16_64, &attention_f16_128},
                                              {&attention_bf16_64, &attention_bf16_128}};
    return lk_launch(stream, instances[p.type == LK_BF16][p.dim == 128], lk_grid_1d(blocks), &args,
                     sizeof args);
}
