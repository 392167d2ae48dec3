/* HIP's binary interface, as far as it is the same in HIP 5, 6 and 7. Building needs no header of
 * HIP's, and the tests hold these layouts against those of HIP 5 and 7. */
#ifndef EXEC_ABI_H
#define EXEC_ABI_H

#include <stddef.h>
#include <stdint.h>

/* clang-format off */
#define HIP_ERRORS(X) \
    X(InvalidValue, 1) X(OutOfMemory, 2) X(NotInitialized, 3) X(Deinitialized, 4) X(InvalidConfiguration, 9) \
    X(InvalidPitchValue, 12) X(InvalidSymbol, 13) X(InvalidDevicePointer, 17) X(InvalidMemcpyDirection, 21) \
    X(InsufficientDriver, 35) X(MissingConfiguration, 52) X(InvalidDeviceFunction, 98) X(NoDevice, 100) \
    X(InvalidDevice, 101) X(InvalidImage, 200) X(InvalidContext, 201) X(NoBinaryForGpu, 209) \
    X(UnsupportedLimit, 215) X(PeerAccessUnsupported, 217) X(InvalidKernelFile, 218) X(FileNotFound, 301) \
    X(SharedObjectSymbolNotFound, 302) X(SharedObjectInitFailed, 303) X(InvalidHandle, 400) X(IllegalState, 401) \
    X(NotFound, 500) X(NotReady, 600) X(IllegalAddress, 700) X(LaunchOutOfResources, 701) X(LaunchTimeOut, 702) \
    X(PeerAccessAlreadyEnabled, 704) X(PeerAccessNotEnabled, 705) X(ContextIsDestroyed, 709) X(Assert, 710) \
    X(HostMemoryAlreadyRegistered, 712) X(HostMemoryNotRegistered, 713) X(LaunchFailure, 719) \
    X(CooperativeLaunchTooLarge, 720) X(NotSupported, 801) X(StreamCaptureUnsupported, 900) \
    X(StreamCaptureInvalidated, 901) X(StreamCaptureMerge, 902) X(StreamCaptureUnmatched, 903) \
    X(StreamCaptureUnjoined, 904) X(StreamCaptureIsolation, 905) X(StreamCaptureImplicit, 906) \
    X(CapturedEvent, 907) X(StreamCaptureWrongThread, 908) X(Unknown, 999)
/* clang-format on */
#define HIP_ERROR_CONSTANT(name, number) hipError##name = (number),
typedef enum hip_error { hipSuccess = 0, HIP_ERRORS(HIP_ERROR_CONSTANT) } hip_error;

typedef struct hip_stream hip_stream;
typedef struct hip_event hip_event;
typedef struct hip_module hip_module;
typedef struct hip_function hip_function;
typedef struct hip_graph hip_graph;
typedef struct hip_node hip_node;

#define HIP_LEGACY_STREAM ((hip_stream *)1)
#define HIP_THREAD_STREAM ((hip_stream *)2)

typedef struct dim3 {
    uint32_t x, y, z;
} dim3;

enum {
    HIP_NON_BLOCKING = 1,
    HIP_DISABLE_TIMING = 2,
    HIP_COPY_DEFAULT = 4,
    HIP_COPY_WITHOUT_UNITS = 1024
};
enum { HIP_CAPTURE_GLOBAL, HIP_CAPTURE_THREAD_LOCAL, HIP_CAPTURE_RELAXED };

typedef struct hip_extent {
    size_t width, height, depth;
} hip_extent;

typedef struct hip_pitched {
    void *pointer;
    size_t pitch, width, height;
} hip_pitched;

typedef struct hip_copy_side {
    void *array;
    size_t x, y, z;
    hip_pitched memory;
} hip_copy_side;

typedef struct hip_copy_3d {
    hip_copy_side from, to;
    hip_extent extent;
    int kind;
} hip_copy_3d;

typedef struct hip_kernel_node {
    dim3 block;
    void **extra;
    const void *function;
    dim3 grid;
    void **parameters;
    unsigned shared_bytes;
} hip_kernel_node;

typedef struct hip_fill_node {
    void *to;
    unsigned element_bytes;
    size_t height, pitch;
    unsigned value;
    size_t width;
} hip_fill_node;

typedef struct hip_host_node {
    void (*function)(void *);
    void *data;
} hip_host_node;

#endif
