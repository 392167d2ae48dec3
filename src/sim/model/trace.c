#include "sim/model/trace.h"

#include "runtime/grow.h"

#include <math.h>

typedef struct recorder {
    walker *guide;
    stream_table *streams;
    block_trace *trace;
} recorder;

static void begin(void *state)
{
    block_trace *trace = ((recorder *)state)->trace;
    trace->touch_count = 0;
    for (int i = 0; i < trace->wave_count; i++)
        trace->waves[i].count = 0;
}

static bool add_lines(recorder *self, const sim_wave *wave, const lane_places *places, event *made)
{
    block_trace *trace = self->trace;
    int line_bytes = wave->program->arch->cache_line;
    uint64_t lines[MOST_LINES], global = global_lanes(places);
    /* The hardware interleaves the lanes' scratch, so that they share whole lines. */
    if (places->in_scratch) {
        made->stream = SCRATCH_STREAM;
        made->lines = (uint8_t)((made->bytes + line_bytes - 1) / line_bytes);
    }
    if (!global)
        return true;
    made->stream = (uint8_t)lki_stream_of(self->streams, wave->block->launch,
                                          places->at[lki_lowest_bit(global)]);
    made->lines = (uint8_t)lki_list_lines(places, line_bytes, lines);
    made->first_line = (uint32_t)trace->touch_count;
    for (int i = 0; i < made->lines; i++) {
        if (!MAKE_ROOM(trace->touches, trace->touch_count, trace->touch_capacity))
            return false;
        trace->touches[trace->touch_count++].line = lines[i];
    }
    return true;
}

static bool describe_access(recorder *self, sim_wave *wave, event *made)
{
    const instruction *now = wave->current;
    const memory_fields *how = &now->memory;
    lane_places places;
    lki_locate_any(wave, now, &places);
    int lanes = how->form == SCALAR_FORM ? 1 : __builtin_popcountll(active_lanes(wave));
    made->bytes = (uint16_t)(lanes * how->bytes * how->parts);
    if (places.in_lds)
        made->bank_cycles = (uint16_t)lki_bank_cycles(wave, &places, how->action);
    if (how->parts > 1) {
        lki_locate(wave, now, 1, &places);
        made->bank_cycles += (uint16_t)lki_bank_cycles(wave, &places, how->action);
    }
    return add_lines(self, wave, &places, made);
}

static bool see(void *state, sim_wave *wave, int index)
{
    recorder *self = state;
    wave_trace *own = &self->trace->waves[wave->index];
    event made = {.index = index, .weight = 1};
    if (!MAKE_ROOM(own->events, own->count, own->capacity) ||
        (wave->current->traits & IS_ACCESS && !describe_access(self, wave, &made))) {
        self->guide->lacks_memory = true;
        lki_sim_leave(wave);
    }
    own->events[own->count++] = made;
    return true;
}

static void weigh(void *state, const sim_wave *wave, uint64_t window, uint64_t skipped)
{
    wave_trace *own = &((recorder *)state)->trace->waves[wave->index];
    event *end = own->events + own->count;
    double before = 0;
    for (const event *each = end - window; each < end; each++)
        before += each->weight;
    for (event *each = end - window; each < end; each++)
        each->weight *= (float)(1 + (double)skipped / before);
}

/* The bytes that the block has fetched so far. Those of the skipped iterations are held back until
 * the window ends, so that they do not part its iterations from each other. */
typedef struct odometer {
    lki_map last_touches;
    double bytes, held_back;
} odometer;

static bool measure_event(block_trace *trace, odometer *meter, const event *which, int line_bytes)
{
    enum { NEAR_BYTES = 32 << 10 };
    if (which->weight == 1) {
        meter->bytes += meter->held_back;
        meter->held_back = 0;
    }
    for (int i = 0; i < which->lines; i++) {
        touch *each = &trace->touches[which->first_line + (uint32_t)i];
        void **last = lki_map_slot(&meter->last_touches, each->line);
        if (!last)
            return false;
        each->distance = *last ? meter->bytes - (double)(uintptr_t)*last : INFINITY;
        trace->new_bytes[which->stream] += *last ? 0 : (double)which->weight * line_bytes;
        if (each->distance > NEAR_BYTES) {
            meter->bytes += line_bytes;
            meter->held_back += (double)(which->weight - 1) * line_bytes;
        }
        *last = (void *)(uintptr_t)meter->bytes;
    }
    return true;
}

/* The waves are taken to make their accesses in turn. */
static bool measure_distances(block_trace *trace, int line_bytes)
{
    odometer meter = {0};
    size_t next[EMU_MAX_WAVES] = {0};
    bool has_memory = true;
    for (bool goes_on = true; goes_on && has_memory;) {
        goes_on = false;
        for (int i = 0; i < trace->wave_count && has_memory; i++) {
            const wave_trace *own = &trace->waves[i];
            while (next[i] < own->count &&
                   (!own->events[next[i]].lines || own->events[next[i]].stream == SCRATCH_STREAM))
                next[i]++;
            if (next[i] < own->count) {
                has_memory = measure_event(trace, &meter, &own->events[next[i]++], line_bytes);
                goes_on = true;
            }
        }
    }
    lki_map_clear(&meter.last_touches, false);
    return has_memory;
}

lk_status lki_trace_block(walker *guide, stream_table *streams, uint64_t number, block_trace *trace)
{
    trace->wave_count = guide->block->common.wave_count;
    recorder self = {guide, streams, trace};
    uint64_t before = guide->executed;
    TRY(lki_walk_block(guide, number, UINT32_MAX, &(observer){&self, begin, see, weigh}));
    trace->executed = guide->executed - before;
    for (const wave_trace *own = trace->waves; own < trace->waves + trace->wave_count; own++)
        for (const event *each = own->events; each < own->events + own->count; each++) {
            trace->outside_windows += each->weight == 1;
            trace->recorded++;
            trace->weighed += each->weight;
        }
    return measure_distances(trace, guide->graph.program->arch->cache_line)
               ? LK_OK
               : NO_HOST_MEMORY("the timing model");
}

void lki_free_trace(block_trace *trace)
{
    for (int i = 0; i < trace->wave_count; i++)
        free(trace->waves[i].events);
    free(trace->touches);
}
