/* An instance of the GEMM that has no hooks, and so needs no other header. */
#define LKI_GEMM_ALONE

#include <lanekit/kernels/gemm.h>
