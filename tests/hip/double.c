#include "double.h"

#include "code_object.h"

#include <hip/hip_runtime_api.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hip_double_state hip_double = {.runtime_version = 60342134, .newest_code_object = 6};
_Thread_local hip_double_thread hip_thread;

static const char *const archs[] = {"gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx906"};

/* A stream, an event or a module, each of which belongs to one device. */
typedef struct object {
    int device;
    code_object code;
    void *variable;
} object;

static bool is_due_to_fail(const char *call)
{
    bool due = hip_double.calls_until_failure > 0 ? --hip_double.calls_until_failure == 0 : false;
    hip_thread.failed_call = due ? call : hip_thread.failed_call;
    return due;
}

#define ENTER()                   \
    if (is_due_to_fail(__func__)) \
    return hipErrorUnknown
#define DEMAND(condition, error) \
    if (!(condition))            \
    return fprintf(stderr, "HIP double: %s\n", #condition), error

static bool is_current(const void *handle)
{
    return !handle || ((const object *)handle)->device == hip_thread.current_device;
}

/* There only under LeakSanitizer. The tests count these objects, and some leave one on purpose. */
extern void ignore_leak(const void *memory) __asm__("__lsan_ignore_object") __attribute__((weak));

static void count_in(const object *created)
{
    hip_double.live_objects++;
    if (ignore_leak)
        ignore_leak(created);
}

static hipError_t create(void *handle)
{
    object *created = calloc(1, sizeof *created);
    created->device = hip_thread.current_device;
    count_in(created);
    *(object **)handle = created;
    return hipSuccess;
}

static hipError_t destroy(object *handle)
{
    DEMAND(handle && is_current(handle), hipErrorInvalidHandle);
    hip_double.live_objects--;
    free(handle->variable);
    free(handle);
    return hipSuccess;
}

static hipError_t use(const void *first, const void *second)
{
    DEMAND(is_current(first) && is_current(second), hipErrorInvalidHandle);
    return hipSuccess;
}

static void spoil_capture(void)
{
    if (hip_double.captured_stream && hip_thread.capture_mode != hipStreamCaptureModeRelaxed)
        hip_double.capture_is_spoilt = true;
}

static hipError_t wait_for(const void *handle)
{
    spoil_capture();
    hip_double.waits++;
    return use(handle, NULL);
}

static hipError_t enqueue(_Atomic int *count, hipStream_t stream)
{
    ++*count;
    if (stream && stream == hip_double.captured_stream)
        hip_double.captured++;
    return use(stream, NULL);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
hipError_t hipInit(unsigned flags) { ENTER(); return flags ? hipErrorInvalidValue : hipSuccess; }
hipError_t hipGetDeviceCount(int *count) { ENTER(); *count = 6; return hipSuccess; }
hipError_t hipRuntimeGetVersion(int *version) { ENTER(); *version = hip_double.runtime_version; return hipSuccess; }
hipError_t hipGetDevice(int *device) { ENTER(); *device = hip_thread.current_device; return hipSuccess; }
hipError_t hipSetDevice(int device) { ENTER(); hip_thread.current_device = device; return hipSuccess; }
hipError_t hipDeviceSynchronize(void) { ENTER(); return wait_for(NULL); }
hipError_t hipFree(void *memory) { ENTER(); wait_for(NULL); return destroy((object *)((char *)memory - 768)); }
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t n, hipStream_t s) { ENTER(); memcpy(to, from, n); return enqueue(&hip_double.copies, s); }
hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t n, hipStream_t s) { ENTER(); memcpy(to, from, n); return enqueue(&hip_double.copies, s); }
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t n, hipStream_t s) { ENTER(); memcpy(to, from, n); return enqueue(&hip_double.copies, s); }
hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char byte, size_t n, hipStream_t s) { ENTER(); memset(to, byte, n); return enqueue(&hip_double.copies, s); }
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) { ENTER(); return flags > 1 ? hipErrorInvalidValue : create((void *)stream); }
hipError_t hipStreamDestroy(hipStream_t stream) { ENTER(); return destroy((object *)stream); }
hipError_t hipStreamSynchronize(hipStream_t stream) { ENTER(); return wait_for(stream); }
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) { ENTER(); return flags ? hipErrorInvalidValue : use(stream, event); }
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) { ENTER(); return flags ? hipErrorInvalidValue : create((void *)event); }
hipError_t hipEventDestroy(hipEvent_t event) { ENTER(); return destroy((object *)event); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { ENTER(); return use(event, stream); }
hipError_t hipEventSynchronize(hipEvent_t event) { ENTER(); return wait_for(event); }
hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop) { ENTER(); *ms = 250; return use(start, stop); }
hipError_t hipModuleUnload(hipModule_t module) { ENTER(); return destroy((object *)module); }
/* clang-format on */

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status)
{
    ENTER();
    *status = stream == hip_double.captured_stream ? hipStreamCaptureStatusActive
                                                   : hipStreamCaptureStatusNone;
    return hipSuccess;
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode)
{
    ENTER();
    hipStreamCaptureMode previous = (hipStreamCaptureMode)hip_thread.capture_mode;
    hip_thread.capture_mode = (int)*mode;
    *mode = previous;
    return hipSuccess;
}

const char *hipGetErrorName(hipError_t error)
{
    return error == hipErrorOutOfMemory ? "hipErrorOutOfMemory"
           : error == hipErrorUnknown   ? "hipErrorUnknown"
                                        : "a refusal";
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device)
{
    ENTER();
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
    spoil_capture();
    object *block = aligned_alloc(512, (bytes + 768 + 511) / 512 * 512);
    *block = (object){.device = hip_thread.current_device};
    *memory = (char *)block + 768;
    count_in(block);
    hip_double.allocations++;
    return hipSuccess;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    ENTER();
    spoil_capture();
    code_object code;
    DEMAND(read_code_object(image, &code), hipErrorInvalidImage);
    DEMAND(strcmp(code.arch, archs[hip_thread.current_device]) == 0, hipErrorNoBinaryForGpu);
    DEMAND(code.version <= hip_double.newest_code_object, hipErrorInvalidImage);
    create((void *)module);
    ((object *)*module)->code = code;
    ((object *)*module)->variable = code.variable_bytes ? calloc(1, code.variable_bytes) : NULL;
    return hipSuccess;
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *address, size_t *bytes, hipModule_t module,
                              const char *name)
{
    ENTER();
    const object *loaded = (object *)module;
    DEMAND(strcmp(loaded->code.variable, name) == 0, hipErrorNotFound);
    *address = loaded->variable;
    *bytes = loaded->code.variable_bytes;
    return use(module, NULL);
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name)
{
    ENTER();
    const char *symbol = ((object *)module)->code.symbol;
    DEMAND(strncmp(symbol, name, strlen(name)) == 0 && strcmp(symbol + strlen(name), ".kd") == 0,
           hipErrorNotFound);
    *function = (hipFunction_t)module;
    return use(module, NULL);
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function)
{
    ENTER();
    DEMAND(attribute == HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, hipErrorInvalidValue);
    *value = (int)((object *)function)->code.shared_bytes;
    return use(function, NULL);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned x, unsigned y, unsigned z,
                                 unsigned threads, unsigned threads_y, unsigned threads_z,
                                 unsigned shared_bytes, hipStream_t stream, void **parameters,
                                 void **extra)
{
    ENTER();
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
    DEMAND(is_current(function), hipErrorInvalidHandle);
    snprintf(hip_thread.last_kernel, sizeof hip_thread.last_kernel, "%s", code->symbol);
    memcpy(hip_thread.last_grid, (unsigned[]){x, y, z}, sizeof hip_thread.last_grid);
    memcpy(hip_thread.last_arguments, extra[1], code->argument_bytes);
    hip_thread.last_variable = ((object *)function)->variable;
    return enqueue(&hip_double.launches, stream);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
