/* The tile for a few rows of A. Its waves share k, so that even a narrow B fills the device, and
 * several steps are in flight to cover the latency of memory. */
#include "tiles.h"

#define LK_GEMM_M 16
#define LK_GEMM_N 16
#define LK_GEMM_K STEP(512)
#define LK_GEMM_WAVES_M 1
#define LK_GEMM_WAVES_N 1
#define LK_GEMM_WAVES_K (256 / LK_WAVE_SIZE)
#define LK_GEMM_STAGES (IS_DIRECT ? 4 : 2)
#define LK_GEMM_PREFETCH (LK_IS_CDNA && LK_VECTOR_REGISTERS > 128 ? 4 : 2)
#include "shipped_gemm.h"
