#define LK_GEMM_NAME gemm_f16_small
#define LK_GEMM_TYPE lk_f16
#include "small.h"
