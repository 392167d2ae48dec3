/* The tile for operands in any layout, which are transposed in registers on their way. */
#include <lanekit/matrix.h>

#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_K (128 / (int)sizeof(LK_GEMM_MMA_TYPE)) /* a whole cache line */
#define LK_GEMM_TRANSPOSE_A LK_GEMM_EITHER
#define LK_GEMM_TRANSPOSE_B LK_GEMM_EITHER
#include "shipped_gemm.h"
