/* The order that streams, events and waits give to a device's calls, as vector clocks. Each stream
 * has a timeline, on which its calls are the ticks. The caller holds the device's memory_lock. */
#ifndef EMU_HOST_TIMELINES_H
#define EMU_HOST_TIMELINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For each timeline, the latest tick that is known to have ended. A zeroed clock knows of none. */
typedef struct vector_clock {
    uint64_t *ticks;
    size_t count;
} vector_clock;

typedef struct timeline {
    const void *stream; /* its native handle, which is NULL for the default stream */
    bool is_destroyed;
    vector_clock seen;
} timeline;

/* All host threads share one clock, since the library cannot see how they wait for each other. */
typedef struct timelines {
    timeline *all;
    size_t count, capacity;
    vector_clock host;
} timelines;

static inline uint64_t tick_on(const vector_clock *clock, size_t index)
{
    return index < clock->count ? clock->ticks[index] : 0;
}

/* These two return false if there is no memory. */
bool lki_advance_clock(vector_clock *clock, size_t index, uint64_t tick);
bool lki_join_clocks(vector_clock *into, const vector_clock *from);

/* The stream's timeline, which has learnt all that the host knows; or NULL if there is no memory.
 */
timeline *lki_timeline_of(timelines *self, const void *stream);
void lki_retire_timeline(timelines *self, const void *stream);
void lki_free_timelines(timelines *self);

#endif
