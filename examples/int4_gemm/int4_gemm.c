/* C = A B, with A in f16 and B in int4. B becomes f16 only as it is loaded, so it crosses the
 * memory bus at a quarter of the size. */
#include "int4_gemm.h"

#include <lanekit/device.h>

/* A hook is never called outside the matrices, so the table needs no range check. */
LK_DEVICE float dequantise(lk_i4x2 pair, const quantisation *table, int depth, int column, int k)
{
    quantisation group = table[column * lk_ceil_div(depth, GROUP) + k / GROUP];
    return ((float)lk_i4x2_get(pair, k % 2) - group.zero) * group.scale;
}

#define LK_GEMM_NAME int4_gemm
#define LK_GEMM_TYPE lk_f16
#define LK_GEMM_M 64
#define LK_GEMM_N 64
#define LK_GEMM_K 64
#define LK_GEMM_TRANSPOSE_B 1
#define LK_GEMM_B_TYPE lk_i4x2
#define LK_GEMM_B_PACKING 2
/* The last parameter is not named k, which would replace the k of args.k too. */
#define LK_GEMM_LOAD_B(stored, column, at) \
    dequantise(stored, (const quantisation *)args.user[0], args.k, column, at)
#include <lanekit/kernels/gemm.h>
