#include <lanekit/matrix.h>

#define LK_GEMM_NAME gemm_e5m2fnuz_any
#define LK_GEMM_TYPE lk_e5m2fnuz
#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_K (128 / (int)sizeof(LK_GEMM_MMA_TYPE))
#define LK_GEMM_TRANSPOSE_A LK_GEMM_EITHER
#define LK_GEMM_TRANSPOSE_B LK_GEMM_EITHER
#if !LK_MMA_HAS_FP8_FNUZ
#define LK_GEMM_MMA_TYPE lk_bf16 /* which holds every value exactly */
#endif
#include "shipped_gemm.h"
