/* What is particular to CUDA in the GPU back end. It works in the primary context, which is the one
 * that the CUDA runtime uses, so pointers and streams pass between the two. */
#ifndef GPU_CUDA_DRIVER_H
#define GPU_CUDA_DRIVER_H

#include "gpu/calls.h"
#include "runtime/backend.h"
#include "runtime/error.h"

#include <cuda.h>

#include <stdio.h>

#define OWN(name) lki_cuda_##name
#define VENDOR_NAME(hip, cuda) cuda
#define CALLS(X)                                    \
    COMMON_CALLS(X)                                 \
    X(error_name, , cuGetErrorName)                 \
    X(driver_version, , cuDriverGetVersion)         \
    X(device, , cuDeviceGet)                        \
    X(device_name, , cuDeviceGetName)               \
    X(device_attribute, , cuDeviceGetAttribute)     \
    X(device_memory, , cuDeviceTotalMem)            \
    X(context_retain, , cuDevicePrimaryCtxRetain)   \
    X(context_release, , cuDevicePrimaryCtxRelease) \
    X(context_push, , cuCtxPushCurrent)             \
    X(context_pop, , cuCtxPopCurrent)               \
    X(encode_tiled, , cuTensorMapEncodeTiled)       \
    X(set_function_attribute, , cuFuncSetAttribute)

typedef struct gpu_calls {
    CALLS(CALL_MEMBER)
} gpu_calls;

extern gpu_calls driver __asm__("lki_cuda_driver");

#define GPU_LIBRARY "libcuda.so.1"
#define GPU_LIBRARIES GPU_LIBRARY

typedef CUresult gpu_result;
typedef CUdeviceptr gpu_pointer;
typedef CUstream gpu_stream;
typedef CUevent gpu_event;
typedef CUmodule gpu_module;
typedef CUfunction gpu_function;
typedef CUcontext gpu_context;
typedef CUstreamCaptureMode gpu_capture_mode;
typedef CUstreamCaptureStatus gpu_capture_status;

#define GPU_SUCCESS CUDA_SUCCESS
#define GPU_OUT_OF_MEMORY CUDA_ERROR_OUT_OF_MEMORY
#define GPU_NON_BLOCKING CU_STREAM_NON_BLOCKING
#define GPU_STATIC_SHARED CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES
#define GPU_ASSERTION CUDA_ERROR_ASSERT
#define GPU_CAPTURE_RELAXED CU_STREAM_CAPTURE_MODE_RELAXED
#define GPU_NOT_CAPTURING CU_STREAM_CAPTURE_STATUS_NONE

static inline const char *result_name(gpu_result result)
{
    const char *name = NULL;
    return driver.error_name(result, &name) == CUDA_SUCCESS ? name : "an unknown CUDA error";
}

static inline gpu_result read_properties(lki_listing *listing)
{
    CUdevice device;
    int major = 0, minor = 0;
    size_t memory = 0;
    gpu_result result = driver.device(&device, listing->ordinal);
    if (!result)
        result = driver.device_name(listing->description, sizeof listing->description, device);
    if (!result)
        result =
            driver.device_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    if (!result)
        result =
            driver.device_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    if (!result)
        result = driver.device_attribute(&listing->info.compute_units,
                                         CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    if (!result)
        result = driver.device_memory(&memory, device);
    snprintf(listing->arch_name, sizeof listing->arch_name, "sm_%d%d", major, minor);
    listing->info.memory_bytes = memory;
    return result;
}

static inline void forget_failure(void)
{
}

static inline gpu_result load_module(gpu_module *module, const unsigned char *code, void **copy)
{
    *copy = NULL;
    return driver.module_load(module, code);
}

static inline gpu_result open_context(int ordinal, gpu_context *context)
{
    CUdevice device;
    gpu_result result = driver.device(&device, ordinal);
    return result ? result : driver.context_retain(context, device);
}

static inline void close_context(int ordinal)
{
    CUdevice device;
    if (driver.device(&device, ordinal) == CUDA_SUCCESS)
        driver.context_release(device);
}

static inline gpu_result enter_context(gpu_context context, gpu_context *previous)
{
    *previous = NULL; /* the driver keeps a stack */
    return driver.context_push(context);
}

static inline gpu_result leave_context(gpu_context context, gpu_context previous)
{
    (void)previous;
    return driver.context_pop(&context);
}

/* A kernel gets more than 48 KiB only by asking. */
static inline gpu_result allow_shared(gpu_function function, int bytes)
{
    return driver.set_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                         bytes);
}

static inline gpu_result ask_about_capture(bool *cannot_capture)
{
    *cannot_capture = false;
    return CUDA_SUCCESS;
}

/* The driver does the printing and asserting. */
static inline gpu_result find_log(gpu_module module, const unsigned char *code, gpu_pointer *log)
{
    (void)module, (void)code;
    *log = 0;
    return CUDA_SUCCESS;
}

/* Not as a buffer: ptxas puts a struct that is aligned to over 16 bytes, such as one with a tensor
 * map, at an offset in the parameters that only the driver knows. */
static inline gpu_result launch_function(gpu_function function, const lki_launch *launch,
                                         gpu_stream stream)
{
    void *parameters[] = {(void *)launch->arguments};
    return driver.launch(function, (unsigned)launch->grid.x, (unsigned)launch->grid.y,
                         (unsigned)launch->grid.z, (unsigned)launch->threads, 1, 1,
                         launch->shared_bytes, stream, parameters, NULL);
}

static inline CUtensorMapDataType data_type_of(lk_type type)
{
    switch (type) {
    case LK_F64: return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
    case LK_F32: return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
    case LK_F16: return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
    case LK_BF16: return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
    case LK_I32: return CU_TENSOR_MAP_DATA_TYPE_INT32;
    case LK_U32: return CU_TENSOR_MAP_DATA_TYPE_UINT32;
    case LK_I64: return CU_TENSOR_MAP_DATA_TYPE_INT64;
    case LK_U64: return CU_TENSOR_MAP_DATA_TYPE_UINT64;
    default:
        return lk_type_bytes(type) == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                                        : CU_TENSOR_MAP_DATA_TYPE_UINT8;
    }
}

/* Both enums count doublings: none, then from 32 or from 64 bytes. */
static inline gpu_result encode_tiled(lk_tensor_map *map)
{
    int swizzle = map->swizzle ? lki_highest_bit((uint64_t)map->swizzle) - 4 : 0;
    int promotion = map->l2_promotion ? lki_highest_bit((uint64_t)map->l2_promotion) - 5 : 0;
    return driver.encode_tiled((CUtensorMap *)map->lki_encoded, data_type_of(map->type),
                               (cuuint32_t)map->rank, map->base, map->dims, map->strides, map->box,
                               map->element_strides, CU_TENSOR_MAP_INTERLEAVE_NONE,
                               (CUtensorMapSwizzle)swizzle, (CUtensorMapL2promotion)promotion,
                               map->nan_fill ? CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA
                                             : CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

static inline void explain_load(const unsigned char *code, char *text, size_t capacity)
{
    (void)code;
    int version = 0;
    driver.driver_version(&version);
    snprintf(text, capacity, "it was built with CUDA %d.%d and the driver has %d.%d",
             CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10, version / 1000, version % 1000 / 10);
}

#endif
