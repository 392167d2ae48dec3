#define LK_GEMM_NAME gemm_f16_skinny_wide
#define LK_GEMM_TYPE lk_f16
#include "skinny_wide.h"
