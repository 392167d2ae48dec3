#define LK_GEMM_NAME gemm_bf16_any
#define LK_GEMM_TYPE lk_bf16
#include "any.h"
