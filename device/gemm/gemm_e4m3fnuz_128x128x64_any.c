#include <lanekit/matrix.h>

#define LK_GEMM_NAME gemm_e4m3fnuz_128x128x64_any
#define LK_GEMM_TYPE lk_e4m3fnuz
#define LK_GEMM_M 128
#define LK_GEMM_N 128
#define LK_GEMM_K 64
#define LK_GEMM_TRANSPOSE_A LK_GEMM_EITHER
#define LK_GEMM_TRANSPOSE_B LK_GEMM_EITHER
#if !LK_HAS_MATRIX_CORES
#define LK_GEMM_MMA_TYPE                                                     \
    lk_f16 /* which has a dot product, and holds every value as a normal one \
            */
#elif !LK_MMA_HAS_FP8_FNUZ
#define LK_GEMM_MMA_TYPE lk_bf16 /* which holds every value exactly */
#endif
#include "shipped_gemm.h"
