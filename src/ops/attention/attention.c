/* Picks an attention's instance and the parts of its keys, and launches it. */
#include "attention/arguments.h"
#include "ops/attention/checks.h"
#include "ops/common/units.h"
#include "runtime/backend.h"
#include "runtime/handle.h"

#include <lanekit/math.h>

#include <math.h>
#include <string.h>

#define INSTANCES_OF(type)                                           \
    SHIPPED_KERNEL(attention_##type##_64);                           \
    SHIPPED_KERNEL(attention_##type##_128);                          \
    SHIPPED_KERNEL(attention_##type##_256);                          \
    SHIPPED_KERNEL(attention_##type##_64_decoding);                  \
    SHIPPED_KERNEL(attention_##type##_128_decoding);                 \
    SHIPPED_KERNEL(attention_##type##_256_decoding);                 \
    static const lk_kernel *const type##_instances[3][2] = {         \
        {&attention_##type##_64, &attention_##type##_64_decoding},   \
        {&attention_##type##_128, &attention_##type##_128_decoding}, \
        {&attention_##type##_256, &attention_##type##_256_decoding}}

INSTANCES_OF(f16);
INSTANCES_OF(bf16);
SHIPPED_KERNEL(attention_merge);

enum { MAX_BLOCKS = (1 << 24) - 1, DECODING_ROWS = 16 };

typedef struct choice {
    const lk_kernel *kernel;
    size_t argument_bytes;
    bool is_hooked;
    int64_t block_rows, step_keys;
    int64_t row_runs, blocks; /* for each head of keys, and for each part */
    bool pairs_runs;
    int64_t parts;
    size_t part_bytes;
} choice;

static int64_t rows_of_a_head(const lk_attention_problem *p)
{
    return p->batch && p->heads ? p->heads / p->kv_heads * p->q_length : 0;
}

/* Only the instances for decoding overlap the widening of fp8 with their loads. */
static const lk_kernel *shipped_instance(const lk_attention_problem *p)
{
    int64_t dim = lk_max(p->dim, p->v_dim);
    bool decodes = rows_of_a_head(p) <= (p->kv_type == p->type ? 1 : 4) * DECODING_ROWS;
    return (p->type == LK_F16 ? f16_instances : bf16_instances)[(dim > 64) + (dim > 128)][decodes];
}

static lk_status read_instance(const lk_device *device, const lk_attention_problem *p, choice *made)
{
    lki_found_build build;
    made->kernel = p->kernel ? p->kernel : shipped_instance(p);
    TRY(lki_find_build(made->kernel, device->listing->arch, &build));
    const char *name = lk_kernel_name(made->kernel);
    lk_type type = (lk_type)build.facts[LKI_FACT_ATTENTION_TYPE];
    int64_t dim = (int64_t)build.facts[LKI_FACT_ATTENTION_DIM];
    if (dim == 0)
        return INVALID("attention: kernel %s is no instance of kernels/attention.h", name);
    if (type != p->type || dim < lk_max(p->dim, p->v_dim))
        return INVALID(
            "attention: kernel %s takes %s heads of up to %" PRId64 ", not %s heads of %" PRId64,
            name, lk_type_name(type), dim, lk_type_name(p->type), lk_max(p->dim, p->v_dim));
    made->argument_bytes = build.facts[LKI_FACT_ARGUMENT_BYTES];
    if (made->argument_bytes != sizeof(lk_attention_arguments))
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "attention: kernel %s was built with a later lanekit's headers: rebuild it",
                    name);
    made->is_hooked = build.facts[LKI_FACT_ATTENTION_HOOKED];
    made->block_rows = (int64_t)build.facts[LKI_FACT_ATTENTION_BLOCK_ROWS];
    made->step_keys = (int64_t)build.facts[LKI_FACT_ATTENTION_STEP_KEYS];
    return LK_OK;
}

/* The busiest compute unit sets the time. Starting a block and merging cost a few steps each. */
static int64_t best_parts(const lk_attention_problem *p, const choice *made, int64_t units,
                          int64_t most)
{
    int64_t keys = p->window ? lk_min(p->kv_length, p->window + p->q_length) : p->kv_length;
    int64_t steps = lk_ceil_div(keys, made->step_keys), best = 1, least = INT64_MAX;
    int64_t start = made->block_rows > DECODING_ROWS ? 4 : 1, merge = 2 * start;
    most = lk_min(most, lk_min(steps, 8 * units / made->blocks));
    for (int64_t parts = 1; parts <= most; parts++) {
        int64_t cost =
            lk_ceil_div(made->blocks * parts, units) * (lk_ceil_div(steps, parts) + start) +
            (parts > 1 ? merge : 0);
        best = cost < least ? parts : best;
        least = lk_min(least, cost);
    }
    return best;
}

static lk_status choose(const lk_device *device, lk_attention_problem *p, size_t room, choice *made)
{
    *made = (choice){.parts = 1};
    /* Such a window hides no key. */
    p->window = p->window < p->kv_length + p->q_length ? p->window : 0;
    if (rows_of_a_head(p) == 0)
        return LK_OK;
    TRY(read_instance(device, p, made));
    made->row_runs = lk_ceil_div(rows_of_a_head(p), made->block_rows);
    made->blocks = p->batch * p->kv_heads * made->row_runs;
    if (made->blocks > MAX_BLOCKS)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "attention: there are %" PRId64 " runs of up to %" PRId64
                    " queries; the limit is %d",
                    made->blocks, made->block_rows, MAX_BLOCKS);
    /* Pairs of a long and a short run are all alike, so none is left to finish alone. */
    const int64_t units = lki_compute_units(device);
    const int64_t pairs = p->batch * p->kv_heads * lk_ceil_div(made->row_runs, 2);
    made->pairs_runs = p->causal && !p->window && !p->q_starts && !p->q_lengths &&
                       made->block_rows > DECODING_ROWS && 4 * pairs >= 3 * units;
    made->blocks = made->pairs_runs ? pairs : made->blocks;
    int64_t rows = p->batch * p->heads * p->q_length;
    made->part_bytes = (size_t)(rows * (p->v_dim + 4)) * sizeof(float);
    int64_t most = (int64_t)lk_min(room / made->part_bytes, (size_t)4096);
    made->parts =
        p->split_keys ? p->split_keys : best_parts(p, made, units, most);
    if (made->parts > 1 && rows > MAX_BLOCKS)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "attention: %" PRId64 " queries cannot split their keys; the limit is %d", rows,
                    MAX_BLOCKS);
    return LK_OK;
}

static size_t workspace_bytes_of(const choice *made)
{
    return made->parts > 1 ? (size_t)made->parts * made->part_bytes : 0;
}

static lk_status check_workspace(const lk_attention_problem *p, const choice *made)
{
    size_t needed = workspace_bytes_of(made), room = p->workspace ? p->workspace_bytes : 0;
    if (room < needed)
        return INVALID("attention: %" PRId64 " parts need a workspace of %zu bytes, not %zu",
                       made->parts, needed, room);
    if (needed && !lk_is_aligned(p->workspace, 16))
        return INVALID("attention: the workspace, at %p, is not aligned to 16 bytes", p->workspace);
    return LK_OK;
}

/* Heads are dealt to the 8 chiplets in bands. Under a causal mask the longest blocks of a band
 * start first, so a wider one balances better, as long as its keys and values stay in L2. */
static int band_of(const lk_attention_problem *p, const choice *made)
{
    int64_t head_bytes = lk_max(p->kv_length * (p->dim + p->v_dim) * 2, INT64_C(1));
    int64_t heads = 8 * (p->causal && !made->pairs_runs ? lk_max((4 << 20) / head_bytes, INT64_C(1)) : 1);
    return (int)lk_min(heads, p->batch * p->kv_heads);
}

static void fill_arguments(const lk_attention_problem *p, const choice *made,
                           lk_attention_arguments *args)
{
    memcpy(args->user, p->user, sizeof args->user);
    args->heads = (int)p->heads;
    args->q_length = (int)p->q_length;
    args->kv_length = (int)p->kv_length;
    lki_attention_plan *plan = &args->lki_plan;
    plan->heads = args->heads;
    plan->q_length = args->q_length;
    plan->kv_length = args->kv_length;
    args->lki_queries = (lki_attention_sequences){p->q_starts, p->q_lengths, (int)p->q_tokens};
    args->lki_keys = (lki_attention_sequences){p->kv_starts, p->kv_lengths, (int)p->kv_tokens};
    plan->page_table = p->page_table;
    plan->sinks = p->sinks;
    plan->lse = p->lse;
    plan->parts = made->parts > 1 ? p->workspace : NULL;
    plan->group = lki_divisor_of(p->heads / p->kv_heads);
    plan->kv_heads = lki_divisor_of(p->kv_heads);
    plan->page_size = lki_divisor_of(p->page_size);
    plan->part_count = lki_divisor_of(made->parts);
    plan->pages = (int)p->pages;
    plan->table_pitch = (int)p->page_table_pitch;
    int64_t band = band_of(p, made), all_kv_heads = p->batch * p->kv_heads;
    plan->band_blocks = lki_divisor_of(band * (made->blocks / all_kv_heads));
    plan->pairs_runs = made->pairs_runs;
    plan->band = lki_divisor_of(band);
    plan->last_band = lki_divisor_of(all_kv_heads % band);
    plan->whole_bands = (int)(all_kv_heads / band);
    plan->row_runs = (int)made->row_runs;
    plan->has_tables = p->q_starts || p->kv_starts || p->q_lengths || p->kv_lengths;
    plan->dim = (int)p->dim;
    plan->v_dim = (int)p->v_dim;
    plan->causal = p->causal;
    plan->from_start = p->causal_from_start;
    plan->window = (int)p->window;
    plan->kv_type = p->kv_type;
    plan->packs_queries = p->q_starts != NULL;
    const float scale = p->scale * p->k_scale;
    /* Inside the softmax, a scale must keep the order of the scores, and have an inverse. */
    plan->adjusts = scale < 0x1p-100F || p->softcap != 0 || p->bias || made->is_hooked;
    plan->scale = p->softcap != 0 ? scale / p->softcap : scale;
    plan->softcap = p->softcap;
    plan->unit = (plan->adjusts ? 1 : scale) * (float)M_LOG2E;
    plan->inverse_unit = 1 / plan->unit;
    plan->out_scale = p->v_scale;
}

static lk_status merge_parts(lk_stream *stream, const lk_attention_problem *p,
                             const lk_attention_arguments *args)
{
    merge_arguments merge = {args->lki_plan, args->lki_queries, lki_divisor_of(p->q_length), lki_divisor_of(p->heads), p->type};
    lk_grid grid =
        lk_grid_3d(p->batch * p->heads * p->q_length, lk_ceil_div(p->v_dim, MERGED_COLUMNS), 1);
    return lk_launch(stream, &attention_merge, grid, &merge, sizeof merge);
}

lk_status lk_attention(lk_stream *stream, const lk_attention_problem *problem)
{
    REQUIRE(stream);
    REQUIRE(problem);
    lk_attention_problem p;
    lk_attention_arguments args = {0};
    choice made;
    TRY(lki_complete_attention(problem, &p));
    TRY(choose(lk_stream_device(stream), &p, p.workspace ? p.workspace_bytes : 0, &made));
    TRY(lki_place_attention(&p, &args.lki_plan));
    TRY(check_workspace(&p, &made));
    if (made.blocks == 0)
        return LK_OK;
    fill_arguments(&p, &made, &args);
    TRY(lk_launch(stream, made.kernel, lk_grid_3d(made.blocks, made.parts, 1), &args, sizeof args));
    return made.parts > 1 ? merge_parts(stream, &p, &args) : LK_OK;
}

lk_status lk_attention_choose(lk_device *device, lk_attention_problem *problem)
{
    REQUIRE(device);
    REQUIRE(problem);
    lk_attention_problem p;
    choice made;
    TRY(lki_complete_attention(problem, &p));
    if (problem->struct_size < offsetof(lk_attention_problem, kernel))
        return INVALID("attention: this problem is too short to hold a choice: start from "
                       "LK_ATTENTION_PROBLEM");
    TRY(choose(device, &p, SIZE_MAX, &made));
    problem->split_keys = made.parts;
    problem->workspace_bytes = workspace_bytes_of(&made);
    return LK_OK;
}
