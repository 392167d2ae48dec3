#include <lanekit/matrix.h>

#define LK_GEMM_NAME gemm_f64_any
#define LK_GEMM_TYPE double
#define LK_GEMM_TRANSPOSE_A LK_GEMM_EITHER
#define LK_GEMM_TRANSPOSE_B LK_GEMM_EITHER
#if LK_MMA_HAS_F64
#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_K 16
#else
#define LK_GEMM_M 64
#define LK_GEMM_N 64
#define LK_GEMM_K 8
#define LK_GEMM_WITHOUT_MATRIX_CORES
#endif
#if LK_IS_NVIDIA
#define LK_GEMM_WAVES_M 2 /* For twice as many waves, ptxas stops at 128 registers and spills. */
#endif
#include "shipped_gemm.h"
