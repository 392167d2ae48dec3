/* Launching a GEMM: whole, or in parts along k that a second kernel adds up. */
#include "gemm/arguments.h"
#include "ops/gemm/block_scales.h"
#include "ops/gemm/checks.h"
#include "ops/gemm/choice.h"

#include <string.h>

SHIPPED_KERNEL(gemm_parts_f32);
SHIPPED_KERNEL(gemm_parts_i32);

/* A part is whole blocks of scales, and whole cache lines. */
enum { PART_GRAIN = 128 };

enum { MOST_ARGUMENT_BYTES = 4096 }; /* of any kernel */

typedef struct split {
    int64_t parts, part_k;
    int64_t pitch, part_elements; /* in the workspace */
    size_t bytes;
} split;

static lk_status split_into(const lk_gemm_problem *p, int64_t parts, split *plan)
{
    *plan = (split){.parts = 1};
    int64_t part_k = lk_align_up(lk_ceil_div(p->k, parts), PART_GRAIN), elements;
    if (part_k >= p->k || p->alpha == 0)
        return LK_OK;
    *plan = (split){lk_ceil_div(p->k, part_k), part_k, lk_align_up(p->n, GEMM_PARTS_RUN), 0, 0};
    if (p->m * plan->pitch > INT32_MAX)
        return FAIL(LK_ERROR_UNSUPPORTED, "gemm: split_k is for a C of under 2^31 elements");
    TRY(lki_count_elements("gemm", p->batch, p->m, plan->pitch, &plan->part_elements));
    TRY(lki_count_elements("gemm", plan->parts, plan->part_elements, 1, &elements));
    plan->bytes = (size_t)elements * sizeof(float);
    return LK_OK;
}

/* Where split_k is open, it takes the parts that were chosen, as far as `room` bytes hold them. */
static lk_status plan_split(const lk_gemm_problem *p, const gemm_instance *instance, int64_t chosen,
                            size_t room, split *plan)
{
    if (p->split_k || lki_gemm_tiles(p, instance) == 0 || p->batch == 0 ||
        instance->has_own_epilogue)
        return split_into(p, p->split_k ? p->split_k : 1, plan);
    for (int64_t parts = chosen; parts > 1 && p->m * lk_align_up(p->n, GEMM_PARTS_RUN) <= INT32_MAX;
         parts--) {
        TRY(split_into(p, parts, plan));
        if (plan->bytes <= room)
            return LK_OK;
    }
    return split_into(p, 1, plan);
}

static const void *advanced(const void *pointer, lk_type type, int64_t elements)
{
    return pointer ? (const char *)pointer + elements * (int64_t)lk_type_bytes(type) : NULL;
}

/* From matrix `first` of the batch on. As in BLAS, an alpha of zero leaves A and B unread. */
static lk_gemm_arguments arguments_of(const lk_gemm_problem *p, const gemm_instance *instance,
                                      int64_t first)
{
    block_scales of_a = lki_a_block_scales(p), of_b = lki_b_block_scales(p);
    return (lk_gemm_arguments){
        .a = advanced(p->a, p->type, first * p->a_stride / lki_gemm_a_packing(p)),
        .b = advanced(p->b, instance->b_type, first * p->b_stride / instance->b_packing),
        .c = (void *)advanced(p->c, p->out_type, first * p->c_stride),
        .addend = advanced(p->addend ? p->addend : p->c, p->out_type, first * p->c_stride),
        .lda = p->lda,
        .ldb = p->ldb,
        .ldc = p->ldc,
        .m = (int)p->m,
        .n = (int)p->n,
        .k = p->alpha == 0 ? 0 : (int)p->k,
        .out_type = p->out_type,
        .a_stride = p->a_stride,
        .b_stride = p->b_stride,
        .c_stride = p->c_stride,
        .transpose_a = p->transpose_a,
        .transpose_b = p->transpose_b,
        .a_scale_per_row = p->a_scale_per_row,
        .b_scale_per_column = p->b_scale_per_column,
        .has_alpha = true,
        .activation = p->activation,
        .alpha = p->alpha,
        .beta = p->beta,
        .bias = p->bias,
        .a_scales = p->a_scales,
        .b_scales = p->b_scales,
        .user = {p->user[0], p->user[1]},
        .a_block_scales = advanced(p->a_block_scales, of_a.type, first * of_a.stride),
        .b_block_scales = advanced(p->b_block_scales, of_b.type, first * of_b.stride),
        .a_rows = instance->gathers_rows ? p->m : 0,
        .alpha_f64 = instance->sums_f64 ? p->alpha_f64 : 0,
        .beta_f64 = p->beta_f64};
}

/* An instance that was built with other headers has a shorter or a longer lk_gemm_arguments. Zero
 * is the default of every member that only one side knows. */
static lk_status launch(lk_stream *stream, const gemm_instance *instance, lk_grid grid,
                        const lk_gemm_arguments *args)
{
    _Alignas(16) unsigned char bytes[MOST_ARGUMENT_BYTES] = {0};
    memcpy(bytes, args, sizeof *args);
    for (size_t i = instance->argument_bytes; i < sizeof *args; i++)
        if (bytes[i])
            return FAIL(LK_ERROR_UNSUPPORTED,
                        "gemm: this problem needs arguments that the headers of kernel %s did not "
                        "have: rebuild it",
                        lk_kernel_name(instance->kernel));
    return lk_launch(stream, instance->kernel, grid, bytes, instance->argument_bytes);
}

static lk_status launch_in_parts(lk_stream *stream, const gemm_instance *instance, lk_grid grid,
                                 lk_gemm_arguments whole, split plan, void *workspace)
{
    bool integer = instance->sums_integers;
    whole.part_stride = plan.part_elements;
    lk_gemm_arguments raw = whole;
    raw.c = workspace;
    raw.out_type = integer ? LK_I32 : LK_F32;
    raw.ldc = plan.pitch;
    raw.c_stride = whole.m * plan.pitch;
    raw.part_k = (int)plan.part_k;
    raw.has_alpha = raw.a_scale_per_row = raw.b_scale_per_column = false;
    raw.bias = raw.a_scales = raw.b_scales = NULL;
    raw.activation = LK_ACTIVATION_NONE;
    raw.beta = 0;
    TRY(launch(stream, instance, grid, &raw));

    int64_t runs = plan.pitch / GEMM_PARTS_RUN;
    gemm_parts_arguments args = {whole, workspace, (int)plan.parts, lki_divisor_of(runs)};
    return lk_launch(stream, integer ? &gemm_parts_i32 : &gemm_parts_f32,
                     lk_grid_3d(lk_ceil_div(whole.m * runs, THREADS), grid.y, 1), &args,
                     sizeof args);
}

static lk_status check_workspace(const lk_gemm_problem *p, split plan)
{
    if (plan.bytes > 0 && (!p->workspace || p->workspace_bytes < plan.bytes))
        return INVALID("gemm: %" PRId64 " parts need a workspace of %zu bytes, not %zu", plan.parts,
                       plan.bytes, p->workspace ? p->workspace_bytes : 0);
    if (plan.bytes > 0 && !lk_is_aligned(p->workspace, 16))
        return INVALID("gemm: the workspace, at %p, is not aligned to 16 bytes", p->workspace);
    return LK_OK;
}

lk_status lk_gemm(lk_stream *stream, const lk_gemm_problem *problem)
{
    REQUIRE(stream);
    REQUIRE(problem);
    lk_device *device = lk_stream_device(stream);
    lk_gemm_problem p;
    gemm_instance instance;
    split plan;
    int64_t parts;
    TRY(lki_complete_gemm(problem, &p));
    size_t room = p.workspace ? p.workspace_bytes : 0;
    TRY(lki_find_gemm_instance(device, &p, room, &instance, &parts));
    TRY(plan_split(&p, &instance, parts, room, &plan));
    TRY(lki_check_gemm_pointers(&p, instance.b_type, instance.b_packing));
    TRY(check_workspace(&p, plan));
    int64_t tiles = lki_gemm_tiles(&p, &instance);
    for (int64_t first = 0; tiles > 0 && first < p.batch; first += LK_MAX_GRID_YZ) {
        lk_grid grid =
            lk_grid_3d(tiles, lk_clamp_count(p.batch - first, LK_MAX_GRID_YZ), plan.parts);
        lk_gemm_arguments args = arguments_of(&p, &instance, first);
        TRY(plan.parts == 1 ? launch(stream, &instance, grid, &args)
                            : launch_in_parts(stream, &instance, grid, args, plan, p.workspace));
    }
    return LK_OK;
}

lk_status lk_gemm_choose(lk_device *device, lk_gemm_problem *problem)
{
    REQUIRE(device);
    REQUIRE(problem);
    lk_gemm_problem p;
    gemm_instance instance;
    split plan;
    int64_t parts;
    TRY(lki_complete_gemm(problem, &p));
    if (problem->struct_size < offsetof(lk_gemm_problem, kernel))
        return INVALID(
            "gemm: this problem is too short to hold a choice: start from LK_GEMM_PROBLEM");
    TRY(lki_find_gemm_instance(device, &p, SIZE_MAX, &instance, &parts));
    TRY(plan_split(&p, &instance, parts, SIZE_MAX, &plan));
    problem->instance = p.kernel ? NULL : lk_kernel_name(instance.kernel);
    problem->split_k = plan.parts;
    problem->workspace_bytes = plan.bytes;
    return LK_OK;
}
