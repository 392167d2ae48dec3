/* What the headers of the shipped tiles share. Each of them was chosen for each family by sweeping
 * perf/sweeps/gemm-models.csv on the timing model. Their operands are contiguous in k. */
#include <lanekit/stage.h>

#define LK_GEMM_TRANSPOSE_B 1

/* A step along k of this many bytes in each row. 128 are a whole cache line. */
#define STEP(bytes) ((bytes) / (int)sizeof(LK_GEMM_MMA_TYPE))

/* An operand that is converted on its way passes through registers, and takes more of them. */
#ifdef LK_GEMM_MMA_TYPE
#define IS_CONVERTED 1
#else
#define IS_CONVERTED 0
#endif
#define IS_DIRECT (LK_STAGE_IS_DIRECT && !IS_CONVERTED)
