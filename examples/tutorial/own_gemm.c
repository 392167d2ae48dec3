#include <lanekit/device.h>

LK_DEVICE float clipped(float sum, float limit)
{
    return lk_min(lk_max(sum, -limit), limit);
}

#define LK_GEMM_NAME clipped_gemm
#define LK_GEMM_TYPE lk_f16
#define LK_GEMM_M 128
#define LK_GEMM_N 64
#define LK_GEMM_K 32
#define LK_GEMM_TRANSPOSE_B 1
#define LK_GEMM_EPILOGUE(sum, row, column) clipped(sum, ((const float *)args.user[0])[column])
#include <lanekit/kernels/gemm.h>
