/* Whether the shipped products give e4m3 and e5m2 to the matrix cores as they are. */
#ifndef DEVICE_COMMON_FP8_H
#define DEVICE_COMMON_FP8_H

#include <lanekit/matrix.h>

/* Around sm_90's fp8 instructions, a large tile spills registers. */
#define FP8_IS_NATIVE (LK_MMA_HAS_FP8 && !LK_IS_NVIDIA)

#endif
