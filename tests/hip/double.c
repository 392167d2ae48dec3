#include "double.h"

#include <hip/hip_runtime_api.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hip_double_state hip_double = {.runtime_version = 60342134};
_Thread_local hip_double_thread hip_thread;
static _Thread_local hipError_t injected;

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static hipError_t inject(const char *call)
{
    if (hip_double.calls_until_failure <= 0)
        return hipSuccess;
    if (--hip_double.calls_until_failure > 0)
        return hipSuccess;
    hip_thread.failed_call = call;
    return injected = hipErrorUnknown;
}

static hipError_t enter_device(const char *call)
{
    if (inject(call))
        return injected;
    return hip_thread.current_device == WORKING_DEVICE ? hipSuccess : hipErrorInvalidDevice;
}

static hipError_t count(int created, hipError_t error)
{
    hip_double.live_objects += error ? 0 : created;
    return error;
}

#define PASS(call)               \
    do {                         \
        hipError_t error = call; \
        if (error)               \
            return error;        \
    } while (0)
#define ENTER() PASS(inject(__func__))
#define FORWARD(created, name, ...) \
    PASS(enter_device(#name));      \
    return count(created, NEXT(name)(__VA_ARGS__))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
hipError_t hipInit(unsigned flags) { ENTER(); return NEXT(hipInit)(flags); }
hipError_t hipGetDeviceCount(int *devices) { ENTER(); *devices = DEVICE_COUNT; return hipSuccess; }
hipError_t hipRuntimeGetVersion(int *version) { ENTER(); *version = hip_double.runtime_version; return hipSuccess; }
hipError_t hipGetDevice(int *device) { ENTER(); *device = hip_thread.current_device; return hipSuccess; }
hipError_t hipSetDevice(int device) { ENTER(); hip_thread.current_device = device; return hipSuccess; }
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) { ENTER(); return NEXT(hipThreadExchangeStreamCaptureMode)(mode); }
hipError_t hipStreamIsCapturing(hipStream_t s, hipStreamCaptureStatus *status) { ENTER(); return NEXT(hipStreamIsCapturing)(s, status); }
hipError_t hipDeviceSynchronize(void) { FORWARD(0, hipDeviceSynchronize, ); }
hipError_t hipMalloc(void **memory, size_t n) { FORWARD(1, hipMalloc, memory, n); }
hipError_t hipFree(void *memory) { FORWARD(-1, hipFree, memory); }
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t n, hipStream_t s) { FORWARD(0, hipMemcpyHtoDAsync, to, from, n, s); }
hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t n, hipStream_t s) { FORWARD(0, hipMemcpyDtoHAsync, to, from, n, s); }
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t n, hipStream_t s) { FORWARD(0, hipMemcpyDtoDAsync, to, from, n, s); }
hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char byte, size_t n, hipStream_t s) { FORWARD(0, hipMemsetD8Async, to, byte, n, s); }
hipError_t hipStreamCreateWithFlags(hipStream_t *s, unsigned flags) { FORWARD(1, hipStreamCreateWithFlags, s, flags); }
hipError_t hipStreamDestroy(hipStream_t s) { FORWARD(-1, hipStreamDestroy, s); }
hipError_t hipStreamSynchronize(hipStream_t s) { FORWARD(0, hipStreamSynchronize, s); }
hipError_t hipStreamWaitEvent(hipStream_t s, hipEvent_t event, unsigned flags) { FORWARD(0, hipStreamWaitEvent, s, event, flags); }
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) { FORWARD(1, hipEventCreateWithFlags, event, flags); }
hipError_t hipEventDestroy(hipEvent_t event) { FORWARD(-1, hipEventDestroy, event); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t s) { FORWARD(0, hipEventRecord, event, s); }
hipError_t hipEventSynchronize(hipEvent_t event) { FORWARD(0, hipEventSynchronize, event); }
hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop) { FORWARD(0, hipEventElapsedTime, ms, start, stop); }
hipError_t hipModuleUnload(hipModule_t module) { FORWARD(-1, hipModuleUnload, module); }
hipError_t hipModuleGetGlobal(hipDeviceptr_t *at, size_t *n, hipModule_t module, const char *name) { FORWARD(0, hipModuleGetGlobal, at, n, module, name); }
hipError_t hipModuleGetFunction(hipFunction_t *f, hipModule_t module, const char *name) { FORWARD(0, hipModuleGetFunction, f, module, name); }
hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute which, hipFunction_t f) { FORWARD(0, hipFuncGetAttribute, value, which, f); }
/* Only the tests make these calls. Were they linked with the stand-in, lanekit would find it first. */
hipError_t hipStreamBeginCapture(hipStream_t s, hipStreamCaptureMode mode) { return NEXT(hipStreamBeginCapture)(s, mode); }
hipError_t hipStreamEndCapture(hipStream_t s, hipGraph_t *graph) { return NEXT(hipStreamEndCapture)(s, graph); }
hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *n) { return NEXT(hipGraphGetNodes)(graph, nodes, n); }
hipError_t hipGraphInstantiate(hipGraphExec_t *made, hipGraph_t graph, hipGraphNode_t *bad, char *log, size_t n) { return NEXT(hipGraphInstantiate)(made, graph, bad, log, n); }
hipError_t hipGraphLaunch(hipGraphExec_t runnable, hipStream_t s) { return NEXT(hipGraphLaunch)(runnable, s); }
hipError_t hipGraphExecDestroy(hipGraphExec_t runnable) { return NEXT(hipGraphExecDestroy)(runnable); }
hipError_t hipGraphDestroy(hipGraph_t graph) { return NEXT(hipGraphDestroy)(graph); }
/* clang-format on */

hipError_t hipGetLastError(void)
{
    hipError_t real = NEXT(hipGetLastError)(), last = injected ? injected : real;
    injected = hipSuccess;
    return last;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device)
{
    ENTER();
    PASS(NEXT(hipGetDeviceProperties)(properties, WORKING_DEVICE));
    snprintf(properties->name, sizeof properties->name, "test double");
    if (device == APPLICATIONS_DEVICE)
        snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "gfx906:xnack-");
    return hipSuccess;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    hip_thread.last_image = image;
    if (hip_double.refuses_code)
        return hipErrorInvalidImage;
    FORWARD(1, hipModuleLoadData, module, image);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned x, unsigned y, unsigned z,
                                 unsigned threads, unsigned threads_y, unsigned threads_z,
                                 unsigned shared_bytes, hipStream_t stream, void **parameters,
                                 void **extra)
{
    memcpy(hip_thread.last_grid, (unsigned[]){x, y, z}, sizeof hip_thread.last_grid);
    if (hip_double.drops_kernels || getenv("HIP_DOUBLE_DROPS_KERNELS"))
        return enter_device(__func__);
    FORWARD(0, hipModuleLaunchKernel, function, x, y, z, threads, threads_y, threads_z,
            shared_bytes, stream, parameters, extra);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
