#include "ops/common/runs.h"
#include "rope/arguments.h"

#include <lanekit/limits.h>

SHIPPED_KERNEL(rope_any);

/* With these, an offset within a token's row fits an int. */
enum { MAX_HEADS = 1 << 14, MAX_DIM = 1 << 14 };

/* Returns zero for a type that no cache has. */
static float largest_in_cache(lk_type type)
{
    switch (type) {
    case LK_F32: return LK_LARGEST(float);
    case LK_F16: return lk_to_f32(LK_LARGEST(lk_f16));
    case LK_BF16: return lk_to_f32(LK_LARGEST(lk_bf16));
    case LK_E4M3: return lk_to_f32(LK_LARGEST(lk_e4m3));
    case LK_E4M3FNUZ: return lk_to_f32(LK_LARGEST(lk_e4m3fnuz));
    default: return 0;
    }
}

static int64_t row_length(const lk_rope_problem *p)
{
    return p->heads * p->dim + p->kv_heads * (p->dim + p->v_dim);
}

static lk_status check_sizes(const lk_rope_problem *p)
{
    if ((uint64_t)p->heads > MAX_HEADS || (uint64_t)p->kv_heads > MAX_HEADS)
        return INVALID("rope: heads and kv_heads are %" PRId64 " and %" PRId64
                       "; each must be from 0 to 2^14",
                       p->heads, p->kv_heads);
    if (p->dim < 2 || p->dim > MAX_DIM || p->v_dim < 1 || p->v_dim > MAX_DIM)
        return INVALID("rope: dim and v_dim are %" PRId64 " and %" PRId64
                       "; a head must hold a pair, and at most 2^14 values",
                       p->dim, p->v_dim);
    if (p->rotary_dim < 0 || p->rotary_dim % 2 || p->rotary_dim > p->dim)
        return INVALID("rope: %" PRId64 " values are to be rotated, which must be an even number, "
                       "and at most a head's %" PRId64,
                       p->rotary_dim, p->dim);
    if (p->pitch != 0 && p->pitch < row_length(p))
        return INVALID("rope: the rows of qkv have %" PRId64 " elements, but are %" PRId64 " apart",
                       row_length(p), p->pitch);
    if ((uint64_t)p->table_rows > INT32_MAX)
        return INVALID("rope: table_rows is %" PRId64 ", and must be from 0 to under 2^31",
                       p->table_rows);
    return LK_OK;
}

static lk_status complete(const lk_rope_problem *given, lk_rope_problem *p)
{
    *p = (lk_rope_problem)LK_ROPE_PROBLEM;
    TRY(lki_read_problem("rope", "LK_ROPE_PROBLEM", p, given, offsetof(lk_rope_problem, slots)));
    p->v_dim = p->v_dim && p->kv_heads ? p->v_dim : p->dim;
    p->rotary_dim = p->rotary_dim ? p->rotary_dim : p->dim;
    p->cache_type = p->cache_type ? p->cache_type : p->type;
    TRY(lki_check_float_type("rope", p->type));
    if (largest_in_cache(p->cache_type) == 0)
        return UNSUPPORTED_TYPE("rope's cache", p->cache_type, "f32, f16, bf16, e4m3 or e4m3fnuz");
    TRY(check_sizes(p));
    p->pitch = p->pitch ? p->pitch : row_length(p);
    return LK_OK;
}

static lk_status count_slots(const lk_rope_problem *p, uint32_t *count)
{
    int64_t slots;
    TRY(lki_count_elements("rope", p->pages, p->page_size, 1, &slots));
    if (slots > INT32_MAX)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "rope: the cache has %" PRId64 " slots, and must have under 2^31", slots);
    *count = (uint32_t)slots;
    return LK_OK;
}

typedef struct checked_cache {
    rope_cache where;
    operand data;
    bool has_gaps;
} checked_cache;

static lk_status describe_cache(const lk_rope_problem *p, bool is_v, checked_cache *cache)
{
    const char *name = is_v ? "v_cache" : "k_cache";
    void *data = is_v ? p->v_cache : p->k_cache;
    lk_attention_strides strides = is_v ? p->v_strides : p->k_strides;
    float scale = is_v ? p->v_scale : p->k_scale;
    int64_t dim = is_v ? p->v_dim : p->dim, packed, pages_span, heads_span, rows_span;
    if (scale != 0 && !(scale > 0x1p-100F && scale < 0x1p100F))
        return INVALID("rope: the scale of %s is %g, and must lie between 2^-100 and 2^100", name,
                       (double)scale);
    TRY(lki_count_elements("rope", p->pages, p->page_size, p->kv_heads * dim, &packed));
    if (!strides.batch && !strides.head && !strides.row && packed)
        strides = (lk_attention_strides){p->kv_heads * p->page_size * dim, p->page_size * dim, dim};
    *cache = (checked_cache){
        .where = {data, strides.batch, strides.head, strides.row, scale != 0 ? 1 / scale : 1},
        .data = {name, data, p->cache_type, 0}};
    if (packed == 0)
        return LK_OK;
    TRY(lki_count_elements("rope", p->pages - 1, strides.batch, 1, &pages_span));
    TRY(lki_count_elements("rope", p->kv_heads - 1, strides.head, 1, &heads_span));
    TRY(lki_count_elements("rope", p->page_size - 1, strides.row, 1, &rows_span));
    cache->data.elements = pages_span + heads_span + rows_span + dim;
    cache->has_gaps = cache->data.elements > packed;
    if (cache->data.elements < packed || (p->pages > 1 && strides.batch < dim) ||
        (p->kv_heads > 1 && strides.head < dim) || (p->page_size > 1 && strides.row < dim))
        return INVALID("rope: with these strides, the rows of %s overlap", name);
    return LK_OK;
}

static lk_status check_pointers(const lk_rope_problem *p, checked_cache k, checked_cache v)
{
    int64_t before_last, angles = p->table_rows * (p->rotary_dim / 2);
    TRY(lki_count_elements("rope", p->tokens - 1, p->pitch, 1, &before_last));
    const operand q = {"q", p->q, p->type, p->tokens * p->heads * p->dim};
    const operand inputs[] = {
        {"qkv", p->qkv, p->type, before_last + row_length(p)},
        {"positions", p->positions, LK_I32, p->positions ? p->tokens : 0},
        {"slots", p->slots, LK_I32, p->slots ? p->tokens : 0},
        {"cosines", p->cosines, LK_F32, angles},
        {"sines", p->sines, LK_F32, angles},
    };
    bool is_q_alone = p->pitch == p->heads * p->dim;
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        TRY(lki_check_operands("rope", q, inputs[i], i == 0 && is_q_alone));
        TRY(lki_check_operands("rope", k.data, inputs[i], false));
        TRY(lki_check_operands("rope", v.data, inputs[i], false));
    }
    TRY(lki_check_operands("rope", k.data, q, false));
    TRY(lki_check_operands("rope", v.data, q, false));
    /* Caches with gaps may interleave, as when each page holds both K and V. */
    if (k.has_gaps && v.has_gaps) {
        k.data.elements = p->dim;
        v.data.elements = p->v_dim;
    }
    return lki_check_operands("rope", k.data, v.data, false);
}

/* A bad list can only be made harmless, but tokens that are numbered in order can be checked. */
static lk_status check_room_in_order(const lk_rope_problem *p)
{
    if (!p->positions && p->tokens > p->table_rows)
        return INVALID("rope: without positions, %" PRId64
                       " tokens need as many rows of the tables, which have %" PRId64,
                       p->tokens, p->table_rows);
    if (p->kv_heads && !p->slots && p->tokens > p->pages * p->page_size)
        return INVALID("rope: without slots, %" PRId64
                       " tokens need as many rows of the cache, which has %" PRId64,
                       p->tokens, p->pages * p->page_size);
    return LK_OK;
}

lk_status lk_rope(lk_stream *stream, const lk_rope_problem *problem)
{
    REQUIRE(stream);
    REQUIRE(problem);
    lk_rope_problem p;
    TRY(complete(problem, &p));
    int64_t all_heads = p.heads + 2 * p.kv_heads, rows;
    int64_t rotating_threads = lk_ceil_div(p.rotary_dim / 2, RUN);
    int64_t copying_threads = lk_ceil_div(lk_max(p.dim, p.v_dim) - p.rotary_dim, 2 * (int64_t)RUN);
    rope_arguments args = {.qkv = p.qkv,
                           .q = p.q,
                           .positions = p.positions,
                           .slots = p.slots,
                           .cosines = p.cosines,
                           .sines = p.sines,
                           .pitch = p.pitch,
                           .all_heads = lki_divisor_of(all_heads),
                           .page_size = lki_divisor_of(p.page_size),
                           .table_rows = (uint32_t)p.table_rows,
                           .heads = (int)p.heads,
                           .kv_heads = (int)p.kv_heads,
                           .dim = (int)p.dim,
                           .v_dim = (int)p.v_dim,
                           .pairs = (int)p.rotary_dim / 2,
                           .rotating_threads = (int)rotating_threads,
                           .interleaved = p.interleaved,
                           .type = p.type,
                           .cache_type = p.cache_type,
                           .cache_limit = largest_in_cache(p.cache_type)};
    TRY(lki_count_elements("rope", p.tokens, all_heads, 1, &rows));
    TRY(lki_plan_runs("rope", rows, rotating_threads + copying_threads, &args.grid));
    if (p.kv_heads)
        TRY(count_slots(&p, &args.slot_count));
    checked_cache k, v;
    TRY(describe_cache(&p, false, &k));
    TRY(describe_cache(&p, true, &v));
    if (rows == 0)
        return LK_OK;
    TRY(check_pointers(&p, k, v));
    TRY(check_room_in_order(&p));
    args.k = k.where;
    args.v = v.where;
    return lki_launch_runs(stream, &rope_any, args.grid, 1, &args, sizeof args);
}
