#define LK_GEMM_NAME gemm_bf16_tiny_any
#define LK_GEMM_TYPE lk_bf16
#include "tiny_any.h"
