#define LK_GEMM_NAME gemm_f16_kn
#define LK_GEMM_TYPE lk_f16
#include "kn.h"
