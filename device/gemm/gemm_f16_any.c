#define LK_GEMM_NAME gemm_f16_any
#define LK_GEMM_TYPE lk_f16
#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_K 64
#define LK_GEMM_TRANSPOSE_A LK_GEMM_EITHER
#define LK_GEMM_TRANSPOSE_B LK_GEMM_EITHER
#include "shipped_gemm.h"
