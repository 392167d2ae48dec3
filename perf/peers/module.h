/* What the peers' modules share. */
#ifndef PEERS_MODULE_H
#define PEERS_MODULE_H

#include "../../src/cli/bench/peer.h"

#include <limits.h>

#define PEER_QUOTE(text) #text
#define PEER_TEXT(macro) PEER_QUOTE(macro)
#define PEER_VERSION(name, major, minor) name " " PEER_TEXT(major) "." PEER_TEXT(minor)

#ifdef __cplusplus
extern "C" {
#endif
extern __attribute__((visibility("default"))) peer_module lanekit_peer;
#ifdef __cplusplus
}
#endif

/* A product as BLAS takes it. BLAS is column-major, and so reads each of our matrices as its
 * transpose: we ask it for C' = B' A'. */
typedef struct blas_product {
    int m, n, k;
    const void *first, *second;
    bool transpose_first, transpose_second;
    int first_leading, second_leading, out_leading;
    long long first_stride, second_stride, out_stride;
} blas_product;

static inline blas_product blas_product_of(const peer_problem *p, const void *a, const void *b)
{
    blas_product product;
    product.m = p->columns;
    product.n = p->rows;
    product.k = p->depth;
    product.first = b;
    product.second = a;
    product.transpose_first = p->transpose_b;
    product.transpose_second = p->transpose_a;
    product.first_leading = p->transpose_b ? p->depth : p->columns;
    product.second_leading = p->transpose_a ? p->rows : p->depth;
    product.out_leading = p->columns;
    product.first_stride = (long long)p->depth * p->columns;
    product.second_stride = (long long)p->rows * p->depth;
    product.out_stride = (long long)p->rows * p->columns;
    return product;
}

/* What cuBLAS and rocBLAS both do. cuBLAS takes i8 only with K contiguous and in whole dwords. */
static inline bool blas_supports(const peer_problem *p)
{
    if (p->operation == PEER_TRANSPOSE)
        return p->type == PEER_F32 && p->batch == 1;
    if (p->operation != PEER_GEMM || p->type == PEER_OTHER)
        return false;
    if (p->type == PEER_I8)
        return p->out_type == PEER_I32 && !p->transpose_a && p->transpose_b && p->depth % 4 == 0 &&
               p->columns % 4 == 0;
    return p->out_type == p->type || p->out_type == PEER_F32;
}

/* What CUB and rocPRIM both do. Their sums are in the element's type, and ours in f32. */
static inline bool primitives_support(const peer_problem *p)
{
    return (p->operation == PEER_ROW_SUM || p->operation == PEER_ROW_MAX ||
            p->operation == PEER_ROW_MIN || p->operation == PEER_ROW_SCAN) &&
           p->type == PEER_F32 && p->rows <= INT_MAX / p->columns;
}

#endif
