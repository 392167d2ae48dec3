#define LK_GEMM_NAME gemm_bf16_small
#define LK_GEMM_TYPE lk_bf16
#include "small.h"
