/* The streams and events of a device on the CPU. Every call ends before it returns, so there is
 * nothing to wait for; under checking they follow the order that a GPU would promise. */
#include "emu/backend.h"

#include "emu/host/guard.h"

#include <stdlib.h>
#include <time.h>

typedef struct cpu_event {
    _Atomic int64_t nanoseconds;
    vector_clock seen;
} cpu_event;

/* Returns NULL, and takes no lock, unless the device is checking. */
static timelines *lock_order(lk_device *device)
{
    if (!lki_is_checking(device))
        return NULL;
    pthread_mutex_lock(&device->memory_lock);
    return &lki_emu_device(device)->order;
}

static lk_status unlock_order(lk_device *device, bool had_memory)
{
    pthread_mutex_unlock(&device->memory_lock);
    return had_memory ? lki_report_host_access(device) : NO_HOST_MEMORY("the checker");
}

/* A stream's handle is its number in reports. */
lk_status lki_cpu_stream_create(lk_stream *stream)
{
    stream->native = (void *)++lki_emu_device(stream->device)->streams_created;
    return LK_OK;
}

void lki_cpu_stream_destroy(lk_stream *stream)
{
    pthread_mutex_lock(&stream->device->memory_lock);
    lki_retire_timeline(&lki_emu_device(stream->device)->order, stream->native);
    pthread_mutex_unlock(&stream->device->memory_lock);
}

lk_status lki_cpu_stream_synchronize(lk_stream *stream)
{
    timelines *order = lock_order(stream->device);
    if (!order)
        return LK_OK;
    const timeline *own = lki_timeline_of(order, stream->native);
    return unlock_order(stream->device, own && lki_join_clocks(&order->host, &own->seen));
}

lk_status lki_cpu_synchronize(lk_device *device)
{
    timelines *order = lock_order(device);
    if (!order)
        return LK_OK;
    bool has_memory = true;
    for (size_t i = order->count; has_memory && i-- > 0;)
        has_memory = lki_advance_clock(&order->host, i, tick_on(&order->all[i].seen, i));
    return unlock_order(device, has_memory);
}

lk_status lki_cpu_stream_wait(lk_stream *stream, lk_event *event)
{
    timelines *order = lock_order(stream->device);
    if (!order)
        return LK_OK;
    const cpu_event *awaited = event->native;
    timeline *own = lki_timeline_of(order, stream->native);
    return unlock_order(stream->device, own && lki_join_clocks(&own->seen, &awaited->seen));
}

lk_status lki_cpu_event_create(lk_event *event)
{
    event->native = calloc(1, sizeof(cpu_event));
    return event->native ? LK_OK : NO_HOST_MEMORY("an event");
}

void lki_cpu_event_destroy(lk_event *event)
{
    free(((cpu_event *)event->native)->seen.ticks);
    free(event->native);
}

lk_status lki_cpu_event_record(lk_event *event, lk_stream *stream)
{
    cpu_event *recorded = event->native;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    recorded->nanoseconds = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
    timelines *order = lock_order(stream->device);
    if (!order)
        return LK_OK;
    const timeline *own = lki_timeline_of(order, stream->native);
    recorded->seen.count = 0;
    return unlock_order(stream->device, own && lki_join_clocks(&recorded->seen, &own->seen));
}

lk_status lki_cpu_event_synchronize(lk_event *event)
{
    timelines *order = lock_order(event->device);
    if (!order)
        return LK_OK;
    const cpu_event *awaited = event->native;
    return unlock_order(event->device, lki_join_clocks(&order->host, &awaited->seen));
}

lk_status lki_cpu_event_seconds(lk_event *start, lk_event *stop, double *seconds)
{
    const cpu_event *first = start->native, *last = stop->native;
    *seconds = (double)(last->nanoseconds - first->nanoseconds) * 1e-9;
    return LK_OK;
}
