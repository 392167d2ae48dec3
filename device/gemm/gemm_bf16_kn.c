#define LK_GEMM_NAME gemm_bf16_kn
#define LK_GEMM_TYPE lk_bf16
#include "kn.h"
