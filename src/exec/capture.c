#include "exec/capture.h"

#include <stdlib.h>

enum { NOT_CAPTURING, ACTIVE, INVALIDATED };

struct capture {
    hip_graph *graph;
    hip_stream *origin;
    pthread_t thread;
    uint64_t id;
    int mode;
    bool is_spoilt;
};

static _Thread_local int thread_mode = HIP_CAPTURE_GLOBAL;

hip_error spoil_capture(capture *spoilt, hip_error error)
{
    spoilt->is_spoilt = true;
    return fail(error);
}

hip_error refuse_during_any_capture(hip_error error)
{
    hip_error found = hipSuccess;
    for (hip_stream *each = first_stream(); each; each = each->next)
        if (each->capture)
            found = spoil_capture(each->capture, error);
    return found;
}

hip_error refuse_during_strict_capture(void)
{
    hip_error found = hipSuccess;
    for (hip_stream *each = first_stream(); each && thread_mode != HIP_CAPTURE_RELAXED;
         each = each->next) {
        capture *its = each->capture;
        if (its && its->mode != HIP_CAPTURE_RELAXED &&
            (pthread_equal(its->thread, pthread_self()) ||
             (its->mode == HIP_CAPTURE_GLOBAL && thread_mode == HIP_CAPTURE_GLOBAL)))
            found = spoil_capture(its, hipErrorStreamCaptureUnsupported);
    }
    return found;
}

hip_error capture_work(hip_stream *stream, work *job)
{
    DEMAND(!stream->capture->is_spoilt, hipErrorStreamCaptureInvalidated);
    hip_node *added;
    PASS(add_work(stream->capture->graph, job, stream->latest.nodes, stream->latest.count, &added));
    stream->latest.count = 0;
    return add_nodes(&stream->latest, &added, 1);
}

hip_error capture_event(hip_stream *stream, hip_event *event)
{
    event->capture_id = stream->capture->id;
    event->latest.count = 0;
    return add_nodes(&event->latest, stream->latest.nodes, stream->latest.count);
}

static capture *capture_of(const hip_event *event)
{
    for (hip_stream *each = first_stream(); each && event->capture_id; each = each->next)
        if (each->capture && each->capture->id == event->capture_id)
            return each->capture;
    return NULL;
}

bool is_captured(const hip_event *event)
{
    return capture_of(event) != NULL;
}

hip_error join_capture(hip_stream *stream, const hip_event *event)
{
    capture *joined = capture_of(event);
    if (!stream->next || (stream->capture && stream->capture != joined))
        return spoil_capture(joined, stream->next ? hipErrorStreamCaptureMerge
                                                  : hipErrorStreamCaptureImplicit);
    stream->capture = joined;
    return add_nodes(&stream->latest, event->latest.nodes, event->latest.count);
}

static void leave_capture(hip_stream *stream)
{
    free((void *)stream->latest.nodes);
    stream->latest = (node_list){0};
    stream->capture = NULL;
}

/* Returns the graph. */
static hip_graph *end_capture(capture *ended)
{
    hip_graph *graph = ended->graph;
    for (hip_stream *each = first_stream(); each; each = each->next)
        if (each->capture == ended)
            leave_capture(each);
    free(ended);
    return graph;
}

void abandon_capture(hip_stream *stream)
{
    if (stream->capture && stream->capture->origin == stream)
        free_graph(end_capture(stream->capture));
    leave_capture(stream);
}

HIP_API hipStreamBeginCapture(hip_stream *stream, int mode)
{
    static uint64_t begun;
    ENTER();
    DEMAND(stream && stream != HIP_LEGACY_STREAM, hipErrorStreamCaptureUnsupported);
    PASS(find_stream(&stream));
    VALID((unsigned)mode <= HIP_CAPTURE_RELAXED);
    DEMAND(!stream->capture, hipErrorIllegalState);
    hip_graph *graph;
    PASS(hipGraphCreate(&graph, 0));
    if (!(stream->capture = malloc(sizeof(capture)))) {
        free_graph(graph);
        return fail(hipErrorOutOfMemory);
    }
    *stream->capture = (capture){graph, stream, pthread_self(), ++begun, mode, false};
    return hipSuccess;
}

/* All the work must lead back to the stream that began the capture. */
static hip_error check_joined(const capture *ended)
{
    const node_list *all = &ended->graph->all, *latest = &ended->origin->latest;
    bool *leads_on = calloc(all->count + 1, sizeof *leads_on), joined = true;
    DEMAND(leads_on, hipErrorOutOfMemory);
    for (size_t i = 0; i < latest->count; i++)
        leads_on[latest->nodes[i]->index] = true;
    for (size_t i = all->count; i-- > 0;) {
        joined &= leads_on[i];
        for (size_t d = 0; d < all->nodes[i]->after.count; d++)
            leads_on[all->nodes[i]->after.nodes[d]->index] = true;
    }
    free(leads_on);
    DEMAND(joined, hipErrorStreamCaptureUnjoined);
    return hipSuccess;
}

HIP_API hipStreamEndCapture(hip_stream *stream, hip_graph **graph)
{
    ENTER();
    VALID(graph);
    PASS(find_stream(&stream));
    capture *ended = stream->capture;
    DEMAND(ended, hipErrorIllegalState);
    DEMAND(ended->origin == stream, hipErrorStreamCaptureUnmatched);
    DEMAND(ended->mode == HIP_CAPTURE_RELAXED || pthread_equal(ended->thread, pthread_self()),
           hipErrorStreamCaptureWrongThread);
    hip_error error =
        ended->is_spoilt ? fail(hipErrorStreamCaptureInvalidated) : check_joined(ended);
    *graph = end_capture(ended);
    if (error) {
        free_graph(*graph);
        *graph = NULL;
    }
    return error;
}

HIP_API hipStreamGetCaptureInfo(hip_stream *stream, int *status, unsigned long long *id)
{
    ENTER();
    VALID(status);
    PASS(find_stream(&stream));
    *status = !stream->capture ? NOT_CAPTURING : stream->capture->is_spoilt ? INVALIDATED : ACTIVE;
    if (id && stream->capture)
        *id = stream->capture->id;
    return hipSuccess;
}

HIP_API hipStreamIsCapturing(hip_stream *stream, int *status)
{
    return hipStreamGetCaptureInfo(stream, status, NULL);
}

HIP_API hipThreadExchangeStreamCaptureMode(int *mode)
{
    ENTER();
    VALID(mode && (unsigned)*mode <= HIP_CAPTURE_RELAXED);
    int previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return hipSuccess;
}
