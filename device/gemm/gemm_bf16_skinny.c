#define LK_GEMM_NAME gemm_bf16_skinny
#define LK_GEMM_TYPE lk_bf16
#include "skinny.h"
