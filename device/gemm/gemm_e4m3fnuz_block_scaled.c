#define LK_GEMM_NAME gemm_e4m3fnuz_block_scaled
#define LK_GEMM_TYPE lk_e4m3fnuz
#define IS_NATIVE LK_MMA_HAS_FP8_FNUZ
#include "block_scaled.h"
