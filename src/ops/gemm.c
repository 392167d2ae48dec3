#include "ops/operands.h"

#include <lanekit/kernels/gemm_arguments.h>
#include <lanekit/target/terms.h>

#include <string.h>

SHIPPED_KERNEL(gemm_f16_256x128x32);
SHIPPED_KERNEL(gemm_f16_256x128x32_kn);

enum { TILE_M = 256, TILE_N = 128, TILE_K = 32, MAX_SIZE = INT32_MAX - 1024 };

typedef struct matrix {
    operand data;
    int64_t rows, columns, pitch;
    int tile_rows;
} matrix;

static lk_status measure(matrix *m)
{
    m->pitch = m->pitch ? m->pitch : m->columns;
    if (m->pitch < m->columns)
        return INVALID("gemm: the rows of %s have %" PRId64 " elements, but are %" PRId64 " apart",
                       m->data.name, m->columns, m->pitch);
    TRY(lki_count_elements("gemm", m->rows, m->pitch, m->columns > 0, &m->data.elements));
    if (m->data.elements == 0)
        return LK_OK;
    m->data.elements -= m->pitch - m->columns;
    /* A tile's rows must lie within the reach of one buffer. */
    int64_t steps = lk_clamp_count(m->rows, m->tile_rows) - 1;
    int64_t reach = LK_MAX_WINDOW_BYTES / (int64_t)lk_type_bytes(m->data.type) - 1024;
    if (steps > 0 && m->pitch > reach / steps)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "gemm: the rows of %s are %" PRId64 " elements apart; the limit is %" PRId64
                    ", so that %" PRId64 " of them span under 4 GiB",
                    m->data.name, m->pitch, reach / steps, steps + 1);
    return LK_OK;
}

/* Matrices with gaps between their rows may interleave, as two column ranges of one matrix do. */
static lk_status check_pair(matrix out, matrix in)
{
    if (out.pitch > out.columns && in.pitch > in.columns) {
        out.data.elements = out.data.elements ? out.columns : 0;
        in.data.elements = in.data.elements ? in.columns : 0;
    }
    return lki_check_operands("gemm", out.data, in.data, false);
}

static lk_status launch(lk_stream *stream, const lk_gemm_problem *p)
{
    if (p->type != LK_F16)
        return UNSUPPORTED_TYPE("gemm", p->type, "f16");
    lk_type out_type = p->out_type ? p->out_type : p->type;
    if (out_type != LK_F16 && out_type != LK_F32)
        return UNSUPPORTED_TYPE("gemm's output", out_type, "f16 or f32");
    if ((uint64_t)p->m > MAX_SIZE || (uint64_t)p->n > MAX_SIZE || (uint64_t)p->k > MAX_SIZE)
        return INVALID("gemm: m, n and k are %" PRId64 ", %" PRId64 " and %" PRId64
                       "; each must be from 0 to %d",
                       p->m, p->n, p->k, MAX_SIZE);
    matrix a = {{"a", p->a, p->type, 0}, p->m, p->k, p->lda, TILE_M};
    matrix b = p->transpose_b ? (matrix){{"b", p->b, p->type, 0}, p->n, p->k, p->ldb, TILE_N}
                              : (matrix){{"b", p->b, p->type, 0}, p->k, p->n, p->ldb, TILE_K};
    matrix c = {{"c", p->c, out_type, 0}, p->m, p->n, p->ldc, 32};
    TRY(measure(&a));
    TRY(measure(&b));
    TRY(measure(&c));
    TRY(check_pair(c, a));
    TRY(check_pair(c, b));
    if (c.data.elements == 0)
        return LK_OK;
    lk_gemm_arguments args = {.a = p->a,
                              .b = p->b,
                              .c = p->c,
                              .lda = a.pitch,
                              .ldb = b.pitch,
                              .ldc = c.pitch,
                              .m = (int)p->m,
                              .n = (int)p->n,
                              .k = (int)p->k,
                              .out_type = out_type};
    return lk_launch(stream, p->transpose_b ? &gemm_f16_256x128x32 : &gemm_f16_256x128x32_kn,
                     lk_grid_1d(lk_ceil_div(p->m, TILE_M) * lk_ceil_div(p->n, TILE_N)), &args,
                     sizeof args);
}

lk_status lk_gemm(lk_stream *stream, const lk_gemm_problem *problem)
{
    REQUIRE(stream);
    REQUIRE(problem);
    /* A program built against an older, shorter struct gets zeros for the rest. */
    lk_gemm_problem whole = {0};
    if (problem->struct_size < offsetof(lk_gemm_problem, lda) ||
        problem->struct_size > sizeof whole)
        return INVALID(
            "gemm: struct_size is %zu, and this lanekit's is %zu: start from LK_GEMM_PROBLEM",
            problem->struct_size, sizeof whole);
    memcpy(&whole, problem, problem->struct_size);
    return launch(stream, &whole);
}

const char *lk_gemm_instance_at(const lk_gemm_problem *problem, int index)
{
    static const char *const names[] = {"gemm_f16_256x128x32", "gemm_f16_256x128x32_kn"};
    if (problem)
        return index == 0 ? names[!problem->transpose_b] : NULL;
    return index == 0 || index == 1 ? names[index] : NULL;
}
