/* What the host passes to an instance of kernels/gemm.h. lk_gemm fills it in. */
#ifndef LANEKIT_KERNELS_GEMM_ARGUMENTS_H
#define LANEKIT_KERNELS_GEMM_ARGUMENTS_H

#include <lanekit/activation.h>
#include <lanekit/types.h>

/* The grid's x counts the tiles of C, its y the batch, and its z the parts of k. From `out_type`
 * on, zero is each member's default. They mean what lk_gemm_problem's do. Flags are ints, since a
 * scalar load takes no byte.
 *
 * It grows at its end, with no padding. An instance that was built with a shorter one gets that
 * much, and lk_gemm refuses a problem that would need the rest. */
typedef struct lk_gemm_arguments {
    const void *a, *b;
    void *c;
    int64_t lda, ldb, ldc;
    int m, n, k;
    lk_type out_type;
    int64_t a_stride, b_stride, c_stride;
    int64_t part_stride; /* in C */
    int part_k;
    int transpose_a, transpose_b; /* for an instance that takes either */
    int a_scale_per_row, b_scale_per_column;
    int has_alpha;
    lk_activation activation;
    float alpha, beta;
    const void *addend; /* needed unless beta is zero */
    const float *bias, *a_scales, *b_scales;
    const void *user[2];
    /* Those of the grid's first matrix, for the whole of k. A kernel finds its own matrix's and its
     * own part's, as lk_gemm_problem lays them out. Parts start at multiples of 128. */
    const void *a_block_scales, *b_block_scales;
    int64_t a_rows;             /* of A in memory, for a kernel that gathers its rows */
    double alpha_f64, beta_f64; /* a kernel that sums in f64 reads these for alpha and beta */
} lk_gemm_arguments;

/* For LK_GEMM_TRANSPOSE_A and _B: the arguments say which. */
#define LK_GEMM_EITHER 2

#endif
