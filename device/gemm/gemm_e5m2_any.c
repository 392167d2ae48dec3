#include "common/fp8.h"

#define LK_GEMM_NAME gemm_e5m2_any
#define LK_GEMM_TYPE lk_e5m2
#if !FP8_IS_NATIVE
#define LK_GEMM_MMA_TYPE lk_bf16 /* which holds every value exactly */
#endif
#include "any.h"
