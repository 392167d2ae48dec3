/* An instance of the GEMM that has no hooks, and so needs no other header. */
#define LKI_GEMM_ALONE

/* With half the registers, the sums of 256 rows would spill, so that build takes half the tile. */
#define LARGE_TILE_M (LK_VECTOR_REGISTERS > 128 ? 256 : 128)

#include <lanekit/kernels/gemm.h>
