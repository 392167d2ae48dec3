/* What the host passes to an instance of kernels/gemm.h. */
#ifndef LANEKIT_KERNELS_GEMM_ARGUMENTS_H
#define LANEKIT_KERNELS_GEMM_ARGUMENTS_H

#include <lanekit/types.h>

/* Launch one block per tile of C, in a one-dimensional grid. */
typedef struct lk_gemm_arguments {
    const void *a, *b;
    void *c;
    int64_t lda, ldb, ldc;
    int m, n, k;
    lk_type out_type;
} lk_gemm_arguments;

#endif
