#include "exec/streams.h"

#include "emu/backend.h"
#include "exec/capture.h"

static hip_stream null_stream, *streams = &null_stream;
static _Thread_local hip_stream *thread_stream;

hip_stream *first_stream(void)
{
    null_stream.queue = lk_default_stream(the.device);
    return streams;
}

HIP_API hipStreamCreateWithPriority(hip_stream **stream, unsigned flags, int priority)
{
    ENTER();
    VALID(stream && flags <= HIP_NON_BLOCKING);
    hip_stream *created = new_handle(STREAM, sizeof *created);
    DEMAND(created, hipErrorOutOfMemory);
    hip_error error = error_of(lk_stream_create(the.device, &created->queue));
    if (error) {
        free_handle(created);
        return error;
    }
    created->flags = flags;
    created->priority = priority < -1 ? -1 : priority > 1 ? 1 : priority;
    created->next = streams;
    *stream = streams = created;
    return hipSuccess;
}

HIP_API hipStreamCreateWithFlags(hip_stream **stream, unsigned flags)
{
    return hipStreamCreateWithPriority(stream, flags, 0);
}

HIP_API hipStreamCreate(hip_stream **stream)
{
    return hipStreamCreateWithPriority(stream, 0, 0);
}

hip_error find_stream(hip_stream **stream)
{
    first_stream();
    if (!*stream || *stream == HIP_LEGACY_STREAM || *stream == &null_stream) {
        *stream = &null_stream;
        return hipSuccess;
    }
    if (*stream == HIP_THREAD_STREAM) {
        if (!thread_stream)
            PASS(hipStreamCreate(&thread_stream));
        *stream = thread_stream;
    }
    DEMAND(is_handle(STREAM, *stream), hipErrorContextIsDestroyed);
    return hipSuccess;
}

hip_error order_after(lk_stream *later, lk_stream *earlier)
{
    static lk_event *mark;
    if (!the.checks)
        return hipSuccess;
    if (!mark)
        PASS(error_of(lk_event_create(the.device, &mark)));
    PASS(error_of(lk_event_record(mark, earlier)));
    return error_of(lk_stream_wait(later, mark));
}

hip_error begin_work(hip_stream *stream)
{
    if (stream != &null_stream)
        return stream->flags & HIP_NON_BLOCKING ? hipSuccess
                                                : order_after(stream->queue, null_stream.queue);
    for (hip_stream *other = streams; other != &null_stream; other = other->next) {
        if (other->flags & HIP_NON_BLOCKING)
            continue;
        if (other->capture)
            return spoil_capture(other->capture, hipErrorStreamCaptureImplicit);
        PASS(order_after(stream->queue, other->queue));
    }
    return hipSuccess;
}

HIP_API hipStreamDestroy(hip_stream *stream)
{
    ENTER();
    DEMAND(stream && stream != HIP_LEGACY_STREAM && stream != HIP_THREAD_STREAM,
           hipErrorInvalidHandle);
    PASS(find_stream(&stream));
    abandon_capture(stream);
    /* ROCm waits for the stream here. */
    PASS(error_of(lk_stream_synchronize(stream->queue)));
    hip_stream **link = &streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    lk_stream_destroy(stream->queue);
    free_handle(stream);
    return hipSuccess;
}

HIP_API hipStreamSynchronize(hip_stream *stream)
{
    ENTER();
    PASS(find_stream(&stream));
    if (stream->capture)
        return spoil_capture(stream->capture, hipErrorStreamCaptureUnsupported);
    if (stream == &null_stream)
        PASS(begin_work(stream));
    PASS(error_of(lk_stream_synchronize(stream->queue)));
    DEMAND(!the.fault, the.fault);
    return hipSuccess;
}

/* The work has ended, and a program that is told so has waited for it. */
HIP_API hipStreamQuery(hip_stream *stream)
{
    return hipStreamSynchronize(stream);
}

HIP_API hipDeviceSynchronize(void)
{
    ENTER();
    PASS(refuse_during_any_capture(hipErrorStreamCaptureUnsupported));
    PASS(error_of(lki_cpu_synchronize(the.device)));
    DEMAND(!the.fault, the.fault);
    return hipSuccess;
}

HIP_API hipStreamGetFlags(hip_stream *stream, unsigned *flags)
{
    ENTER();
    VALID(flags);
    PASS(find_stream(&stream));
    *flags = stream->flags;
    return hipSuccess;
}

HIP_API hipStreamGetPriority(hip_stream *stream, int *priority)
{
    ENTER();
    VALID(priority);
    PASS(find_stream(&stream));
    *priority = stream->priority;
    return hipSuccess;
}

HIP_API hipStreamGetDevice(hip_stream *stream, int *device)
{
    ENTER();
    VALID(device);
    *device = 0;
    return find_stream(&stream);
}

EXPORTED int hipGetStreamDeviceId(hip_stream *stream)
{
    int device;
    return hipStreamGetDevice(stream, &device) == hipSuccess ? device : -1;
}

HIP_API hipDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    ENTER();
    if (least)
        *least = 1;
    if (greatest)
        *greatest = -1;
    return hipSuccess;
}
