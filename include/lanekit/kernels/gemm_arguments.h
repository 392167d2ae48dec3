/* The arguments of an instance of kernels/gemm.h, which lk_gemm fills in. */
#ifndef LANEKIT_KERNELS_GEMM_ARGUMENTS_H
#define LANEKIT_KERNELS_GEMM_ARGUMENTS_H

#include <lanekit/activation.h>
#include <lanekit/types.h>

/* The grid's x counts the tiles of C, its y the batch, and its z the parts of a split k. Members
 * mean the same as in lk_gemm_problem, and from `out_type` on, each one's default is zero. Flags
 * are ints, because a scalar load cannot read a single byte.
 *
 * Later releases add members at the end, with no padding. An instance that was built with a shorter
 * struct receives only that much, and lk_gemm refuses a problem that would need the rest. */
typedef struct lk_gemm_arguments {
    const void *a, *b;
    void *c;
    int64_t lda, ldb, ldc;
    int m, n, k;
    lk_type out_type;
    int64_t a_stride, b_stride, c_stride;
    int64_t part_stride; /* elements of C from one part of k to the next */
    int part_k;
    int transpose_a, transpose_b; /* for an instance built with LK_GEMM_EITHER */
    int a_scale_per_row, b_scale_per_column;
    int has_alpha;
    lk_activation activation;
    float alpha, beta;
    const void *addend; /* needed unless beta is zero */
    const float *bias, *a_scales, *b_scales;
    const void *user[2];
    /* These point to the scales of the grid's first matrix, for the whole of k. The kernel finds
     * those of its own matrix and part, which lie as lk_gemm_problem says. Parts start at multiples
     * of 128. */
    const void *a_block_scales, *b_block_scales;
    int64_t a_rows;             /* A's rows in memory, for a kernel that gathers them */
    double alpha_f64, beta_f64; /* alpha and beta, for a kernel that accumulates in f64 */
} lk_gemm_arguments;

/* As the value of LK_GEMM_TRANSPOSE_A or _B, this lets the arguments choose at run time. */
#define LK_GEMM_EITHER 2

#endif
