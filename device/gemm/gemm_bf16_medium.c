#define LK_GEMM_NAME gemm_bf16_medium
#define LK_GEMM_TYPE lk_bf16
#include "medium.h"
