#define LK_GEMM_NAME gemm_e5m2fnuz_e4m3fnuz_any
#define LK_GEMM_TYPE lk_e5m2fnuz
#define LK_GEMM_B_TYPE lk_e4m3fnuz
#define IS_NATIVE LK_MMA_HAS_FP8_FNUZ
#include "mixed_fp8.h"
