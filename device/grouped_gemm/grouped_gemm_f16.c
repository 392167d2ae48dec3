#define LK_GEMM_NAME grouped_gemm_f16
#define LK_GEMM_TYPE lk_f16
#include "grouped_gemm.h"
