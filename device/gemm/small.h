/* The tile for problems with about one for each compute unit. */
#include "tiles.h"

#if LK_IS_CDNA && IS_DIRECT
#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_K STEP(128)
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_STAGES 4
#elif LK_IS_CDNA && LK_VECTOR_REGISTERS > 128 && !IS_CONVERTED
#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_K STEP(256)
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_STAGGERED
#else
#define LK_GEMM_M 64
#define LK_GEMM_N 128
#define LK_GEMM_K STEP(128)
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_STAGES (1 + 3 * IS_DIRECT)
#endif
#include "shipped_gemm.h"
