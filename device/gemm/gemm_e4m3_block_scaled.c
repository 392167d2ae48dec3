#include "common/fp8.h"

#define LK_GEMM_NAME gemm_e4m3_block_scaled
#define LK_GEMM_TYPE lk_e4m3
#define IS_NATIVE FP8_IS_NATIVE
#include "block_scaled.h"
