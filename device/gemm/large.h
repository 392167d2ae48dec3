/* The tile for problems with several tiles for each compute unit. */
#include "tiles.h"

#if LK_IS_CDNA
#define LK_GEMM_M (LK_VECTOR_REGISTERS > 128 && !IS_CONVERTED ? 256 : 128)
#define LK_GEMM_N 256
#define LK_GEMM_K STEP(128)
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_STAGES (1 + IS_DIRECT)
#define LK_GEMM_STAGGERED
#elif IS_DIRECT
#define LK_GEMM_M 128
#define LK_GEMM_N 256
#define LK_GEMM_K STEP(128)
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_STAGES 3
#else
#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_K STEP(LK_IS_NVIDIA &&IS_CONVERTED ? 64 : 128)
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 4
#endif
#include "shipped_gemm.h"
