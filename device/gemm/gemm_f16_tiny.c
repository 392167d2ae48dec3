#define LK_GEMM_NAME gemm_f16_tiny
#define LK_GEMM_TYPE lk_f16
#include "tiny.h"
