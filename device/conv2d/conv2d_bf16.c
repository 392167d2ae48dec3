#define LK_GEMM_NAME conv2d_bf16
#define LK_GEMM_TYPE lk_bf16
#include "conv2d.h"
