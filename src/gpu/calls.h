/* The driver calls of the GPU back end: our name, HIP's and CUDA's. */
#ifndef GPU_CALLS_H
#define GPU_CALLS_H

#define COMMON_CALLS(X)                                              \
    X(init, hipInit, cuInit)                                         \
    X(device_count, hipGetDeviceCount, cuDeviceGetCount)             \
    X(allocate, hipMalloc, cuMemAlloc)                               \
    X(release, hipFree, cuMemFree)                                   \
    X(upload, hipMemcpyHtoDAsync, cuMemcpyHtoDAsync)                 \
    X(download, hipMemcpyDtoHAsync, cuMemcpyDtoHAsync)               \
    X(copy, hipMemcpyDtoDAsync, cuMemcpyDtoDAsync)                   \
    X(fill, hipMemsetD8Async, cuMemsetD8Async)                       \
    X(synchronize, hipDeviceSynchronize, cuCtxSynchronize)           \
    X(stream_create, hipStreamCreateWithFlags, cuStreamCreate)       \
    X(stream_destroy, hipStreamDestroy, cuStreamDestroy)             \
    X(stream_synchronize, hipStreamSynchronize, cuStreamSynchronize) \
    X(stream_wait, hipStreamWaitEvent, cuStreamWaitEvent)            \
    X(event_create, hipEventCreateWithFlags, cuEventCreate)          \
    X(event_destroy, hipEventDestroy, cuEventDestroy)                \
    X(event_record, hipEventRecord, cuEventRecord)                   \
    X(event_synchronize, hipEventSynchronize, cuEventSynchronize)    \
    X(event_milliseconds, hipEventElapsedTime, cuEventElapsedTime)   \
    X(module_load, hipModuleLoadData, cuModuleLoadData)              \
    X(module_unload, hipModuleUnload, cuModuleUnload)                \
    X(module_function, hipModuleGetFunction, cuModuleGetFunction)    \
    X(function_attribute, hipFuncGetAttribute, cuFuncGetAttribute)   \
    X(is_capturing, hipStreamIsCapturing, cuStreamIsCapturing)       \
    X(exchange_capture_mode, hipThreadExchangeStreamCaptureMode,     \
      cuThreadExchangeStreamCaptureMode)                             \
    X(launch, hipModuleLaunchKernel, cuLaunchKernel)

/* Each call keeps the type, and the versioned symbol, that the vendor's header gives it. */
#define CALL_MEMBER(ours, hip, cuda) __typeof__(&VENDOR_NAME(hip, cuda)) ours;

#endif
