/* Turns the work on streams into a graph. */
#ifndef EXEC_CAPTURE_H
#define EXEC_CAPTURE_H

#include "exec/streams.h"

typedef struct capture capture;

hip_error capture_work(hip_stream *stream, work *job);
hip_error capture_event(hip_stream *stream, hip_event *event);
/* Whether it was recorded in a capture that is still going on. */
bool is_captured(const hip_event *event);
hip_error join_capture(hip_stream *stream, const hip_event *event);
/* Takes a stream that is being destroyed out of its capture, if it is in one. */
void abandon_capture(hip_stream *stream);

/* Each of these makes the captures that it concerns end in failure. */
hip_error spoil_capture(capture *spoilt, hip_error error);
/* For a call that waits for the whole device. */
hip_error refuse_during_any_capture(hip_error error);
/* For a call, such as an allocation, that only the relaxed mode allows. */
hip_error refuse_during_strict_capture(void);

#endif
