#include <lanekit/matrix.h>

#define LK_GEMM_NAME conv2d_f32
#define LK_GEMM_TYPE float
#if !LK_MMA_HAS_F32
#define LK_GEMM_WITHOUT_MATRIX_CORES
#endif
#include "conv2d.h"
