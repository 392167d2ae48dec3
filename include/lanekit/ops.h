/* Operations on device memory. Each checks its arguments and queues kernels on the stream: none
 * waits or allocates. Tensors are row-major, at any address aligned to their element, and an output
 * does not overlap an input. An empty tensor is no error. */
#ifndef LANEKIT_OPS_H
#define LANEKIT_OPS_H

#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

/* For any type. */
LK_API lk_status lk_copy(lk_stream *stream, lk_type type, void *out, const void *in, int64_t count);

/* From any float type to f32 or a small float, as LK_CONVERT does. */
LK_API lk_status lk_convert(lk_stream *stream, lk_type out_type, void *out, lk_type in_type,
                            const void *in, int64_t count);

#define LK_MAX_PERMUTE_RANK 6

/* Axis i of the output is axis axes[i] of the input, whose sizes these are. For any type. */
LK_API lk_status lk_permute(lk_stream *stream, lk_type type, void *out, const void *in, int rank,
                            const int64_t *sizes, const int *axes);

/* `batch` matrices of rows x columns, of any type. */
LK_API lk_status lk_transpose(lk_stream *stream, lk_type type, void *out, const void *in,
                              int64_t batch, int64_t rows, int64_t columns);

/* Of each row, in f32, f16 or bf16. A row of nothing but -infinity gives zeros. `out` may be `in`.
 */
LK_API lk_status lk_softmax(lk_stream *stream, lk_type type, void *out, const void *in,
                            int64_t rows, int64_t columns);

typedef enum lk_reduction {
    LK_REDUCE_SUM,
    LK_REDUCE_MAX,
    LK_REDUCE_MIN,
    LK_REDUCE_ARGMAX
} lk_reduction;

/* One result per row of f32, f16 or bf16: of that type, or an int64_t for LK_REDUCE_ARGMAX. As in
 * NumPy, a NaN wins, so does the first of a tie, and only a sum allows empty rows. */
LK_API lk_status lk_reduce_rows(lk_stream *stream, lk_reduction reduction, lk_type type, void *out,
                                const void *in, int64_t rows, int64_t columns);

/* The running sum along each row of f32, f16 or bf16. `out` may be `in`. */
LK_API lk_status lk_scan_rows(lk_stream *stream, lk_type type, void *out, const void *in,
                              int64_t rows, int64_t columns);

typedef enum lk_activation {
    LK_ACTIVATION_NONE,
    LK_ACTIVATION_RELU,
} lk_activation;

/* C = activation(alpha * scales * A B + beta * C + bias), with sums in f32, or in i32 for i8.
 * Start from LK_GEMM_PROBLEM, which sets the defaults and lets the struct grow. */
typedef struct lk_gemm_problem {
    size_t struct_size;
    lk_type type;     /* of A and B: f16, bf16, f32, i8 or an fp8 */
    lk_type out_type; /* of C: f32, f16, bf16, or i32 from i8. If zero: i32 from i8, f32 from an
                         fp8, else `type` */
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
    const float *bias;                    /* n of them */
    const float *a_scales, *b_scales;     /* one each, or one per row of A or column of B */
    bool a_scale_per_row, b_scale_per_column;
    bool transpose_a; /* a is k x m */
    lk_activation activation;

    const char *instance; /* a name from lk_gemm_instance_at; NULL picks by shape */
    int64_t split_k;      /* parts of k that are summed apart; 0 picks, if there is workspace */
    void *workspace;      /* device memory aligned to 16 bytes, for those parts */
    size_t workspace_bytes;

    const lk_kernel *kernel; /* an instance of kernels/gemm.h of your own */
    const void *user[2];     /* device pointers for its hooks */
} lk_gemm_problem;

#define LK_GEMM_PROBLEM {.struct_size = sizeof(lk_gemm_problem), .batch = 1, .alpha = 1}

LK_API lk_status lk_gemm(lk_stream *stream, const lk_gemm_problem *problem);
/* The shipped instances that can run the problem, or all of them for NULL. Past the last: NULL. */
LK_API const char *lk_gemm_instance_at(const lk_gemm_problem *problem, int index);

LKI_END_C

#endif
