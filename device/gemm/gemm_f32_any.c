#include <lanekit/matrix.h>

#define LK_GEMM_NAME gemm_f32_any
#define LK_GEMM_TYPE float
#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_K 32
#define LK_GEMM_TRANSPOSE_A LK_GEMM_EITHER
#define LK_GEMM_TRANSPOSE_B LK_GEMM_EITHER
#if !LK_MMA_HAS_F32
#define LK_GEMM_WITHOUT_MATRIX_CORES
#endif
#include "shipped_gemm.h"
