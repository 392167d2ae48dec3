#include "emu/host/timelines.h"

#include "runtime/grow.h"

bool lki_advance_clock(vector_clock *clock, size_t index, uint64_t tick)
{
    if (tick <= tick_on(clock, index))
        return true;
    if (index >= clock->count) {
        uint64_t *ticks = reallocarray(clock->ticks, index + 1, sizeof *ticks);
        if (!ticks)
            return false;
        memset(ticks + clock->count, 0, (index + 1 - clock->count) * sizeof *ticks);
        *clock = (vector_clock){ticks, index + 1};
    }
    clock->ticks[index] = tick;
    return true;
}

/* From the last timeline down, so that the clock grows at most once. */
bool lki_join_clocks(vector_clock *into, const vector_clock *from)
{
    for (size_t index = from->count; index-- > 0;)
        if (!lki_advance_clock(into, index, from->ticks[index]))
            return false;
    return true;
}

static timeline *find(timelines *self, const void *stream)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->all[i].stream == stream && !self->all[i].is_destroyed)
            return &self->all[i];
    return NULL;
}

/* Once the host has waited for a destroyed stream's calls, none of them can race, so a new stream
 * goes on with its timeline. That keeps the clocks as short as the list of live streams. */
static timeline *add(timelines *self, const void *stream)
{
    for (size_t i = 0; i < self->count; i++) {
        timeline *old = &self->all[i];
        if (old->is_destroyed && tick_on(&old->seen, i) <= tick_on(&self->host, i)) {
            free(old->seen.ticks);
            *old = (timeline){.stream = stream};
            return old;
        }
    }
    if (!MAKE_ROOM(self->all, self->count, self->capacity))
        return NULL;
    self->all[self->count] = (timeline){.stream = stream};
    return &self->all[self->count++];
}

timeline *lki_timeline_of(timelines *self, const void *stream)
{
    timeline *found = find(self, stream);
    if (!found)
        found = add(self, stream);
    return found && lki_join_clocks(&found->seen, &self->host) ? found : NULL;
}

void lki_retire_timeline(timelines *self, const void *stream)
{
    timeline *found = find(self, stream);
    if (found)
        found->is_destroyed = true;
}

void lki_free_timelines(timelines *self)
{
    for (size_t i = 0; i < self->count; i++)
        free(self->all[i].seen.ticks);
    free(self->all);
    free(self->host.ticks);
}
