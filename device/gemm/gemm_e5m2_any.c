#include <lanekit/matrix.h>

#define LK_GEMM_NAME gemm_e5m2_any
#define LK_GEMM_TYPE lk_e5m2
#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_K (128 / (int)sizeof(LK_GEMM_MMA_TYPE))
#define LK_GEMM_TRANSPOSE_A LK_GEMM_EITHER
#define LK_GEMM_TRANSPOSE_B LK_GEMM_EITHER
#if !LKI_FP8_SUITS_LARGE_TILES
#define LK_GEMM_MMA_TYPE lk_bf16 /* which holds every value exactly */
#endif
#include "shipped_gemm.h"
