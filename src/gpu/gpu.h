/* The GPU back end is compiled once for HIP and once for CUDA. OWN(name) is a name of this build.
 */
#ifndef GPU_GPU_H
#define GPU_GPU_H

#ifdef LKI_FOR_CUDA
#include "gpu/cuda_driver.h"
#else
#include "gpu/hip_driver.h"
#endif

typedef struct loaded_kernel {
    const lk_kernel *kernel;
    const unsigned char *code;
    gpu_module module;
    void *image; /* a copy of its code object, which the module may still read */
    gpu_function function;
    int static_shared_bytes;
    gpu_pointer log; /* if it prints or asserts, on AMD */
} loaded_kernel;

typedef struct gpu_state {
    gpu_context context;
    bool cannot_capture; /* its runtime would run a captured launch instead */
    _Atomic bool has_logs;
    pthread_mutex_t lock; /* guards the kernels and their logs */
    loaded_kernel *kernels;
    size_t count, capacity;
} gpu_state;

static inline lk_status status_of(gpu_result result, const char *device, const char *doing)
{
    if (result == GPU_SUCCESS)
        return LK_OK;
    forget_failure();
    return FAIL(result == GPU_OUT_OF_MEMORY ? LK_ERROR_OUT_OF_MEMORY
                : result == GPU_ASSERTION   ? LK_ERROR_KERNEL
                                            : LK_ERROR_DRIVER,
                "%s: %s failed with %s", device, doing, result_name(result));
}

/* Makes the call with the device current, and leaves the application's own device as it was. It
 * can fail after the call has succeeded. */
#define ON_DEVICE(device, doing, call)                                       \
    __extension__({                                                          \
        gpu_context own = ((gpu_state *)(device)->state)->context, previous; \
        gpu_result result = enter_context(own, &previous);                   \
        if (result == GPU_SUCCESS) {                                         \
            result = (call);                                                 \
            gpu_result left = leave_context(own, previous);                  \
            result = result == GPU_SUCCESS ? left : result;                  \
        }                                                                    \
        status_of(result, (device)->listing->name, doing);                   \
    })

/* Opens the vendor's library, so that a program starts on a machine that has none. */
lk_status OWN(count_devices)(int *count);
lk_status OWN(launch)(lk_stream *stream, const lki_launch *launch);
void OWN(unload_code)(lk_device *device, const unsigned char *code);
void OWN(unload_kernels)(lk_device *device);
/* After a wait: prints what kernels have printed, and fails if an assertion has. */
lk_status OWN(read_logs)(lk_stream *stream);

#endif
