/* The products of MX tiles that are tested. */
#ifndef TESTS_MX_TILES_H
#define TESTS_MX_TILES_H

#include <lanekit/mx.h>

enum { ROWS = 32, DEPTH = 256, BLOCKS = DEPTH / LK_MX_BLOCK };

/* Each format is once A and once B. A row is X(name, type of A, type of B, side, through LDS). */
#define PRODUCTS(X)                                 \
    X(fp4_by_fp8, lk_e2m1x2, lk_e4m3, 16, false)    \
    X(fp8_by_fp6, lk_e4m3, lk_e3m2x32, 32, true)    \
    X(fp6_by_fp6, lk_e3m2x32, lk_e2m3x32, 16, true) \
    X(fp6_by_bf8, lk_e2m3x32, lk_e5m2, 16, false)   \
    X(bf8_by_fp4, lk_e5m2, lk_e2m1x2, 32, false)

/* Each row's values are packed at its start. */
typedef struct __attribute__((aligned(16))) mx_matrix {
    uint8_t values[ROWS][DEPTH];
    lk_e8m0 scales[ROWS][BLOCKS];
} mx_matrix;

#endif
