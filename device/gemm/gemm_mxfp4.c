#include <lanekit/mx_tile.h>

#define LK_GEMM_NAME gemm_mxfp4
#define LK_GEMM_TYPE lk_e2m1x2
#define LK_GEMM_SCALE_BLOCK 32
#define LK_GEMM_TRANSPOSE_B 1
#if LK_FAMILY == LK_FAMILY_CDNA4 /* which has an instruction for it */
#define LK_GEMM_M 256
#define LK_GEMM_N 256
#define LK_GEMM_K 128
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_STAGES 2
#define LK_GEMM_STAGGERED
#else
#define LK_GEMM_M 128
#define LK_GEMM_N (LK_IS_NVIDIA ? 64 : 128) /* where the wider tile spills registers */
#define LK_GEMM_K 64
#endif
#include "shipped_gemm.h"
