#include "operations.h"

#include <lanekit/device.h>

/* A GEMM of a user's own: B is int4 with a scale for each 32 of its k's, and C is marked. */
#define LK_GEMM_NAME own_gemm
#define LK_GEMM_TYPE lk_f16
#define LK_GEMM_M 64
#define LK_GEMM_N 128
#define LK_GEMM_K 32
#define LK_GEMM_TRANSPOSE_B 1
#define LK_GEMM_B_TYPE lk_i4x2
#define LK_GEMM_B_PACKING 2
#define LK_GEMM_LOAD_B(stored, column, k) \
    (lk_i4x2_get(stored, (k) % 2) * ((const int *)args.user[0])[(column) * 3 + (k) / 32])
#define LK_GEMM_EPILOGUE(sum, row, column) ((sum) + (float)(1000 * (row) + (column)))
#include <lanekit/kernels/gemm.h>
#include <lanekit/kernels/gemm_forget.h>

/* Another, whose A lies behind a layout. */
#define LK_GEMM_NAME windows_gemm
#define LK_GEMM_TYPE lk_f16
#define LK_GEMM_M 64
#define LK_GEMM_N 64
#define LK_GEMM_K 32
#define LK_GEMM_TRANSPOSE_B 1
#define LK_GEMM_UNFUSED
#define LK_GEMM_ARGUMENTS windows_arguments
#define LK_GEMM_A_LAYOUT(all) \
    lk_layout_strided(2, LK_INDEX((all).gemm.m, (all).gemm.k), LK_STRIDES((all).stride, 1))
#include <lanekit/kernels/gemm.h>
#include <lanekit/kernels/gemm_forget.h>

/* A third is only a function, for two waves, which a kernel calls in a loop. */
#define LK_GEMM_NAME listed
#define LK_GEMM_TYPE lk_f16
#define LK_GEMM_M 32
#define LK_GEMM_N 32
#define LK_GEMM_K 32
#define LK_GEMM_TRANSPOSE_B 1
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 1
#define LK_GEMM_STAGES 3
#define LK_GEMM_UNFUSED
#include <lanekit/kernels/gemm_block.h>

LK_KERNEL(problem_per_block, problem_list, list, listed_threads)
{
    LK_SHARED_ARRAY(char, lds, listed_shared_bytes);
    lk_gemm_arguments args = list.problems[lk_block_id(LK_X)];
    for (int row = 0; row < args.m; row += LK_GEMM_M)
        for (int column = 0; column < args.n; column += LK_GEMM_N)
            listed_tile(args, row, column, lds);
}
