/* Operations on device memory. Each checks its arguments and queues kernels on the stream: none
 * waits or allocates. Tensors are row-major, at any address aligned to their element, and an output
 * does not overlap an input. An empty tensor is no error. */
#ifndef LANEKIT_OPS_H
#define LANEKIT_OPS_H

#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

/* For any type of 2, 4 or 8 bytes. */
LK_API lk_status lk_copy(lk_stream *stream, lk_type type, void *out, const void *in, int64_t count);

/* `batch` matrices of rows x columns, of any type of 2 or 4 bytes. */
LK_API lk_status lk_transpose(lk_stream *stream, lk_type type, void *out, const void *in,
                              int64_t batch, int64_t rows, int64_t columns);

/* Of each row, in f32 or f16. A row of nothing but -infinity gives zeros. `out` may be `in`. */
LK_API lk_status lk_softmax(lk_stream *stream, lk_type type, void *out, const void *in, int64_t rows,
                            int64_t columns);

/* C = A B, with sums in f32. Start from LK_GEMM_PROBLEM, so that the struct can grow. */
typedef struct lk_gemm_problem {
    size_t struct_size;
    lk_type type;     /* of A and B: f16 */
    lk_type out_type; /* of C: f16 or f32; if zero, as `type` */
    int64_t m, n, k;
    const void *a; /* m x k */
    const void *b; /* k x n */
    void *c;       /* m x n */
    int64_t lda, ldb, ldc; /* elements from row to row; if zero, a row's length */
    bool transpose_b;      /* b is n x k */
} lk_gemm_problem;

#define LK_GEMM_PROBLEM {.struct_size = sizeof(lk_gemm_problem)}

LK_API lk_status lk_gemm(lk_stream *stream, const lk_gemm_problem *problem);

LKI_END_C

#endif
