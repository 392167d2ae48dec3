/* What is particular to HIP in the GPU back end. */
#ifndef GPU_HIP_DRIVER_H
#define GPU_HIP_DRIVER_H

#include "gpu/calls.h"
#include "runtime/backend.h"
#include "runtime/error.h"

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

#include <elf.h>
#include <stdio.h>
#include <string.h>

#define BACKEND lki_hip_backend
#define VENDOR_NAME(hip, cuda) hip
#define CALLS(X)                               \
    COMMON_CALLS(X)                            \
    X(error_name, hipGetErrorName, )           \
    X(runtime_version, hipRuntimeGetVersion, ) \
    X(properties, hipGetDeviceProperties, )    \
    X(get_device, hipGetDevice, )              \
    X(set_device, hipSetDevice, )

static struct {
    CALLS(CALL_MEMBER)
} driver;

/* ROCm 6 changed hipDeviceProp_t, but its library keeps the old layout under the old symbol. */
static const char *const libraries[] = {"libamdhip64.so." LKI_EXPANDED_TEXT(HIP_VERSION_MAJOR),
                                        "libamdhip64.so.6"};

typedef hipError_t gpu_result;
typedef hipDeviceptr_t gpu_pointer;
typedef hipStream_t gpu_stream;
typedef hipEvent_t gpu_event;
typedef hipModule_t gpu_module;
typedef hipFunction_t gpu_function;
typedef int gpu_context;

#define GPU_SUCCESS hipSuccess
#define GPU_OUT_OF_MEMORY hipErrorOutOfMemory
#define GPU_NON_BLOCKING hipStreamNonBlocking
#define GPU_STATIC_SHARED HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES
/* ROCm 5.2 takes arguments in this form only. */
#define GPU_ARGUMENTS(buffer, size)                                               \
    {HIP_LAUNCH_PARAM_BUFFER_POINTER, buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE, size, \
     HIP_LAUNCH_PARAM_END}

static const char *result_name(gpu_result result)
{
    return driver.error_name(result);
}

static gpu_result read_properties(lki_listing *listing)
{
    hipDeviceProp_t properties;
    gpu_result result = driver.properties(&properties, listing->ordinal);
    if (result != hipSuccess)
        return result;
    /* The name goes on with features, as in gfx942:sramecc+:xnack-. */
    snprintf(listing->arch_name, sizeof listing->arch_name, "%.*s",
             (int)strcspn(properties.gcnArchName, ":"), properties.gcnArchName);
    snprintf(listing->description, sizeof listing->description, "%.255s", properties.name);
    listing->info.compute_units = properties.multiProcessorCount;
    listing->info.memory_bytes = properties.totalGlobalMem;
    return hipSuccess;
}

static gpu_result open_context(int ordinal, gpu_context *context)
{
    *context = ordinal;
    return hipSuccess;
}

static void close_context(int ordinal)
{
    (void)ordinal;
}

static gpu_result enter_context(gpu_context context, gpu_context *previous)
{
    gpu_result result = driver.get_device(previous);
    return result != hipSuccess || *previous == context ? result : driver.set_device(context);
}

static gpu_result leave_context(gpu_context context, gpu_context previous)
{
    return previous == context ? hipSuccess : driver.set_device(previous);
}

static gpu_result allow_shared(gpu_function function, int bytes)
{
    (void)function, (void)bytes;
    return hipSuccess;
}

/* The usual cause of a failed load is a code object newer than the runtime. */
static void explain_load(const unsigned char *code, char *text, size_t capacity)
{
    int version = 0;
    (void)driver.runtime_version(&version);
    snprintf(text, capacity,
             "it is a version %d code object and the HIP runtime is %d.%d; version 4 loads on ROCm "
             "4 and "
             "later, 5 on 5.6 and 6 on 6.3 (set LANEKIT_CODE_OBJECT_VERSION in CMake)",
             code[EI_ABIVERSION] + 2, version / 10000000, version / 100000 % 100);
}

#endif
