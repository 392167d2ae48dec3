#include "module.h"

#include <cublas_v2.h>

static cublasHandle_t handle;

static const char *failure_of(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS ? nullptr : cublasGetStatusString(status);
}

static const char *open_peer(int ordinal)
{
    if (cudaError_t error = cudaSetDevice(ordinal))
        return cudaGetErrorString(error);
    if (cublasStatus_t status = cublasCreate(&handle))
        return failure_of(status);
    /* Like ours, its parts of a split K are then summed in f32. */
    return failure_of(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
}

static cudaDataType_t type_of(peer_type type)
{
    return type == PEER_F16    ? CUDA_R_16F
           : type == PEER_BF16 ? CUDA_R_16BF
           : type == PEER_I8   ? CUDA_R_8I
           : type == PEER_I32  ? CUDA_R_32I
                               : CUDA_R_32F;
}

static const char *launch(const peer_problem *p, void *out, const void *a, const void *b)
{
    static const float reals[] = {1, 0};
    static const int32_t integers[] = {1, 0};
    if (p->operation == PEER_TRANSPOSE)
        return failure_of(cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, p->rows, p->columns,
                                      &reals[0], (const float *)a, p->columns, &reals[1],
                                      (const float *)out, p->rows, (float *)out, p->rows));
    blas_product g = blas_product_of(p, a, b);
    bool whole = p->type == PEER_I8;
    const void *one = whole ? (const void *)&integers[0] : &reals[0];
    const void *zero = whole ? (const void *)&integers[1] : &reals[1];
    cublasOperation_t first = g.transpose_first ? CUBLAS_OP_T : CUBLAS_OP_N;
    cublasOperation_t second = g.transpose_second ? CUBLAS_OP_T : CUBLAS_OP_N;
    cublasComputeType_t sums = whole ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F;
    cudaDataType_t in = type_of(p->type), result = type_of(p->out_type);
    if (p->batch == 1)
        return failure_of(cublasGemmEx(handle, first, second, g.m, g.n, g.k, one, g.first, in,
                                       g.first_leading, g.second, in, g.second_leading, zero, out,
                                       result, g.out_leading, sums, CUBLAS_GEMM_DEFAULT));
    return failure_of(cublasGemmStridedBatchedEx(
        handle, first, second, g.m, g.n, g.k, one, g.first, in, g.first_leading, g.first_stride,
        g.second, in, g.second_leading, g.second_stride, zero, out, result, g.out_leading,
        g.out_stride, p->batch, sums, CUBLAS_GEMM_DEFAULT));
}

static void close_peer()
{
    cublasDestroy(handle);
}

peer_module lanekit_peer = {
    PEER_INTERFACE, PEER_VERSION("cuBLAS", CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR),
    blas_supports,  open_peer,
    launch,         close_peer};
