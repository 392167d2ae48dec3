/* The tile for a few rows of A and a wide B, which reads A a quarter as often as skinny.h does. */
#include "tiles.h"

#define LK_GEMM_M 32
#define LK_GEMM_N 64
#define LK_GEMM_K STEP(IS_DIRECT || !LK_IS_CDNA ? 256 : 128)
#define LK_GEMM_WAVES_M (IS_DIRECT || !LK_IS_CDNA ? 2 : 1)
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_STAGES (IS_DIRECT ? 3 : LK_IS_CDNA ? 2 : 1)
#define LK_GEMM_PREFETCH (LK_IS_CDNA ? 3 : LK_IS_RDNA ? 2 : 1)
#include "shipped_gemm.h"
