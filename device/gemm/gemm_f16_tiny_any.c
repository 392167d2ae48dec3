#define LK_GEMM_NAME gemm_f16_tiny_any
#define LK_GEMM_TYPE lk_f16
#include "tiny_any.h"
