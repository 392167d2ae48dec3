/* The tile for problems whose large tiles would leave many compute units idle in the last round. */
#include "tiles.h"

#if LK_IS_CDNA
#define LK_GEMM_M (LK_VECTOR_REGISTERS <= 128 ? 96 : IS_DIRECT ? 128 : 192)
#define LK_GEMM_N 256
#define LK_GEMM_K STEP(128)
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_STAGES (1 + IS_DIRECT)
#define LK_GEMM_STAGGERED
#elif IS_DIRECT
#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_K STEP(128)
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 2
#define LK_GEMM_STAGES 3
#else
#define LK_GEMM_M 96
#define LK_GEMM_N 128
#define LK_GEMM_K STEP(128)
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 4
#endif
#include "shipped_gemm.h"
