#define LK_GEMM_NAME gemm_f16_large
#define LK_GEMM_TYPE lk_f16
#include "large.h"
