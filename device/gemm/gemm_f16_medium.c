#define LK_GEMM_NAME gemm_f16_medium
#define LK_GEMM_TYPE lk_f16
#include "medium.h"
