/* The tile for operands in any layout, which are transposed in registers on their way. */
#include <lanekit/matrix.h>

#define LK_GEMM_M 128
#define LK_GEMM_N 128
/* A step is a whole cache line. For bytes, sm_90 has the registers to transpose only half of one.
 */
#define LK_GEMM_K (LK_IS_NVIDIA ? 64 : 128 / (int)sizeof(LK_GEMM_MMA_TYPE))
#define LK_GEMM_TRANSPOSE_A LK_GEMM_EITHER
#define LK_GEMM_TRANSPOSE_B LK_GEMM_EITHER
#include "shipped_gemm.h"
