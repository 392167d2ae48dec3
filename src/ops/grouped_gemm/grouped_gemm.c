#include "grouped_gemm/arguments.h"
#include "ops/common/operands.h"
#include "ops/gemm/limits.h"

SHIPPED_KERNEL(grouped_gemm_f16);
SHIPPED_KERNEL(grouped_gemm_bf16);
SHIPPED_KERNEL(grouped_gemm_e4m3);
SHIPPED_KERNEL(grouped_gemm_e4m3fnuz);

/* MAX_TILES fits a grid of the largest blocks. */
enum { MAX_GROUPS = 1 << 20, MAX_TILES = (1 << 22) - 1 };

static const lk_kernel *instance_for(lk_type type)
{
    switch (type) {
    case LK_F16: return &grouped_gemm_f16;
    case LK_BF16: return &grouped_gemm_bf16;
    case LK_E4M3: return &grouped_gemm_e4m3;
    case LK_E4M3FNUZ: return &grouped_gemm_e4m3fnuz;
    default: return NULL;
    }
}

/* The most rows of tiles that any sizes of the groups can make. A group's first row starts one, and
 * each further one takes GROUPED_TILE_M more rows. */
static int64_t most_tile_rows(const lk_grouped_gemm_problem *p)
{
    int64_t filled = lk_min(p->groups, p->m);
    return filled ? filled + (p->m - filled) / GROUPED_TILE_M : 0;
}

static lk_status check_sizes(const lk_grouped_gemm_problem *p)
{
    if ((uint64_t)p->m > GEMM_MAX_SIZE || (uint64_t)p->a_rows > GEMM_MAX_SIZE ||
        (uint64_t)p->k > GEMM_MAX_SIZE)
        return INVALID("grouped_gemm: m, a_rows and k are %" PRId64 ", %" PRId64 " and %" PRId64
                       "; each must be from 0 to %d",
                       p->m, p->a_rows, p->k, GEMM_MAX_SIZE);
    if ((uint64_t)p->n > GEMM_MAX_BIAS)
        return INVALID("grouped_gemm: n is %" PRId64 ", and must be from 0 to 2^29", p->n);
    if ((uint64_t)p->groups > MAX_GROUPS)
        return INVALID("grouped_gemm: groups is %" PRId64 ", and must be from 0 to 2^20",
                       p->groups);
    return LK_OK;
}

static lk_status complete(const lk_grouped_gemm_problem *given, lk_grouped_gemm_problem *p)
{
    *p = (lk_grouped_gemm_problem)LK_GROUPED_GEMM_PROBLEM;
    TRY(lki_read_problem("grouped_gemm", "LK_GROUPED_GEMM_PROBLEM", p, given,
                         offsetof(lk_grouped_gemm_problem, row_numbers)));
    if (!instance_for(p->type))
        return UNSUPPORTED_TYPE("grouped_gemm", p->type, "f16, bf16, e4m3 or e4m3fnuz");
    if (!p->out_type)
        p->out_type = lk_type_bytes(p->type) == 1 ? LK_F32 : p->type;
    TRY(lki_check_float_type("grouped_gemm's output", p->out_type));
    TRY(lki_check_activation("grouped_gemm", p->activation));
    TRY(check_sizes(p));
    if (p->row_numbers && p->a_rows == 0 && p->m > 0)
        return INVALID("grouped_gemm: with row_numbers, a_rows must say how many rows a has");
    if (!p->row_numbers && p->a_rows != 0 && p->a_rows != p->m && p->m > 0)
        return INVALID("grouped_gemm: a has %" PRId64 " rows and c has %" PRId64
                       ", but row_numbers is NULL",
                       p->a_rows, p->m);
    p->a_rows = p->row_numbers ? p->a_rows : p->m;
    return LK_OK;
}

static lk_status check_pointers(const lk_grouped_gemm_problem *p)
{
    int64_t a, b, c, columns = p->groups * p->n;
    TRY(lki_count_elements("grouped_gemm", p->a_rows, p->k, 1, &a));
    TRY(lki_count_elements("grouped_gemm", p->groups, p->n, p->k, &b));
    TRY(lki_count_elements("grouped_gemm", p->m, p->n, 1, &c));
    const operand inputs[] = {
        {"a", p->a, p->type, a},
        {"b", p->b, p->type, b},
        {"ends", p->ends, LK_I32, p->groups},
        {"row_numbers", p->row_numbers, LK_I32, p->row_numbers ? p->m : 0},
        {"bias", p->bias, LK_F32, p->bias ? columns : 0},
        {"a_scales", p->a_scales, LK_F32, p->a_scale_per_row ? p->a_rows : p->a_scales != NULL},
        {"b_scales", p->b_scales, LK_F32,
         p->b_scale_per_column ? columns
         : p->b_scales         ? p->groups
                               : 0},
    };
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
        TRY(lki_check_operands("grouped_gemm", (operand){"c", p->c, p->out_type, c}, inputs[i],
                               false));
    return LK_OK;
}

lk_status lk_grouped_gemm(lk_stream *stream, const lk_grouped_gemm_problem *problem)
{
    REQUIRE(stream);
    REQUIRE(problem);
    lk_grouped_gemm_problem p;
    TRY(complete(problem, &p));
    int64_t lanes = lk_device_describe(lk_stream_device(stream))->wave_size;
    int64_t tile_columns = lk_ceil_div(p.n, GROUPED_COLUMNS_PER_LANE * lanes);
    int64_t tiles = most_tile_rows(&p) * tile_columns;
    if (tiles > MAX_TILES)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "grouped_gemm: %" PRId64 " groups in a C of %" PRId64 " x %" PRId64
                    " can make %" PRId64 " tiles, and a launch takes under 2^22",
                    p.groups, p.m, p.n, tiles);
    TRY(check_pointers(&p));
    if (tiles == 0)
        return LK_OK;
    grouped_gemm_arguments args = {.gemm = {.a = p.a,
                                            .b = p.b,
                                            .c = p.c,
                                            .lda = p.k,
                                            .ldb = p.k,
                                            .ldc = p.n,
                                            .m = (int)p.m,
                                            .n = (int)p.n,
                                            .k = (int)p.k,
                                            .out_type = p.out_type,
                                            .a_scale_per_row = p.a_scale_per_row,
                                            .b_scale_per_column = p.b_scale_per_column,
                                            .activation = p.activation,
                                            .bias = p.bias,
                                            .a_scales = p.a_scales,
                                            .b_scales = p.b_scales,
                                            .a_rows = p.a_rows},
                                   .ends = p.ends,
                                   .row_numbers = p.row_numbers,
                                   .groups = (int)p.groups,
                                   .tile_columns = lki_divisor_of(tile_columns)};
    return lk_launch(stream, instance_for(p.type), lk_grid_1d(tiles), &args, sizeof args);
}
