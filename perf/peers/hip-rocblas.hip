#include "module.h"

#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

static rocblas_handle handle;

static const char *failure_of(rocblas_status status)
{
    return status == rocblas_status_success ? nullptr : rocblas_status_to_string(status);
}

static const char *open_peer(int ordinal)
{
    if (hipError_t error = hipSetDevice(ordinal))
        return hipGetErrorString(error);
    return failure_of(rocblas_create_handle(&handle));
}

static rocblas_datatype type_of(peer_type type)
{
    return type == PEER_F16    ? rocblas_datatype_f16_r
           : type == PEER_BF16 ? rocblas_datatype_bf16_r
           : type == PEER_I8   ? rocblas_datatype_i8_r
           : type == PEER_I32  ? rocblas_datatype_i32_r
                               : rocblas_datatype_f32_r;
}

static const char *launch(const peer_problem *p, void *out, const void *a, const void *b)
{
    static const float reals[] = {1, 0};
    static const int32_t integers[] = {1, 0};
    if (p->operation == PEER_TRANSPOSE)
        return failure_of(rocblas_sgeam(handle, rocblas_operation_transpose, rocblas_operation_none,
                                        p->rows, p->columns, &reals[0], (const float *)a,
                                        p->columns, &reals[1], (const float *)out, p->rows,
                                        (float *)out, p->rows));
    blas_product g = blas_product_of(p, a, b);
    bool whole = p->type == PEER_I8;
    const void *one = whole ? (const void *)&integers[0] : &reals[0];
    const void *zero = whole ? (const void *)&integers[1] : &reals[1];
    auto first = g.transpose_first ? rocblas_operation_transpose : rocblas_operation_none;
    auto second = g.transpose_second ? rocblas_operation_transpose : rocblas_operation_none;
    rocblas_datatype in = type_of(p->type), result = type_of(p->out_type);
    return failure_of(rocblas_gemm_strided_batched_ex(
        handle, first, second, g.m, g.n, g.k, one, g.first, in, g.first_leading, g.first_stride,
        g.second, in, g.second_leading, g.second_stride, zero, out, result, g.out_leading,
        g.out_stride, out, result, g.out_leading, g.out_stride, p->batch,
        type_of(whole ? PEER_I32 : PEER_F32), rocblas_gemm_algo_standard, 0, 0));
}

static void close_peer()
{
    rocblas_destroy_handle(handle);
}

peer_module lanekit_peer = {
    PEER_INTERFACE, PEER_VERSION("rocBLAS", ROCBLAS_VERSION_MAJOR, ROCBLAS_VERSION_MINOR),
    blas_supports,  open_peer,
    launch,         close_peer};
