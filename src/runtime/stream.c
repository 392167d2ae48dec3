/* Streams and events. */
#include "runtime/backend.h"
#include "runtime/error.h"

#include <stdlib.h>

lk_stream *lk_default_stream(lk_device *device)
{
    return device ? &device->default_stream : NULL;
}

lk_device *lk_stream_device(const lk_stream *stream)
{
    return stream ? stream->device : NULL;
}

lk_status lk_stream_wrap(lk_device *device, void *native, lk_stream **stream)
{
    REQUIRE(stream);
    *stream = NULL;
    REQUIRE(device);
    *stream = malloc(sizeof **stream);
    if (!*stream)
        return NO_HOST_MEMORY("a stream");
    **stream = (lk_stream){.device = device, .native = native};
    return LK_OK;
}

lk_status lk_stream_create(lk_device *device, lk_stream **stream)
{
    TRY(lk_stream_wrap(device, NULL, stream));
    (*stream)->owned = true;
    lk_status status = device->backend->stream_create(*stream);
    if (status != LK_OK) {
        free(*stream);
        *stream = NULL;
    }
    return status;
}

void lk_stream_destroy(lk_stream *stream)
{
    if (!stream || stream == &stream->device->default_stream)
        return;
    if (stream->owned)
        stream->device->backend->stream_destroy(stream);
    free(stream);
}

lk_status lk_stream_synchronize(lk_stream *stream)
{
    REQUIRE(stream);
    return stream->device->backend->stream_synchronize(stream);
}

static lk_status check_device(const lk_event *event, const lk_device *device)
{
    if (event->device != device)
        return INVALID("the event belongs to another lk_device, on %s",
                       event->device->listing->name);
    return LK_OK;
}

lk_status lk_stream_wait(lk_stream *stream, lk_event *event)
{
    REQUIRE(stream);
    REQUIRE(event);
    TRY(check_device(event, stream->device));
    return event->recorded ? stream->device->backend->stream_wait(stream, event) : LK_OK;
}

lk_status lk_event_create(lk_device *device, lk_event **event)
{
    REQUIRE(event);
    *event = NULL;
    REQUIRE(device);
    lk_event *created = calloc(1, sizeof *created);
    if (!created)
        return NO_HOST_MEMORY("an event");
    created->device = device;
    lk_status status = device->backend->event_create(created);
    if (status == LK_OK)
        *event = created;
    else
        free(created);
    return status;
}

void lk_event_destroy(lk_event *event)
{
    if (event)
        event->device->backend->event_destroy(event);
    free(event);
}

lk_status lk_event_record(lk_event *event, lk_stream *stream)
{
    REQUIRE(event);
    REQUIRE(stream);
    TRY(check_device(event, stream->device));
    TRY(event->device->backend->event_record(event, stream));
    event->recorded = true;
    return LK_OK;
}

lk_status lk_event_synchronize(lk_event *event)
{
    REQUIRE(event);
    return event->recorded ? event->device->backend->event_synchronize(event) : LK_OK;
}

lk_status lk_event_seconds(lk_event *start, lk_event *stop, double *seconds)
{
    REQUIRE(start);
    REQUIRE(stop);
    REQUIRE(seconds);
    TRY(check_device(start, stop->device));
    if (!start->recorded || !stop->recorded)
        return INVALID("the %s event was never recorded", start->recorded ? "stop" : "start");
    TRY(lk_event_synchronize(start));
    TRY(lk_event_synchronize(stop));
    return start->device->backend->event_seconds(start, stop, seconds);
}
