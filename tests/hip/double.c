#include "double.h"

#include "code_object.h"

#include <hip/hip_runtime_api.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hip_double_state hip_double = {.newest_code_object = 6};

static const char *const archs[] = {"gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx906"};

/* A stream, an event or a module, each of which belongs to one device. */
typedef struct object {
    int device;
    code_object code;
} object;

static bool is_due_to_fail(void)
{
    return hip_double.calls_until_failure > 0 ? --hip_double.calls_until_failure == 0 : false;
}

#define ENTER()           \
    if (is_due_to_fail()) \
    return hipErrorUnknown
#define DEMAND(condition, error) \
    if (!(condition))            \
    return fprintf(stderr, "HIP double: %s\n", #condition), error

static bool is_current(const void *handle)
{
    return !handle || ((const object *)handle)->device == hip_double.current_device;
}

static hipError_t create(void *handle)
{
    ENTER();
    object *created = calloc(1, sizeof *created);
    created->device = hip_double.current_device;
    hip_double.live_objects++;
    *(object **)handle = created;
    return hipSuccess;
}

static hipError_t destroy(void *handle)
{
    hip_double.live_objects--;
    free(handle);
    return hipSuccess;
}

static hipError_t use(const void *first, const void *second)
{
    ENTER();
    DEMAND(is_current(first) && is_current(second), hipErrorInvalidHandle);
    return hipSuccess;
}

static hipError_t copy(void *to, const void *from, size_t bytes, hipStream_t stream)
{
    memcpy(to, from, bytes);
    return use(stream, NULL);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
hipError_t hipInit(unsigned flags) { return flags ? hipErrorInvalidValue : hipSuccess; }
hipError_t hipGetDeviceCount(int *count) { *count = 6; return hipSuccess; }
hipError_t hipRuntimeGetVersion(int *version) { *version = 50221153; return hipSuccess; }
hipError_t hipGetDevice(int *device) { ENTER(); *device = hip_double.current_device; return hipSuccess; }
hipError_t hipSetDevice(int device) { hip_double.current_device = device; return hipSuccess; }
hipError_t hipDeviceSynchronize(void) { return hipSuccess; }
hipError_t hipFree(void *memory) { return destroy((char *)memory - 256); }
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t n, hipStream_t s) { return copy(to, from, n, s); }
hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t n, hipStream_t s) { return copy(to, from, n, s); }
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t n, hipStream_t s) { return copy(to, from, n, s); }
hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char byte, size_t n, hipStream_t s) { memset(to, byte, n); return use(s, NULL); }
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) { return flags > 1 ? hipErrorInvalidValue : create((void *)stream); }
hipError_t hipStreamDestroy(hipStream_t stream) { return destroy(stream); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return use(stream, NULL); }
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) { return flags ? hipErrorInvalidValue : use(stream, event); }
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) { return flags ? hipErrorInvalidValue : create((void *)event); }
hipError_t hipEventDestroy(hipEvent_t event) { return destroy(event); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { return use(event, stream); }
hipError_t hipEventSynchronize(hipEvent_t event) { return use(event, NULL); }
hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop) { *ms = 250; return use(start, stop); }
hipError_t hipModuleUnload(hipModule_t module) { return destroy(module); }
/* clang-format on */

const char *hipGetErrorName(hipError_t error)
{
    return error == hipErrorOutOfMemory ? "hipErrorOutOfMemory"
           : error == hipErrorUnknown   ? "hipErrorUnknown"
                                        : "a refusal";
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device)
{
    *properties = (hipDeviceProp_t){
        .name = "test double", .totalGlobalMem = 1 << 30, .multiProcessorCount = 304};
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s:sramecc+:xnack-",
             archs[device]);
    return hipSuccess;
}

/* Aligned to 256 bytes and no more. */
hipError_t hipMalloc(void **memory, size_t bytes)
{
    ENTER();
    if (bytes > 1 << 30)
        return hipErrorOutOfMemory;
    char *block = aligned_alloc(512, (bytes + 767) / 512 * 512);
    *memory = block + 256;
    hip_double.live_objects++;
    return hipSuccess;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    code_object code;
    DEMAND(read_code_object(image, &code), hipErrorInvalidImage);
    DEMAND(strcmp(code.arch, archs[hip_double.current_device]) == 0, hipErrorNoBinaryForGpu);
    DEMAND(code.version <= hip_double.newest_code_object, hipErrorInvalidImage);
    hipError_t result = create((void *)module);
    if (result == hipSuccess)
        ((object *)*module)->code = code;
    return result;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name)
{
    const char *symbol = ((object *)module)->code.symbol;
    DEMAND(strncmp(symbol, name, strlen(name)) == 0 && strcmp(symbol + strlen(name), ".kd") == 0,
           hipErrorNotFound);
    *function = (hipFunction_t)module;
    return use(module, NULL);
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function)
{
    DEMAND(attribute == HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, hipErrorInvalidValue);
    *value = (int)((object *)function)->code.shared_bytes;
    return use(function, NULL);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned x, unsigned y, unsigned z,
                                 unsigned threads, unsigned threads_y, unsigned threads_z,
                                 unsigned shared_bytes, hipStream_t stream, void **parameters,
                                 void **extra)
{
    const code_object *code = &((object *)function)->code;
    unsigned shared_limit = strcmp(code->arch, "gfx950") == 0 ? 160 << 10 : 64 << 10;
    DEMAND(!parameters && extra && extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER &&
               extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE && extra[4] == HIP_LAUNCH_PARAM_END,
           hipErrorInvalidValue);
    DEMAND(*(size_t *)extra[3] == code->argument_bytes, hipErrorInvalidValue);
    DEMAND(threads == code->block_threads && threads_y == 1 && threads_z == 1,
           hipErrorInvalidConfiguration);
    DEMAND(x && y && z && (uint64_t)x * threads <= UINT32_MAX && y <= 65535 && z <= 65535,
           hipErrorInvalidConfiguration);
    DEMAND(code->shared_bytes + shared_bytes <= shared_limit, hipErrorInvalidValue);
    hip_double.launches++;
    snprintf(hip_double.last_kernel, sizeof hip_double.last_kernel, "%s", code->symbol);
    memcpy(hip_double.last_grid, (unsigned[]){x, y, z}, sizeof hip_double.last_grid);
    memcpy(hip_double.last_arguments, extra[1], code->argument_bytes);
    return use(function, stream);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
