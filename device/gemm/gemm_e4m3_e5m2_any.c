#include "common/fp8.h"

#define LK_GEMM_NAME gemm_e4m3_e5m2_any
#define LK_GEMM_TYPE lk_e4m3
#define LK_GEMM_B_TYPE lk_e5m2
#define IS_NATIVE FP8_IS_NATIVE
#include "mixed_fp8.h"
