/* The calls of a back end that the emulator and the simulator share. */
#ifndef EMU_BACKEND_H
#define EMU_BACKEND_H

#include "runtime/backend.h"

void lki_describe_cpu_device(lki_listing *listing, const char *description);
/* The device's state starts with an emu_device. */
lk_status lki_open_cpu_device(lk_device *device, size_t state_bytes);
void lki_close_cpu_device(lk_device *device);

lk_status lki_cpu_release(lk_device *device, lki_allocation *allocation);
lk_status lki_cpu_allocate(lk_device *device, lki_allocation *allocation, size_t alignment);
bool lki_cpu_quarantine(lk_device *device, lki_allocation *allocation);
lk_status lki_cpu_copy(lk_stream *stream, lki_transfer kind, void *to, const void *from,
                       size_t bytes);
lk_status lki_cpu_fill(lk_stream *stream, void *to, uint8_t byte, size_t bytes);

/* A copy or, with no source, a fill. */
typedef struct cpu_transfer {
    const char *name; /* of the call, for reports */
    char *to;
    const char *from;
    uint32_t pattern;
    size_t pattern_bytes, bytes;
    bool writes_device, reads_device;
} cpu_transfer;

/* The bytes arrive even with a finding. */
lk_status lki_cpu_transfer(lk_stream *stream, const cpu_transfer *what);
/* Lets the host touch an allocation, all of which then counts as written. */
void lki_share_with_host(lki_allocation *allocation);
/* An unchecked launch may touch anything, so what the checker knew of memory no longer holds. */
void lki_stop_checking_memory(lk_device *device);

lk_status lki_cpu_synchronize(lk_device *device);
lk_status lki_cpu_stream_create(lk_stream *stream);
void lki_cpu_stream_destroy(lk_stream *stream);
lk_status lki_cpu_stream_synchronize(lk_stream *stream);
lk_status lki_cpu_event_synchronize(lk_event *event);
lk_status lki_cpu_stream_wait(lk_stream *stream, lk_event *event);
lk_status lki_cpu_event_create(lk_event *event);
void lki_cpu_event_destroy(lk_event *event);
lk_status lki_cpu_event_record(lk_event *event, lk_stream *stream);
lk_status lki_cpu_event_seconds(lk_event *start, lk_event *stop, double *seconds);

#define LKI_CPU_CALLS                                                                           \
    .allocate = lki_cpu_allocate, .release = lki_cpu_release, .quarantine = lki_cpu_quarantine, \
    .fill = lki_cpu_fill, .after_free = lki_cpu_synchronize,                                    \
    .stream_create = lki_cpu_stream_create, .stream_destroy = lki_cpu_stream_destroy,           \
    .stream_synchronize = lki_cpu_stream_synchronize, .stream_wait = lki_cpu_stream_wait,       \
    .event_create = lki_cpu_event_create, .event_destroy = lki_cpu_event_destroy,               \
    .event_record = lki_cpu_event_record, .event_synchronize = lki_cpu_event_synchronize,       \
    .event_seconds = lki_cpu_event_seconds

#endif
