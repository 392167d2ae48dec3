/* What is particular to HIP in the GPU back end. */
#ifndef GPU_HIP_DRIVER_H
#define GPU_HIP_DRIVER_H

#include "gpu/calls.h"
#include "runtime/backend.h"
#include "runtime/error.h"

#include <lanekit/target/print_log.h>

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define OWN(name) lki_hip_##name
#define VENDOR_NAME(hip, cuda) hip
#define CALLS(X)                               \
    COMMON_CALLS(X)                            \
    X(error_name, hipGetErrorName, )           \
    X(take_last_error, hipGetLastError, )      \
    X(runtime_version, hipRuntimeGetVersion, ) \
    X(properties, hipGetDeviceProperties, )    \
    X(module_global, hipModuleGetGlobal, )     \
    X(get_device, hipGetDevice, )              \
    X(set_device, hipSetDevice, )

typedef struct gpu_calls {
    CALLS(CALL_MEMBER)
} gpu_calls;

extern gpu_calls driver __asm__("lki_hip_driver");

/* The newest knows the most GPUs. ROCm 6 changed hipDeviceProp_t, but it and ROCm 7 keep the old
 * layout under the old symbol. Python wheels bring a copy that has no number. */
#define GPU_LIBRARY "libamdhip64"
#define GPU_LIBRARIES "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"
/* Where the libraries are if the loader does not know. */
#define GPU_HOME_VARIABLE "ROCM_PATH"
#define GPU_HOME "/opt/rocm"

typedef hipError_t gpu_result;
typedef hipDeviceptr_t gpu_pointer;
typedef hipStream_t gpu_stream;
typedef hipEvent_t gpu_event;
typedef hipModule_t gpu_module;
typedef hipFunction_t gpu_function;
typedef int gpu_context;
typedef hipStreamCaptureMode gpu_capture_mode;
typedef hipStreamCaptureStatus gpu_capture_status;

#define GPU_SUCCESS hipSuccess
#define GPU_OUT_OF_MEMORY hipErrorOutOfMemory
#define GPU_NON_BLOCKING hipStreamNonBlocking
#define GPU_STATIC_SHARED HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES
#define GPU_ASSERTION hipErrorAssert
#define GPU_CAPTURE_RELAXED hipStreamCaptureModeRelaxed
#define GPU_NOT_CAPTURING hipStreamCaptureStatusNone

static inline const char *result_name(gpu_result result)
{
    return driver.error_name(result);
}

/* lanekit reports its own failures, so the application must not find them again. */
static inline void forget_failure(void)
{
    (void)driver.take_last_error();
}

static inline gpu_result read_properties(lki_listing *listing)
{
    hipDeviceProp_t properties;
    gpu_result result = driver.properties(&properties, listing->ordinal);
    if (result != hipSuccess)
        return result;
    /* The name goes on with features, as in gfx942:sramecc+:xnack-. */
    snprintf(listing->arch_name, sizeof listing->arch_name, "%.*s",
             (int)strcspn(properties.gcnArchName, ":"), properties.gcnArchName);
    snprintf(listing->description, sizeof listing->description, "%.255s", properties.name);
    /* On RDNA, HIP counts workgroup processors, each of two compute units. */
    const lki_arch *arch = lki_arch_named(listing->arch_name);
    listing->info.compute_units =
        properties.multiProcessorCount * (arch && !lki_is_cdna(arch) ? 2 : 1);
    listing->info.emulated =
        strncmp(properties.name, LKI_SIMULATED_GPU, strlen(LKI_SIMULATED_GPU)) == 0;
    listing->info.memory_bytes = properties.totalGlobalMem;
    return hipSuccess;
}

static inline gpu_result open_context(int ordinal, gpu_context *context)
{
    *context = ordinal;
    return hipSuccess;
}

static inline void close_context(int ordinal)
{
    (void)ordinal;
}

static inline gpu_result enter_context(gpu_context context, gpu_context *previous)
{
    gpu_result result = driver.get_device(previous);
    return result != hipSuccess || *previous == context ? result : driver.set_device(context);
}

static inline gpu_result leave_context(gpu_context context, gpu_context previous)
{
    return previous == context ? hipSuccess : driver.set_device(previous);
}

static inline gpu_result allow_shared(gpu_function function, int bytes)
{
    (void)function, (void)bytes;
    return hipSuccess;
}

/* Before 5.3, hipModuleLaunchKernel runs its kernel at once, even on a stream under capture. */
static inline gpu_result ask_about_capture(bool *cannot_capture)
{
    int version = 0;
    gpu_result result = driver.runtime_version(&version);
    *cannot_capture = version < 50300000;
    return result;
}

/* ROCm 6.0 to 6.2 reopen the file that holds an image, and fail if its path has a space. A copy on
 * the heap lies in no file. The linker puts the table of sections last. */
static inline gpu_result load_module(gpu_module *module, const unsigned char *code, void **copy)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)code;
    size_t bytes = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    *copy = malloc(bytes);
    return *copy ? driver.module_load(module, memcpy(*copy, code, bytes)) : hipErrorOutOfMemory;
}

/* Asking for a name that is not there would leave an error for the application to find. */
static inline gpu_result find_log(gpu_module module, const unsigned char *code, gpu_pointer *log)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)code;
    size_t bytes;
    if (!memmem(code, header->e_shoff, LKI_LOG_SYMBOL, sizeof LKI_LOG_SYMBOL))
        return hipSuccess;
    return driver.module_global(log, &bytes, module, LKI_LOG_SYMBOL);
}

/* ROCm 5.2 takes arguments in this form only. */
static inline gpu_result launch_function(gpu_function function, const lki_launch *launch,
                                         gpu_stream stream)
{
    enum { ABI_OF_VERSION_4 = 2 };
    const uint32_t blocks[4] = {(uint32_t)launch->grid.x, (uint32_t)launch->grid.y,
                                (uint32_t)launch->grid.z};
    const void *arguments = launch->arguments;
    size_t size = launch->argument_bytes, words = (size + 7) / 8;
    uint64_t with_grid[words + sizeof blocks / 8];
    if (launch->build.code[EI_ABIVERSION] == ABI_OF_VERSION_4) { /* See LKI_GRID_PARAMETER. */
        arguments = memcpy(with_grid, arguments, size);
        memcpy(with_grid + words, blocks, sizeof blocks);
        size = sizeof with_grid;
    }
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, (void *)arguments,
                     HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
    return driver.launch(function, (unsigned)launch->grid.x, (unsigned)launch->grid.y,
                         (unsigned)launch->grid.z, (unsigned)launch->threads, 1, 1,
                         launch->shared_bytes, stream, NULL, extra);
}

/* The usual cause of a failed load is a code object newer than the runtime. */
static inline void explain_load(const unsigned char *code, char *text, size_t capacity)
{
    int version = 0;
    (void)driver.runtime_version(&version);
    snprintf(text, capacity,
             "it is a version %d code object and the HIP runtime is %d.%d; version 4 loads on ROCm "
             "4 and later, 5 on 5.6 and 6 on 6.3, or on 6.4 for a generic build (in CMake, name "
             "the chip in LANEKIT_TARGETS and set LANEKIT_CODE_OBJECT_VERSION)",
             code[EI_ABIVERSION] + 2, version / 10000000, version / 100000 % 100);
}

#endif
