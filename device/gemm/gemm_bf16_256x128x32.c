#include <lanekit/stage.h>

#define LK_GEMM_NAME gemm_bf16_256x128x32
#define LK_GEMM_TYPE lk_bf16
#define LK_GEMM_TRANSPOSE_B 1
#define LK_GEMM_M LARGE_TILE_M
#if LK_IS_CDNA
#define LK_GEMM_N 256
#define LK_GEMM_K 64
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_STAGES (1 + LK_STAGE_IS_DIRECT)
#define LK_GEMM_STAGGERED
#else
#define LK_GEMM_N 128
#define LK_GEMM_K 32
#endif
#include "shipped_gemm.h"
