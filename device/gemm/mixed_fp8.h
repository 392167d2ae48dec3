/* A GEMM of two fp8 types, in any layout. An instance defines its name, its types, and IS_NATIVE if
 * the matrix cores are to take them as they are. */
#include <lanekit/matrix.h>

#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_TRANSPOSE_A LK_GEMM_EITHER
#define LK_GEMM_TRANSPOSE_B LK_GEMM_EITHER
#if IS_NATIVE
#define LK_GEMM_K 128
#else
#define LK_GEMM_K 32
#define LK_GEMM_MMA_TYPE lk_bf16 /* which holds every value exactly */
#endif
#include "shipped_gemm.h"
