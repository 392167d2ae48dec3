#include <lanekit/matrix.h>

#define LK_GEMM_NAME grouped_gemm_e4m3fnuz
#define LK_GEMM_TYPE lk_e4m3fnuz
/* Both wider types hold every value exactly, and f16 has a dot product. */
#if !LK_HAS_MATRIX_CORES
#define LK_GEMM_MMA_TYPE lk_f16
#elif !LK_MMA_HAS_FP8_FNUZ
#define LK_GEMM_MMA_TYPE lk_bf16
#endif
#include "grouped_gemm.h"
