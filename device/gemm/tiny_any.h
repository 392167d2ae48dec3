/* The tile for small problems whose operands are in any layout. */
#include <lanekit/matrix.h>

#define LK_GEMM_M 64
#define LK_GEMM_N 64
#define LK_GEMM_K 64
#if LK_IS_NVIDIA
#define LK_GEMM_WAVES_M 2 /* For twice as many waves, ptxas stops at 128 registers and spills. */
#endif
#define LK_GEMM_TRANSPOSE_A LK_GEMM_EITHER
#define LK_GEMM_TRANSPOSE_B LK_GEMM_EITHER
#include "shipped_gemm.h"
