#include <lanekit/matrix.h>

#define LK_GEMM_NAME gemm_e5m2_any
#define LK_GEMM_TYPE lk_e5m2
#if !LKI_FP8_SUITS_LARGE_TILES
#define LK_GEMM_MMA_TYPE lk_bf16 /* which holds every value exactly */
#endif
#include "any.h"
