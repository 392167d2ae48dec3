#define LK_GEMM_NAME gemm_f16_256x128x32
#define LK_GEMM_TYPE lk_f16
#define LK_GEMM_M LARGE_TILE_M
#define LK_GEMM_N 128
#define LK_GEMM_K 32
#define LK_GEMM_TRANSPOSE_B 1
#include "shipped_gemm.h"
