#include <lanekit/matrix.h>

#define LK_GEMM_NAME gemm_e5m2fnuz_any
#define LK_GEMM_TYPE lk_e5m2fnuz
#if !LK_MMA_HAS_FP8_FNUZ
#define LK_GEMM_MMA_TYPE lk_bf16 /* which holds every value exactly */
#endif
#include "any.h"
