#include "common/fp8.h"

#define LK_GEMM_NAME grouped_gemm_e4m3
#define LK_GEMM_TYPE lk_e4m3
/* Both wider types hold every value exactly, and f16 has a dot product. */
#if !LK_HAS_MATRIX_CORES
#define LK_GEMM_MMA_TYPE lk_f16
#elif !FP8_IS_NATIVE
#define LK_GEMM_MMA_TYPE lk_bf16
#endif
#include "grouped_gemm.h"
