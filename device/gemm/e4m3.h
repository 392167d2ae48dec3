/* The types of an instance for e4m3. Where the matrix cores lack it, a wider type holds every
 * value. */
#include "common/fp8.h"

#define LK_GEMM_TYPE lk_e4m3
#if !LK_HAS_MATRIX_CORES
#define LK_GEMM_MMA_TYPE lk_f16 /* which has a dot product */
#elif !FP8_IS_NATIVE
#define LK_GEMM_MMA_TYPE lk_bf16
#endif
