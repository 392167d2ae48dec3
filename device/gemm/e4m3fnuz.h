/* The types of an instance for e4m3fnuz. Where the matrix cores lack it, a wider type holds every
 * value. */
#include <lanekit/matrix.h>

#define LK_GEMM_TYPE lk_e4m3fnuz
#if !LK_HAS_MATRIX_CORES
#define LK_GEMM_MMA_TYPE lk_f16 /* which has a dot product */
#elif !LK_MMA_HAS_FP8_FNUZ
#define LK_GEMM_MMA_TYPE lk_bf16
#endif
