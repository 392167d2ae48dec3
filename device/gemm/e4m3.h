/* The types of an instance for e4m3. Where the matrix cores lack it, a wider type holds every
 * value. */
#include <lanekit/matrix.h>

#define LK_GEMM_TYPE lk_e4m3
#if !LK_HAS_MATRIX_CORES
#define LK_GEMM_MMA_TYPE lk_f16 /* which has a dot product */
#elif !LKI_FP8_SUITS_LARGE_TILES
#define LK_GEMM_MMA_TYPE lk_bf16
#endif
