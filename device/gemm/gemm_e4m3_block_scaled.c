#define LK_GEMM_NAME gemm_e4m3_block_scaled
#define LK_GEMM_TYPE lk_e4m3
#define IS_NATIVE LKI_FP8_SUITS_LARGE_TILES
#include "block_scaled.h"
