/* The tile for large problems whose B is k x n, and is transposed in registers on its way. */
#include <lanekit/stage.h>

#define LK_GEMM_M 128
#define LK_GEMM_K 64
#define LK_GEMM_WAVES_M 2
#if LK_IS_CDNA && LK_VECTOR_REGISTERS > 128
#define LK_GEMM_N 256
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_STAGGERED
#else
#define LK_GEMM_N 128
#define LK_GEMM_WAVES_N (128 / LK_WAVE_SIZE)
#endif
#include "shipped_gemm.h"
