/* The tile for problems that are too small to fill the device with any other. */
#include "tiles.h"

#define LK_GEMM_M 64
#define LK_GEMM_N 64
#define LK_GEMM_K STEP(128)
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N (LK_IS_CDNA ? 2 : 4)
#define LK_GEMM_STAGES (IS_DIRECT ? 4 : 2)
#define LK_GEMM_PREFETCH 2
#include "shipped_gemm.h"
