/* The emulator as a back end. Everything happens at once, in the calling thread's order, so a
 * stream has nothing to wait for. */
#include "emu/block.h"
#include "emu/check/check.h"
#include "emu/launch.h"
#include "runtime/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* Around each allocation, so that an access that misses it is blamed on it. */
enum { MARGIN = 16 << 10 };

static lk_status count_devices(int *count)
{
    *count = LKI_ARCH_COUNT;
    return LK_OK;
}

static lk_status describe(lki_listing *listing)
{
    snprintf(listing->arch_name, sizeof listing->arch_name, "%s", lki_archs[listing->ordinal].name);
    snprintf(listing->description, sizeof listing->description, "CPU emulator");
    listing->info.compute_units = lki_host_cores();
    listing->info.memory_bytes =
        (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return LK_OK;
}

static lk_status open_device(lk_device *device)
{
    uint64_t check, seed, threads;
    TRY(lki_environment_number("LANEKIT_CHECK", 1, &check));
    TRY(lki_environment_number("LANEKIT_SEED", UINT64_MAX, &seed));
    TRY(lki_environment_number("LANEKIT_THREADS", INT32_MAX, &threads));
    emu_device *state = calloc(1, sizeof *state);
    if (!state)
        return NO_HOST_MEMORY("a device");
    state->settings = (emu_settings){.check = check, .seed = seed, .threads = (int)threads};
    pthread_mutex_init(&state->lock, NULL);
    pthread_mutex_init(&state->report_lock, NULL);
    device->state = state;
    return LK_OK;
}

static void close_device(lk_device *device)
{
    emu_device *state = lki_emu_device(device);
    lki_free_idle_blocks(state);
    lki_clear_profile(state);
    lki_map_clear(&state->locations, true);
    lki_map_clear(&state->reported, false);
    pthread_mutex_destroy(&state->lock);
    pthread_mutex_destroy(&state->report_lock);
    free(state);
}

static bool is_checking(const lk_device *device)
{
    emu_device *state = lki_emu_device(device);
    pthread_mutex_lock(&state->lock);
    bool checking = state->settings.check || state->settings.profile;
    pthread_mutex_unlock(&state->lock);
    return checking;
}

static lk_status release(lk_device *device, lki_allocation *allocation)
{
    (void)device;
    munmap(allocation->span, allocation->span_bytes);
    free(allocation->written);
    return LK_OK;
}

static lk_status allocate(lk_device *device, lki_allocation *allocation, size_t alignment)
{
    allocation->span_bytes = allocation->bytes + alignment + 2 * (size_t)MARGIN;
    allocation->span = mmap(NULL, allocation->span_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (allocation->span == MAP_FAILED)
        return FAIL(LK_ERROR_OUT_OF_MEMORY, "%s cannot allocate %zu bytes", device->listing->name,
                    allocation->bytes);
    allocation->address = lki_align_pointer(allocation->span + MARGIN, alignment);
    if (is_checking(device) && !(allocation->written = calloc(allocation->bytes / 8 + 8, 1))) {
        release(device, allocation);
        return NO_HOST_MEMORY("the checker");
    }
    return LK_OK;
}

static bool quarantine(lk_device *device, lki_allocation *allocation)
{
    if (!is_checking(device))
        return false;
    free(allocation->written);
    allocation->written = NULL;
    madvise(allocation->span, allocation->span_bytes, MADV_DONTNEED);
    return true;
}

static lk_status copy(lk_stream *stream, lki_transfer kind, void *to, const void *from,
                      size_t bytes)
{
    memcpy(to, from, bytes);
    if (kind != LKI_DOWNLOAD)
        lki_mark_written(stream->device, to, kind == LKI_ON_DEVICE ? from : NULL, bytes);
    return LK_OK;
}

static lk_status fill(lk_stream *stream, void *to, uint8_t byte, size_t bytes)
{
    memset(to, byte, bytes);
    lki_mark_written(stream->device, to, NULL, bytes);
    return LK_OK;
}

static lk_status stream_is_idle(lk_stream *stream)
{
    (void)stream;
    return LK_OK;
}

static void stream_destroy(lk_stream *stream)
{
    (void)stream;
}

static lk_status event_has_passed(lk_event *event)
{
    (void)event;
    return LK_OK;
}

static lk_status stream_wait(lk_stream *stream, lk_event *event)
{
    (void)stream;
    return event_has_passed(event);
}

typedef _Atomic int64_t nanoseconds;

static lk_status event_create(lk_event *event)
{
    event->native = calloc(1, sizeof(nanoseconds));
    return event->native ? LK_OK : NO_HOST_MEMORY("an event");
}

static void event_destroy(lk_event *event)
{
    free(event->native);
}

static lk_status event_record(lk_event *event, lk_stream *stream)
{
    (void)stream;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *(nanoseconds *)event->native = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
    return LK_OK;
}

static lk_status event_seconds(lk_event *start, lk_event *stop, double *seconds)
{
    *seconds = (double)(*(nanoseconds *)stop->native - *(nanoseconds *)start->native) * 1e-9;
    return LK_OK;
}

const lki_backend lki_emu_backend = {
    .count = count_devices,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .quarantine = quarantine,
    .copy = copy,
    .fill = fill,
    .stream_create = stream_is_idle,
    .stream_destroy = stream_destroy,
    .stream_synchronize = stream_is_idle,
    .stream_wait = stream_wait,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_synchronize = event_has_passed,
    .event_seconds = event_seconds,
    .launch = lki_emu_launch,
};
