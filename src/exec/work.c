#include "exec/work.h"

#include "exec/capture.h"

#include <stdlib.h>

/* The host runs the function after the stream's earlier work, so it has seen that end. */
static hip_error call_host(lk_stream *queue, const host_work *host)
{
    PASS(error_of(lk_stream_synchronize(queue)));
    if (host->function)
        host->function(host->data);
    else
        host->callback(host->stream, hipSuccess, host->data);
    return hipSuccess;
}

hip_error run_work(lk_stream *queue, const work *job)
{
    DEMAND(!the.fault, the.fault);
    switch (job->kind) {
    case TRANSFER: return run_transfer(queue, &job->transfer);
    case LAUNCH: return run_launch(queue, job);
    case HOST_CALL: return call_host(queue, &job->host);
    default: return hipSuccess;
    }
}

static hip_error run_or_capture(hip_stream *stream, work *job)
{
    PASS(find_stream(&stream));
    if (stream->capture)
        return capture_work(stream, job);
    PASS(begin_work(stream));
    return run_work(stream->queue, job);
}

hip_error submit(hip_stream *stream, work *job)
{
    hip_error error = run_or_capture(stream, job);
    free(job->arguments);
    return error;
}

HIP_API hipLaunchHostFunc(hip_stream *stream, void (*function)(void *), void *data)
{
    ENTER();
    VALID(function);
    return submit(stream, &(work){.kind = HOST_CALL, .host = {.function = function, .data = data}});
}

HIP_API hipStreamAddCallback(hip_stream *stream, void (*callback)(hip_stream *, hip_error, void *),
                             void *data, unsigned flags)
{
    ENTER();
    VALID(callback && !flags);
    return submit(stream, &(work){.kind = HOST_CALL,
                                  .host = {.callback = callback, .stream = stream, .data = data}});
}
