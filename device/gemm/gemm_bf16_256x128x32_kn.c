#define LK_GEMM_NAME gemm_bf16_256x128x32_kn
#define LK_GEMM_TYPE lk_bf16
#define LK_GEMM_M LARGE_TILE_M
#define LK_GEMM_N 128
#define LK_GEMM_K 32
#include "shipped_gemm.h"
