/* A GEMM of fp8 with a float scale for each 128 of k. An instance defines its name, its type, and
 * IS_NATIVE if the matrix cores are to take that as it is. */
#include <lanekit/matrix.h>
#include <lanekit/stage.h>

#define LK_GEMM_SCALE_BLOCK 128
#define LK_GEMM_TRANSPOSE_B 1
#if LK_IS_CDNA && LK_VECTOR_REGISTERS > 128
/* Where copies go through registers, a tile of 256 rows would leave no LDS for the scales. */
#define LK_GEMM_M (IS_NATIVE && LK_STAGE_IS_DIRECT ? 256 : 128)
#define LK_GEMM_N 256
#define LK_GEMM_K (IS_NATIVE ? 128 : 64)
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_STAGES (1 + (IS_NATIVE && LK_STAGE_IS_DIRECT))
#define LK_GEMM_STAGGERED
#else
#define LK_GEMM_M (LK_IS_NVIDIA && !IS_NATIVE ? 64 : 128) /* Converting takes registers. */
#define LK_GEMM_N 128
#define LK_GEMM_K (IS_NATIVE ? 128 : 32)
#endif
#if !IS_NATIVE
#define LK_GEMM_MMA_TYPE lk_bf16 /* which holds every value exactly */
#endif
#include "shipped_gemm.h"
