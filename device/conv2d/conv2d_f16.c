#define LK_GEMM_NAME conv2d_f16
#define LK_GEMM_TYPE lk_f16
#include "conv2d.h"
