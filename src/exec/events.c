#include "exec/capture.h"

#include <stdlib.h>

HIP_API hipEventCreateWithFlags(hip_event **event, unsigned flags)
{
    const unsigned known = 0xE0000007;
    ENTER();
    VALID(event && !(flags & ~known));
    hip_event *created = new_handle(EVENT, sizeof *created);
    DEMAND(created, hipErrorOutOfMemory);
    created->flags = flags;
    hip_error error = error_of(lk_event_create(the.device, &created->mark));
    if (error)
        free_handle(created);
    else
        *event = created;
    return error;
}

HIP_API hipEventCreate(hip_event **event)
{
    return hipEventCreateWithFlags(event, 0);
}

HIP_API hipEventDestroy(hip_event *event)
{
    ENTER();
    DEMAND(is_handle(EVENT, event), hipErrorInvalidHandle);
    lk_event_destroy(event->mark);
    free((void *)event->latest.nodes);
    free_handle(event);
    return hipSuccess;
}

HIP_API hipEventRecord(hip_event *event, hip_stream *stream)
{
    ENTER();
    DEMAND(is_handle(EVENT, event), hipErrorInvalidHandle);
    PASS(find_stream(&stream));
    if (stream->capture)
        return capture_event(stream, event);
    event->capture_id = 0;
    PASS(begin_work(stream));
    return error_of(lk_event_record(event->mark, stream->queue));
}

HIP_API hipEventRecordWithFlags(hip_event *event, hip_stream *stream, unsigned flags)
{
    ENTER();
    return flags ? explain(hipErrorNotSupported, "external events are not supported")
                 : hipEventRecord(event, stream);
}

HIP_API hipStreamWaitEvent(hip_stream *stream, hip_event *event, unsigned flags)
{
    ENTER();
    DEMAND(is_handle(EVENT, event), hipErrorInvalidHandle);
    VALID(!flags);
    PASS(find_stream(&stream));
    if (is_captured(event))
        return join_capture(stream, event);
    if (!event->mark->recorded)
        return hipSuccess;
    if (stream->capture)
        return spoil_capture(stream->capture, hipErrorStreamCaptureIsolation);
    return error_of(lk_stream_wait(stream->queue, event->mark));
}

HIP_API hipEventSynchronize(hip_event *event)
{
    ENTER();
    DEMAND(is_handle(EVENT, event), hipErrorInvalidHandle);
    DEMAND(!is_captured(event), hipErrorCapturedEvent);
    if (event->mark->recorded)
        PASS(error_of(lk_event_synchronize(event->mark)));
    DEMAND(!the.fault, the.fault);
    return hipSuccess;
}

HIP_API hipEventQuery(hip_event *event)
{
    return hipEventSynchronize(event);
}

/* The time is that of simulating. Unlike lk_event_seconds, this waits for nothing. */
HIP_API hipEventElapsedTime(float *milliseconds, hip_event *start, hip_event *stop)
{
    ENTER();
    VALID(milliseconds);
    DEMAND(is_handle(EVENT, start) && is_handle(EVENT, stop) && start->mark->recorded &&
               stop->mark->recorded && !((start->flags | stop->flags) & HIP_DISABLE_TIMING),
           hipErrorInvalidHandle);
    double seconds = 0;
    PASS(error_of(the.device->backend->event_seconds(start->mark, stop->mark, &seconds)));
    *milliseconds = (float)(seconds * 1e3);
    return hipSuccess;
}
