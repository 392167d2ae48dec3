#include "emu/host/calls.h"

#include "emu/access_kind.h"
#include "emu/locations.h"
#include "emu/report.h"
#include "runtime/grow.h"

#include <inttypes.h>
#include <stdio.h>

/* One name at one place in the program, which may make any number of calls. */
typedef struct call_site {
    host_frames frames;
    char what[128];
    char location[LOCATION_BYTES]; /* empty until a report needs it */
} call_site;

/* The accesses of one kind that one stream has made to an allocation. */
typedef struct layer {
    struct layer *next;
    size_t timeline;
    unsigned kind;
    uint64_t latest;
    span_list bytes;
} layer;

void lki_add_access(host_call *call, lki_allocation *allocation, unsigned kind, size_t start,
                    size_t end)
{
    size_t after = call->count;
    while (after && call->footprints[after - 1].allocation == allocation &&
           call->footprints[after - 1].kind != kind)
        after--;
    if (!after || call->footprints[after - 1].allocation != allocation) {
        if (!MAKE_ROOM(call->footprints, call->count, call->capacity)) {
            call->lacks_memory = true;
            return;
        }
        call->footprints[call->count++] = (footprint){.allocation = allocation, .kind = kind};
        after = call->count;
    }
    call->lacks_memory |= !lki_append_span(&call->footprints[after - 1].bytes,
                                           (byte_span){.start = start, .end = end});
}

static call_site *site_of(emu_device *device, const host_call *call)
{
    host_frames frames;
    if (device->replayed_call)
        frames = *device->replayed_call;
    else
        lki_capture_frames(&frames, NULL);
    void **slot = lki_map_slot(
        &device->call_sites,
        lki_mix(lki_hash_bytes(&frames, sizeof frames), lki_hash_text(call->name)) | 1);
    if (slot && !*slot && (*slot = calloc(1, sizeof(call_site)))) {
        call_site *site = *slot;
        site->frames = frames;
        snprintf(site->what, sizeof site->what, "%s%s", call->is_launch ? "kernel " : "",
                 call->name);
    }
    return slot ? *slot : NULL;
}

static void drop_layer(layer **link)
{
    layer *dropped = *link;
    *link = dropped->next;
    free(dropped->bytes.spans);
    free(dropped);
}

void lki_forget_calls(lki_allocation *allocation)
{
    while (allocation->calls)
        drop_layer(&allocation->calls);
}

/* Every later call is behind those that the host has waited for. */
static void drop_finished_layers(const timelines *order, lki_allocation *allocation)
{
    for (layer **link = &allocation->calls; *link;)
        if ((*link)->latest <= tick_on(&order->host, (*link)->timeline))
            drop_layer(link);
        else
            link = &(*link)->next;
}

static byte_span unordered_overlap(const timeline *own, const layer *earlier, const footprint *now)
{
    uint64_t seen = tick_on(&own->seen, earlier->timeline);
    return earlier->latest > seen ? lki_latest_overlap(&earlier->bytes, &now->bytes, seen)
                                  : (byte_span){0};
}

/* Kernels on two streams may hand data over with fences and an atomic flag. Which of its accesses
 * such a kernel has ordered is not known here, so all of them count as ordered. */
static bool follow_flags(timeline *own, const footprint *now)
{
    for (const layer *earlier = now->allocation->calls; earlier; earlier = earlier->next)
        if (earlier->kind & ACCESS_WRITE && are_atomic_together(now->kind, earlier->kind, false) &&
            !lki_advance_clock(&own->seen, earlier->timeline,
                               unordered_overlap(own, earlier, now).tick))
            return false;
    return true;
}

static const char *location_of(call_site *site)
{
    if (!site->location[0])
        lki_locate_frames(&site->frames, site->location);
    return site->location;
}

static void describe_call(char *text, size_t capacity, const char *access, call_site *site,
                          const timeline *on)
{
    char stream[32] = "the default stream";
    if (on->stream)
        snprintf(stream, sizeof stream, "stream %" PRIuPTR, (uintptr_t)on->stream);
    snprintf(text, capacity, "  %s at %s\n    by %s, on %s\n", access, location_of(site),
             site->what, stream);
}

static lk_status report_race(lk_device *device, const timeline *own, const footprint *now,
                             const layer *earlier, byte_span shared)
{
    call_site *site = now->bytes.spans[0].site;
    char kind[64], first[LOCATION_BYTES + 256], second[sizeof first], where[256];
    snprintf(kind, sizeof kind, "race between streams (%s)",
             name_of_race(now->kind, earlier->kind));
    describe_call(first, sizeof first, name_of_access(now->kind, false), site, own);
    describe_call(second, sizeof second, name_of_access(earlier->kind, true), shared.site,
                  &lki_emu_device(device)->order.all[earlier->timeline]);
    lki_describe_allocation(now->allocation, (ptrdiff_t)shared.start, where, sizeof where);
    lki_report_on_host(
        device, kind,
        lki_mix(lki_hash_text(site->location), lki_hash_text(site->what)) +
            lki_mix(lki_hash_text(shared.site->location), lki_hash_text(shared.site->what)),
        "%s%s  at %s, with no event or wait between them", first, second, where);
    return FAIL(LK_ERROR_KERNEL, "%s: %s at %s, and %s at %s", kind, site->what, site->location,
                shared.site->what, shared.site->location);
}

static lk_status find_races(lk_device *device, const timeline *own, const footprint *now)
{
    lk_status status = LK_OK;
    for (const layer *earlier = now->allocation->calls; earlier; earlier = earlier->next) {
        if (!((now->kind | earlier->kind) & ACCESS_WRITE) ||
            are_atomic_together(now->kind, earlier->kind, false))
            continue;
        byte_span shared = unordered_overlap(own, earlier, now);
        if (shared.tick)
            status = report_race(device, own, now, earlier, shared);
    }
    return status;
}

static bool remember(const footprint *now, size_t index, uint64_t tick)
{
    layer **link = &now->allocation->calls;
    while (*link && ((*link)->timeline != index || (*link)->kind != now->kind))
        link = &(*link)->next;
    if (!*link && !(*link = calloc(1, sizeof **link)))
        return false;
    (*link)->timeline = index;
    (*link)->kind = now->kind;
    (*link)->latest = tick;
    return lki_overlay_spans(&(*link)->bytes, &now->bytes);
}

static lk_status check_footprints(const host_call *call)
{
    lk_device *device = call->stream->device;
    timelines *order = &lki_emu_device(device)->order;
    timeline *own = lki_timeline_of(order, call->stream->native);
    call_site *site = site_of(lki_emu_device(device), call);
    if (call->lacks_memory || !own || !site)
        return NO_HOST_MEMORY("the checker");
    size_t index = (size_t)(own - order->all);
    uint64_t tick = tick_on(&own->seen, index) + 1;
    bool has_memory = lki_advance_clock(&own->seen, index, tick);
    for (size_t i = 0; i < call->count; i++) {
        const footprint *now = &call->footprints[i];
        for (size_t s = 0; s < now->bytes.count; s++) {
            now->bytes.spans[s].tick = tick;
            now->bytes.spans[s].site = site;
        }
        drop_finished_layers(order, now->allocation);
        has_memory = has_memory && (!call->has_fences || follow_flags(own, now));
    }
    lk_status status = LK_OK;
    for (size_t i = 0; has_memory && i < call->count; i++) {
        if (find_races(device, own, &call->footprints[i]) != LK_OK)
            status = LK_ERROR_KERNEL;
        has_memory = remember(&call->footprints[i], index, tick);
    }
    return has_memory ? status : NO_HOST_MEMORY("the checker");
}

lk_status lki_check_call(host_call *call)
{
    lk_status status = check_footprints(call);
    for (size_t i = 0; i < call->count; i++)
        free(call->footprints[i].bytes.spans);
    free(call->footprints);
    return status;
}
