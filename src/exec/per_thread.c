/* The calls of a program whose default stream is per thread. copies.c has those that copy and fill.
 */
#include "exec/call.h"

#define PER_THREAD(name, parameters, ...)             \
    HIP_API name parameters;                          \
    HIP_API name##_spt parameters                     \
    {                                                 \
        stream = stream ? stream : HIP_THREAD_STREAM; \
        return name(__VA_ARGS__);                     \
    }

/* clang-format off */
PER_THREAD(hipLaunchKernel, (const void *stub, dim3 grid, dim3 block, void **parameters, size_t bytes, hip_stream *stream),
           stub, grid, block, parameters, bytes, stream)
PER_THREAD(hipLaunchHostFunc, (hip_stream *stream, void (*function)(void *), void *data), stream, function, data)
PER_THREAD(hipStreamAddCallback,
           (hip_stream *stream, void (*callback)(hip_stream *, hip_error, void *), void *data, unsigned flags),
           stream, callback, data, flags)
PER_THREAD(hipStreamSynchronize, (hip_stream *stream), stream)
PER_THREAD(hipStreamQuery, (hip_stream *stream), stream)
PER_THREAD(hipStreamGetFlags, (hip_stream *stream, unsigned *flags), stream, flags)
PER_THREAD(hipStreamGetPriority, (hip_stream *stream, int *priority), stream, priority)
PER_THREAD(hipStreamWaitEvent, (hip_stream *stream, hip_event *event, unsigned flags), stream, event, flags)
PER_THREAD(hipEventRecord, (hip_event *event, hip_stream *stream), event, stream)
PER_THREAD(hipStreamBeginCapture, (hip_stream *stream, int mode), stream, mode)
PER_THREAD(hipStreamEndCapture, (hip_stream *stream, hip_graph **graph), stream, graph)
PER_THREAD(hipStreamIsCapturing, (hip_stream *stream, int *status), stream, status)
PER_THREAD(hipStreamGetCaptureInfo, (hip_stream *stream, int *status, unsigned long long *id), stream, status, id)
PER_THREAD(hipGraphLaunch, (hip_graph *runnable, hip_stream *stream), runnable, stream)
/* clang-format on */
