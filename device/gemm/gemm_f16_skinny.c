#define LK_GEMM_NAME gemm_f16_skinny
#define LK_GEMM_TYPE lk_f16
#include "skinny.h"
