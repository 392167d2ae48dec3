/* Operations on device memory. Each checks its arguments and queues kernels on the stream: none
 * waits or allocates. Tensors are row-major, at any address aligned to their element, and an output
 * does not overlap an input. An empty tensor is no error. */
#ifndef LANEKIT_OPS_H
#define LANEKIT_OPS_H

#include <lanekit/activation.h>
#include <lanekit/ops/attention.h>
#include <lanekit/ops/layers.h>
#include <lanekit/ops/pool2d.h>
#include <lanekit/ops/rows.h>
#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

/* Copies `count` elements of any type. */
LK_API lk_status lk_copy(lk_stream *stream, lk_type type, void *out, const void *in, int64_t count);

/* Converts `count` elements from any float type to f32 or a narrower one, as LK_CONVERT does. */
LK_API lk_status lk_convert(lk_stream *stream, lk_type out_type, void *out, lk_type in_type,
                            const void *in, int64_t count);
/* Converts as LK_CONVERT_SATURATING does: a value that is too large, even an infinity, is clamped
 * to the finite range. */
LK_API lk_status lk_convert_saturating(lk_stream *stream, lk_type out_type, void *out,
                                       lk_type in_type, const void *in, int64_t count);

#define LK_MAX_PERMUTE_RANK 6

/* Reorders the axes of a tensor of any type. Axis i of the output is axis axes[i] of the input, and
 * `sizes` is the input's shape. */
LK_API lk_status lk_permute(lk_stream *stream, lk_type type, void *out, const void *in, int rank,
                            const int64_t *sizes, const int *axes);

/* Transposes each of `batch` matrices of rows x columns, of any type. */
LK_API lk_status lk_transpose(lk_stream *stream, lk_type type, void *out, const void *in,
                              int64_t batch, int64_t rows, int64_t columns);

/* Applies an activation to each element, in f32, f16 or bf16. `out` may be `in`. */
LK_API lk_status lk_activate_each(lk_stream *stream, lk_activation activation, lk_type type,
                                  void *out, const void *in, int64_t count);

typedef enum lk_combination { LK_COMBINE_ADD = 0, LK_COMBINE_MULTIPLY = 1 } lk_combination;

#define LK_MAX_BROADCAST_RANK 32

/* Computes activation(a + b) or activation(a * b) element by element, in f32, f16 or bf16. As in
 * NumPy, an axis of size 1 is broadcast to the other input's size. `out` may be an input that is
 * not broadcast. */
LK_API lk_status lk_combine(lk_stream *stream, lk_combination combination, lk_activation activation,
                            lk_type type, void *out, const void *a, const void *b, int rank,
                            const int64_t *a_sizes, const int64_t *b_sizes);

/* Describes C = activation(alpha * scales * A B + beta * C + bias), with A and B in f16, bf16, f32,
 * f64, i8, an fp8 or MX fp4. Products accumulate in f32, but in i32 for i8 and in f64 for f64.
 * Initialise it with LK_GEMM_PROBLEM, which sets the defaults and lets later releases add
 * members. */
typedef struct lk_gemm_problem {
    size_t struct_size;
    lk_type type; /* the type of A, and of B unless `b_type` or `kernel` gives another */
    /* C is f32, f16 or bf16, or i32 from i8, or f64 from f64. Zero selects i32 for i8, f32 for fp8
     * and fp4, and otherwise `type`. */
    lk_type out_type;
    int64_t m, n, k;
    const void *a;         /* m x k */
    const void *b;         /* k x n */
    void *c;               /* m x n */
    int64_t lda, ldb, ldc; /* elements from row to row; if zero, a row's length */
    bool transpose_b;      /* b is n x k */

    int64_t batch;                        /* 1 by default */
    int64_t a_stride, b_stride, c_stride; /* elements from matrix to matrix; 0 shares an A or B */
    float alpha, beta;                    /* 1 and 0 by default. With beta 0, C is not read */
    const void *addend;                   /* read in place of C, and laid out like it */
    const float *bias;                    /* one per column of C, or NULL */
    const float *a_scales, *b_scales;     /* one each, or one per row of A or column of B */
    bool a_scale_per_row, b_scale_per_column;
    bool transpose_a; /* a is k x m */
    lk_activation activation;

    const char *instance; /* a name from lk_gemm_instance_at; NULL picks by shape */
    int64_t split_k;      /* the parts that k is split into; 0 picks, if there is a workspace */
    void *workspace;      /* device memory for the partial sums, aligned to 16 bytes */
    size_t workspace_bytes;

    const lk_kernel *kernel; /* your own instance of kernels/gemm.h, or NULL */
    const void *user[2];     /* device pointers for its hooks */

    /* B may be e4m3 when A is e5m2, or the reverse, and likewise for the two fnuz types. */
    lk_type b_type;
    /* These give each block of k its own scale. They are packed and row-major, whether or not A and
     * B are transposed. In a batch, each matrix's scales follow those of the one before, unless its
     * operand's stride is zero.
     *
     * For e4m3 and e4m3fnuz they are f32: m x ceil(k / 128) for A, and
     * ceil(n / 128) x ceil(k / 128) for B. Set both before lk_gemm_choose, which checks only
     * whether they are NULL.
     *
     * LK_E2M1X2 is MX fp4, and needs them as lk_e8m0: m x k / 32 and n x k / 32. Its k, lda, ldb,
     * a_stride and b_stride count single values, not pairs: k is a multiple of 32, and the others
     * are even. Its B is transposed, and its A is not. */
    const void *a_block_scales, *b_block_scales;
    /* An f64 GEMM uses each of these in place of alpha or beta, unless it is left at its default of
     * 1 or 0. Such a GEMM has no bias, scales or activation, and does not split k. */
    double alpha_f64, beta_f64;
} lk_gemm_problem;

#if LKI_HAS_CONSTEXPR /* C++ warns of members that an initialiser leaves out. */
static constexpr lk_gemm_problem lki_gemm_defaults()
{
    lk_gemm_problem problem = {};
    problem.struct_size = sizeof problem;
    problem.batch = 1;
    problem.alpha = 1;
    problem.alpha_f64 = 1;
    return problem;
}
#define LK_GEMM_PROBLEM {lki_gemm_defaults()}
#else
#define LK_GEMM_PROBLEM \
    {.struct_size = sizeof(lk_gemm_problem), .batch = 1, .alpha = 1, .alpha_f64 = 1}
#endif

/* Computes the matrix product that the problem describes. */
LK_API lk_status lk_gemm(lk_stream *stream, const lk_gemm_problem *problem);
/* Fills in the library's choice of `instance` and `split_k`, where they are unset, and sets
 * workspace_bytes to what that choice needs. The problem's pointers may still be NULL. */
LK_API lk_status lk_gemm_choose(lk_device *device, lk_gemm_problem *problem);
/* Returns the name of a shipped instance that can run the problem, or NULL past the last. A NULL
 * problem lists every instance. If none can run it, lk_last_error says why. */
LK_API const char *lk_gemm_instance_at(const lk_gemm_problem *problem, int index);

/* Describes one GEMM for each group of rows, as in a mixture of experts. Row i of C, if it lies in
 * group g, is activation(scales * A[row_numbers[i]] B[g]^T + bias[g]). Initialise it with
 * LK_GROUPED_GEMM_PROBLEM.
 *
 * Only the device reads `ends` and `row_numbers`, and any values in them are safe. Each end is
 * clamped to lie between the one before it, or zero, and m. Rows of C past the last end are left
 * unchanged. A row number outside A selects a row of zeros. */
typedef struct lk_grouped_gemm_problem {
    size_t struct_size;
    lk_type type;        /* the type of A and B: f16, bf16, e4m3 or e4m3fnuz */
    lk_type out_type;    /* f32, f16 or bf16; zero selects f32 for fp8, else `type` */
    int64_t groups;      /* the number of groups, any of which may be empty */
    int64_t m, n, k;     /* m is the most rows that the groups may have in all */
    const void *a;       /* m x k, or a_rows x k with row_numbers */
    const void *b;       /* groups x n x k */
    void *c;             /* m x n */
    const int32_t *ends; /* group g has the rows of C from ends[g - 1], or 0, to before ends[g] */

    const int32_t *row_numbers; /* the row of A for each row of C; NULL for 0, 1, 2 and so on */
    int64_t a_rows;             /* the number of rows of A, needed with row_numbers */
    const float *bias;          /* groups x n, or NULL */
    const float *a_scales;      /* one, one per row of A, or NULL */
    const float *b_scales;      /* one per group, groups x n, or NULL */
    bool a_scale_per_row, b_scale_per_column;
    lk_activation activation;
} lk_grouped_gemm_problem;

#if LKI_HAS_CONSTEXPR
static constexpr lk_grouped_gemm_problem lki_grouped_gemm_defaults()
{
    lk_grouped_gemm_problem problem = {};
    problem.struct_size = sizeof problem;
    return problem;
}
#define LK_GROUPED_GEMM_PROBLEM {lki_grouped_gemm_defaults()}
#else
#define LK_GROUPED_GEMM_PROBLEM {.struct_size = sizeof(lk_grouped_gemm_problem)}
#endif

/* Computes every group's product in one launch. */
LK_API lk_status lk_grouped_gemm(lk_stream *stream, const lk_grouped_gemm_problem *problem);

/* Describes out = activation(convolution + bias). As in PyTorch, the filters are not flipped.
 * Initialise it with LK_CONV2D_PROBLEM. */
typedef struct lk_conv2d_problem {
    size_t struct_size;
    lk_type type, out_type; /* f32, f16 or bf16; an out_type of zero selects `type` */
    int64_t batch, height, width, channels;
    int64_t filters, filter_height, filter_width;
    const void *in;      /* batch x height x width x channels */
    const void *weights; /* filters x filter_height x filter_width x (channels / groups) */
    void *out;           /* batch x lk_conv2d_output_size x filters */
    int64_t stride[2], padding[2], dilation[2]; /* along height, then width; by default 1, 0, 1 */
    lk_activation activation;
    const float *bias; /* one per filter, or NULL */
    /* The channels and the filters are divided into this many equal groups, and each group of
     * filters sees only its own channels. Zero means one group. */
    int64_t groups;
} lk_conv2d_problem;

#if LKI_HAS_CONSTEXPR
static constexpr lk_conv2d_problem lki_conv2d_defaults()
{
    lk_conv2d_problem problem = {};
    problem.struct_size = sizeof problem;
    problem.stride[0] = problem.stride[1] = problem.dilation[0] = problem.dilation[1] = 1;
    return problem;
}
#define LK_CONV2D_PROBLEM {lki_conv2d_defaults()}
#else
#define LK_CONV2D_PROBLEM \
    {.struct_size = sizeof(lk_conv2d_problem), .stride = {1, 1}, .dilation = {1, 1}}
#endif

/* Computes the convolution that the problem describes. */
LK_API lk_status lk_conv2d(lk_stream *stream, const lk_conv2d_problem *problem);
/* Gets the height and the width of the convolution's output. */
LK_API lk_status lk_conv2d_output_size(const lk_conv2d_problem *problem, int64_t *height,
                                       int64_t *width);

LKI_END_C

#endif
