#define LK_GEMM_NAME grouped_gemm_bf16
#define LK_GEMM_TYPE lk_bf16
#include "grouped_gemm.h"
