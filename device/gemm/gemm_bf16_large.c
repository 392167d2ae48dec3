#define LK_GEMM_NAME gemm_bf16_large
#define LK_GEMM_TYPE lk_bf16
#include "large.h"
