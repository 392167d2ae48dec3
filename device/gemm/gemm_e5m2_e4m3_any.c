#include <lanekit/matrix.h>

#define LK_GEMM_NAME gemm_e5m2_e4m3_any
#define LK_GEMM_TYPE lk_e5m2
#define LK_GEMM_B_TYPE lk_e4m3
#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_K 64
#define LK_GEMM_TRANSPOSE_A LK_GEMM_EITHER
#define LK_GEMM_TRANSPOSE_B LK_GEMM_EITHER
#define LK_GEMM_MMA_TYPE lk_bf16 /* which holds every value exactly */
#include "shipped_gemm.h"
