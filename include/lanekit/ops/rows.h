/* The operations along the rows of a matrix. Include <lanekit/ops.h> for them.
 *
 * They queue kernels on the stream, and neither wait nor allocate. Each adds in a fixed order, so
 * the same call on the same device gives the same bits. One block works on each row, or on several
 * short ones. To spread a few long rows over the whole device, give lk_rows a workspace. */
#ifndef LANEKIT_OPS_ROWS_H
#define LANEKIT_OPS_ROWS_H

#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

/* Computes the softmax of each row, in f32, f16 or bf16. A row that holds only -infinity gives
 * zeros. `out` may be `in`. */
LK_API lk_status lk_softmax(lk_stream *stream, lk_type type, void *out, const void *in,
                            int64_t rows, int64_t columns);

/* These normalise each row x, whose mean and variance are taken over its own elements:
 *
 *     lk_layernorm:  out[i] = (x[i] - mean(x)) / sqrt(variance(x) + eps) * gamma[i] + beta[i]
 *     lk_rmsnorm:    out[i] = x[i] / sqrt(mean(x * x) + eps) * gamma[i]
 *
 * All the tensors have one type, which is f32, f16 or bf16. A NULL gamma stands for ones, and a
 * NULL beta for zeros. `out` may be `in`. */
LK_API lk_status lk_layernorm(lk_stream *stream, lk_type type, void *out, const void *in,
                              const void *gamma, const void *beta, int64_t rows, int64_t columns,
                              float eps);
LK_API lk_status lk_rmsnorm(lk_stream *stream, lk_type type, void *out, const void *in,
                            const void *gamma, int64_t rows, int64_t columns, float eps);
/* These do the same with gamma and beta of `weight_type`, which is either `type` or f32. */
LK_API lk_status lk_layernorm_mixed(lk_stream *stream, lk_type type, void *out, const void *in,
                                    lk_type weight_type, const void *gamma, const void *beta,
                                    int64_t rows, int64_t columns, float eps);
LK_API lk_status lk_rmsnorm_mixed(lk_stream *stream, lk_type type, void *out, const void *in,
                                  lk_type weight_type, const void *gamma, int64_t rows,
                                  int64_t columns, float eps);

typedef enum lk_reduction {
    LK_REDUCE_SUM = 0,
    LK_REDUCE_MAX = 1,
    LK_REDUCE_MIN = 2,
    LK_REDUCE_ARGMAX = 3
} lk_reduction;

/* Reduces each row of f32, f16, bf16, i32 or i64 to one value of that type, or to an int64_t for
 * LK_REDUCE_ARGMAX. As in NumPy, a NaN beats every number, the first of equal values wins, and only
 * a sum allows empty rows. A sum of integers is exact if the type holds it, and wraps if not. */
LK_API lk_status lk_reduce_rows(lk_stream *stream, lk_reduction reduction, lk_type type, void *out,
                                const void *in, int64_t rows, int64_t columns);

/* Computes the running sum along each row of f32, f16, bf16, i32 or i64. `out` may be `in`. */
LK_API lk_status lk_scan_rows(lk_stream *stream, lk_type type, void *out, const void *in,
                              int64_t rows, int64_t columns);

typedef enum lk_row_operation {
    LK_ROWS_NONE = 0, /* A problem starts with this, which lk_rows refuses. */
    LK_ROWS_SOFTMAX = 1,
    LK_ROWS_LAYERNORM = 2,
    LK_ROWS_RMSNORM = 3,
    LK_ROWS_REDUCE = 4,
    LK_ROWS_SCAN = 5
} lk_row_operation;

/* Describes any of the calls above, with a workspace. The members mean what the arguments of the
 * same names do, and an operation ignores those that it does not take. Start from LK_ROWS_PROBLEM,
 * which sets the defaults and lets the struct grow. */
typedef struct lk_rows_problem {
    size_t struct_size;
    lk_row_operation operation;
    lk_type type;
    int64_t rows, columns;
    const void *in;
    void *out;

    lk_reduction reduction;
    lk_type weight_type; /* Zero stands for `type`. */
    const void *gamma, *beta;
    float eps; /* The default is 1e-5. */

    /* The workspace is device memory, aligned to 16 bytes, that need not be cleared. If it is NULL,
     * or smaller than lk_rows_workspace asks for, the rows are cut into fewer parts. */
    void *workspace;
    size_t workspace_bytes;
} lk_rows_problem;

/* Adds a residual, applies RMSNorm and quantises the result, in one pass. For each row:
 *
 *     sum[i] = x[i] + residual[i], rounded to `type`
 *     y[i]   = sum[i] / sqrt(mean(sum * sum) + eps) * gamma[i]
 *     out[i] = y[i], or y[i] / scale for an `out_type` of 8 bits
 *
 * Quantisation rounds to nearest even, and saturates. Start from LK_ADD_RMSNORM_PROBLEM. */
typedef struct lk_add_rmsnorm_problem {
    size_t struct_size;
    lk_type type;        /* x, residual and sum are f32, f16 or bf16. */
    lk_type weight_type; /* gamma is f32, or `type`, for which zero also stands. */
    lk_type out_type;    /* out is i8, e4m3, e4m3fnuz, or `type`, for which zero also stands. */
    float eps;           /* The default is 1e-5. */
    int64_t rows, columns;
    const void *x;
    const void *residual; /* NULL adds nothing. */
    const void *gamma;    /* NULL stands for ones. */
    void *sum;            /* It may be NULL, x or residual. */
    void *out;            /* If it is of `type`, it may be x or residual, but not sum. */

    /* An `out_type` of 8 bits needs one of these two. Either can be a GEMM's a_scales.
     *
     * `scale` points to one positive scale for all rows, in device memory. `row_scales` receives a
     * scale for each row: its largest |y| over the largest value of `out_type`. A row of zeros gets
     * a scale of 1, and a row that holds an infinity or a NaN gets NaN. */
    const float *scale;
    float *row_scales;

    void *workspace; /* It is optional, as in lk_rows_problem. */
    size_t workspace_bytes;
} lk_add_rmsnorm_problem;

#if LKI_HAS_CONSTEXPR /* C++ warns of members that an initialiser leaves out. */
static constexpr lk_rows_problem lki_rows_defaults()
{
    lk_rows_problem problem = {};
    problem.struct_size = sizeof problem;
    problem.eps = 1e-5F;
    return problem;
}
static constexpr lk_add_rmsnorm_problem lki_add_rmsnorm_defaults()
{
    lk_add_rmsnorm_problem problem = {};
    problem.struct_size = sizeof problem;
    problem.eps = 1e-5F;
    return problem;
}
#define LK_ROWS_PROBLEM {lki_rows_defaults()}
#define LK_ADD_RMSNORM_PROBLEM {lki_add_rmsnorm_defaults()}
#else
#define LK_ROWS_PROBLEM {.struct_size = sizeof(lk_rows_problem), .eps = 1e-5F}
#define LK_ADD_RMSNORM_PROBLEM {.struct_size = sizeof(lk_add_rmsnorm_problem), .eps = 1e-5F}
#endif

/* These queue one kernel, or two if the workspace lets them cut the rows into parts. The workspace
 * is in use until those kernels have finished. */
LK_API lk_status lk_rows(lk_stream *stream, const lk_rows_problem *problem);
LK_API lk_status lk_add_rmsnorm(lk_stream *stream, const lk_add_rmsnorm_problem *problem);
/* Sets *bytes to the workspace that those two can use on rows of this shape, of any type. It is
 * zero if the rows are short, or numerous enough to fill the device. */
LK_API lk_status lk_rows_workspace(const lk_device *device, int64_t rows, int64_t columns,
                                   size_t *bytes);

LKI_END_C

#endif
