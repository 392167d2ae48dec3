/* What the host passes to an instance of kernels/gemm.h. lk_gemm fills it in. */
#ifndef LANEKIT_KERNELS_GEMM_ARGUMENTS_H
#define LANEKIT_KERNELS_GEMM_ARGUMENTS_H

#include <lanekit/activation.h>
#include <lanekit/types.h>

/* The grid's x counts the tiles of C, its y the batch, and its z the parts of k. From `out_type`
 * on, zero is each member's default. They mean what lk_gemm_problem's do. Flags are ints, since a
 * scalar load takes no byte. */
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
} lk_gemm_arguments;

/* For LK_GEMM_TRANSPOSE_A and _B: the arguments say which. */
#define LK_GEMM_EITHER 2

/* What an instance tells lk_gemm about itself, a byte each, in the note of its handle. */
enum {
    LKI_GEMM_MARK,
    LKI_GEMM_M_BY_64,
    LKI_GEMM_N_BY_64,
    LKI_GEMM_A_TYPE,
    LKI_GEMM_B_TYPE,
    LKI_GEMM_B_PACKING,
    LKI_GEMM_TRANSPOSES, /* A's, and 16 times B's */
    LKI_GEMM_FLAGS,      /* 1 for an epilogue of its own, 2 for sums of integers, 4 if unfused */
};
#define LKI_GEMM_FACT(which, value) ((uint64_t)(value) << 8 * (which))

#endif
