/* The operations along the rows of a matrix. Include <lanekit/ops.h> for them. */
#ifndef LANEKIT_OPS_ROWS_H
#define LANEKIT_OPS_ROWS_H

#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

/* Of each row, in f32, f16 or bf16. A row of nothing but -infinity gives zeros. `out` may be `in`.
 */
LK_API lk_status lk_softmax(lk_stream *stream, lk_type type, void *out, const void *in,
                            int64_t rows, int64_t columns);

/* Along each row, gamma (x - mean) / sqrt(variance + eps) + beta, and for lk_rmsnorm
 * gamma x / sqrt(mean of squares + eps). All are of one type: f32, f16 or bf16. gamma and beta may
 * be NULL, and `out` may be `in`. */
LK_API lk_status lk_layernorm(lk_stream *stream, lk_type type, void *out, const void *in,
                              const void *gamma, const void *beta, int64_t rows, int64_t columns,
                              float eps);
LK_API lk_status lk_rmsnorm(lk_stream *stream, lk_type type, void *out, const void *in,
                            const void *gamma, int64_t rows, int64_t columns, float eps);
/* The same, with gamma and beta of `weight_type`, which is `type` or f32. */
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

/* One result per row of f32, f16, bf16, i32 or i64: of that type, or an int64_t for
 * LK_REDUCE_ARGMAX. As in NumPy, a NaN wins, so does the first of a tie, and only a sum allows
 * empty rows. A sum of integers is exact if the type holds it, and wraps if not. */
LK_API lk_status lk_reduce_rows(lk_stream *stream, lk_reduction reduction, lk_type type, void *out,
                                const void *in, int64_t rows, int64_t columns);

/* The running sum along each row of f32, f16, bf16, i32 or i64. `out` may be `in`. */
LK_API lk_status lk_scan_rows(lk_stream *stream, lk_type type, void *out, const void *in,
                              int64_t rows, int64_t columns);

LKI_END_C

#endif
