#include "ops/gemm/checks.h"

#include "ops/gemm/block_scales.h"
#include "ops/gemm/limits.h"

#include <math.h>

typedef struct matrices {
    operand data;
    int64_t rows, columns, pitch, stride;
} matrices;

static matrices a_of(const lk_gemm_problem *p)
{
    return (matrices){{"a", p->a, p->type, 0},
                      p->transpose_a ? p->k : p->m,
                      p->transpose_a ? p->m : p->k,
                      p->lda,
                      p->a_stride};
}

static matrices b_of(const lk_gemm_problem *p)
{
    return (matrices){{"b", p->b, p->type, 0},
                      p->transpose_b ? p->n : p->k,
                      p->transpose_b ? p->k : p->n,
                      p->ldb,
                      p->b_stride};
}

static matrices c_of(const lk_gemm_problem *p)
{
    return (matrices){{"c", p->c, p->out_type, 0}, p->m, p->n, p->ldc, p->c_stride};
}

/* Sets the elements from the first to the last. */
static lk_status measure(matrices *m, int64_t batch)
{
    if (m->pitch < m->columns)
        return INVALID("gemm: the rows of %s have %" PRId64 " elements, but are %" PRId64 " apart",
                       m->data.name, m->columns, m->pitch);
    int64_t one, others;
    TRY(lki_count_elements("gemm", m->rows, m->pitch, m->columns > 0, &one));
    TRY(lki_count_elements("gemm", batch > 0 ? batch - 1 : 0, m->stride, 1, &others));
    m->data.elements = one && batch ? one - (m->pitch - m->columns) + others : 0;
    return LK_OK;
}

static bool is_whole_number(float x)
{
    return fabsf(x) <= 0x1p24F && x == truncf(x);
}

/* Leaves the factors in alpha_f64 and beta_f64. Alpha and beta then say only which are zero. */
static lk_status complete_f64(lk_gemm_problem *p)
{
    if (p->bias || p->a_scales || p->b_scales || p->activation)
        return FAIL(LK_ERROR_UNSUPPORTED, "gemm: f64 takes no bias, scales or activation");
    if (p->split_k > 1)
        return FAIL(LK_ERROR_UNSUPPORTED, "gemm: f64 does not split k, and split_k is %" PRId64,
                    p->split_k);
    p->split_k = 1;
    p->alpha_f64 = p->alpha_f64 == 1 ? p->alpha : p->alpha_f64;
    p->beta_f64 = p->beta_f64 == 0 ? p->beta : p->beta_f64;
    p->alpha = p->alpha_f64 == 0 ? 0 : 1;
    p->beta = p->beta_f64 == 0 ? 0 : 1;
    return LK_OK;
}

static lk_status check_epilogue(lk_gemm_problem *p)
{
    bool is_wide =
        p->type == LK_F64 || p->type == LK_F32 || p->type == LK_F16 || p->type == LK_BF16;
    if (!p->out_type)
        p->out_type = is_wide ? p->type : p->type == LK_I8 ? LK_I32 : LK_F32;
    if (p->out_type == LK_F64 && p->type == LK_F64)
        return complete_f64(p);
    /* A program that cleared the struct itself has an alpha_f64 of zero. */
    if ((p->alpha_f64 != 1 && p->alpha_f64 != 0) || p->beta_f64 != 0)
        return INVALID("gemm: alpha_f64 and beta_f64 are for f64; set alpha and beta");
    if (p->out_type == LK_I32 && p->type == LK_I8) {
        if (p->bias || p->a_scales || p->b_scales || p->activation || !is_whole_number(p->alpha) ||
            !is_whole_number(p->beta))
            return INVALID(
                "gemm: an i32 output takes whole numbers for alpha and beta, and no bias, "
                "scales or activation; ask for an output of f32, f16 or bf16");
    } else {
        TRY(lki_check_float_type("gemm's output", p->out_type));
    }
    if ((p->a_scale_per_row && !p->a_scales && p->m > 0) ||
        (p->b_scale_per_column && !p->b_scales && p->n > 0))
        return INVALID("gemm: scales per row or column are asked for, but their pointer is NULL");
    if ((p->bias || p->b_scale_per_column) && p->n > GEMM_MAX_BIAS)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "gemm: with a bias or scales per column, n is at most 2^29, not %" PRId64,
                    p->n);
    return lki_check_activation("gemm", p->activation);
}

static lk_status check_fp4(const lk_gemm_problem *p)
{
    if (p->transpose_a || !p->transpose_b)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "gemm: fp4 is packed along k, so B must be transposed, and A must not be");
    if (p->k % LK_MX_BLOCK)
        return INVALID("gemm: for fp4, k must be a multiple of %d, and is %" PRId64, LK_MX_BLOCK,
                       p->k);
    if (p->lda % 2 || p->ldb % 2 || p->a_stride % 2 || p->b_stride % 2)
        return INVALID("gemm: for fp4, lda, ldb, a_stride and b_stride count single values, and "
                       "must be even");
    return LK_OK;
}

/* The matrices of C lie one after another, or side by side in the same rows. */
static lk_status check_outputs_are_apart(const lk_gemm_problem *p)
{
    if (p->batch <= 1 || p->m == 0 || p->n == 0 || p->c_stride >= (p->m - 1) * p->ldc + p->n ||
        (p->c_stride >= p->n && (p->batch - 1) * p->c_stride + p->n <= p->ldc))
        return LK_OK;
    return INVALID("gemm: with a c_stride of %" PRId64 ", the matrices of c overlap", p->c_stride);
}

lk_status lki_complete_gemm(const lk_gemm_problem *given, lk_gemm_problem *whole)
{
    lk_gemm_problem *p = whole;
    *p = (lk_gemm_problem)LK_GEMM_PROBLEM;
    TRY(lki_read_problem("gemm", "LK_GEMM_PROBLEM", p, given, offsetof(lk_gemm_problem, lda)));
    if ((uint64_t)p->m > GEMM_MAX_SIZE || (uint64_t)p->n > GEMM_MAX_SIZE ||
        (uint64_t)p->k > GEMM_MAX_SIZE || (uint64_t)p->batch > GEMM_MAX_SIZE)
        return INVALID("gemm: m, n, k and batch are %" PRId64 ", %" PRId64 ", %" PRId64
                       " and %" PRId64 "; each must be from 0 to %d",
                       p->m, p->n, p->k, p->batch, GEMM_MAX_SIZE);
    if ((uint64_t)p->split_k > GEMM_MAX_SPLIT)
        return INVALID("gemm: split_k is %" PRId64 ", and must be from 0 to %d", p->split_k,
                       GEMM_MAX_SPLIT);
    if (!p->b_type && !p->kernel)
        p->b_type = p->type;
    TRY(check_epilogue(p));
    if (p->type == LK_E2M1X2)
        TRY(check_fp4(p));
    p->lda = p->lda ? p->lda : a_of(p).columns;
    p->ldb = p->ldb ? p->ldb : b_of(p).columns;
    p->ldc = p->ldc ? p->ldc : p->n;
    matrices all[] = {a_of(p), b_of(p), c_of(p)};
    for (int i = 0; i < 3; i++)
        TRY(measure(&all[i], p->batch));
    return check_outputs_are_apart(p);
}

/* Matrices with gaps between their rows may interleave, as two column ranges of one matrix do. */
static lk_status check_pair(matrices out, matrices in, bool in_place)
{
    if (out.pitch > out.columns && in.pitch > in.columns) {
        out.data.elements = out.data.elements ? out.columns : 0;
        in.data.elements = in.data.elements ? in.columns : 0;
    }
    return lki_check_operands("gemm", out.data, in.data, in_place);
}

static lk_status check_vector(const matrices *c, const char *name, const float *vector,
                              int64_t count)
{
    matrices in = {{name, vector, LK_F32, count}, 1, count, INT64_MAX, 0};
    return vector ? check_pair(*c, in, false) : LK_OK;
}

static lk_status check_block_scales(const matrices *c, const char *name, const void *pointer,
                                    block_scales scales, int64_t batch)
{
    matrices in = {{name, pointer, scales.type, 0},
                   scales.rows,
                   scales.columns,
                   scales.columns,
                   scales.stride};
    TRY(measure(&in, batch));
    /* Like a vector, they may lie in the gaps between the rows of C. */
    in.columns = in.data.elements;
    in.pitch = INT64_MAX;
    return check_pair(*c, in, false);
}

/* The same matrices, counted in elements that hold several values each. */
static matrices packed(matrices single, lk_type type, int packing)
{
    single.data.type = type;
    single.columns /= packing;
    single.pitch /= packing;
    single.stride /= packing;
    return single;
}

lk_status lki_check_gemm_pointers(const lk_gemm_problem *whole, lk_type b_type, int b_packing)
{
    const lk_gemm_problem *p = whole;
    matrices a = packed(a_of(p), p->type, lki_gemm_a_packing(p));
    matrices b = packed(b_of(p), b_type, b_packing), c = c_of(p);
    TRY(measure(&a, p->batch));
    TRY(measure(&b, p->batch));
    TRY(measure(&c, p->batch));
    TRY(check_pair(c, a, false));
    TRY(check_pair(c, b, false));
    if (p->addend && p->beta != 0) {
        matrices addend = c;
        addend.data.name = "addend";
        addend.data.pointer = p->addend;
        TRY(check_pair(c, addend, true));
    }
    TRY(check_block_scales(&c, "a_block_scales", p->a_block_scales, lki_a_block_scales(p),
                           p->batch));
    TRY(check_block_scales(&c, "b_block_scales", p->b_block_scales, lki_b_block_scales(p),
                           p->batch));
    TRY(check_vector(&c, "bias", p->bias, p->n));
    TRY(check_vector(&c, "a_scales", p->a_scales, p->a_scale_per_row ? p->m : 1));
    return check_vector(&c, "b_scales", p->b_scales, p->b_scale_per_column ? p->n : 1);
}
