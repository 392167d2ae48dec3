/* The limits of a GEMM, which a convolution shares. */
#ifndef OPS_GEMM_LIMITS_H
#define OPS_GEMM_LIMITS_H

#include <stdint.h>

enum { GEMM_MAX_SIZE = INT32_MAX - 1024, GEMM_MAX_BIAS = 1 << 29, GEMM_MAX_SPLIT = 1024 };

#endif
