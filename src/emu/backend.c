/* The emulator as a back end. Everything happens at once, in the calling thread's order, so a
 * stream has nothing to wait for. */
#include "emu/backend.h"

#include "emu/block.h"
#include "emu/check/check.h"
#include "emu/launch.h"
#include "emu/scheduler.h"
#include "runtime/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* Around each allocation, so that an access that misses it is blamed on it. */
enum { MARGIN = 16 << 10 };

void lki_describe_cpu_device(lki_listing *listing, const char *description)
{
    snprintf(listing->description, sizeof listing->description, "%s", description);
    listing->info.compute_units = lki_host_cores();
    listing->info.memory_bytes =
        (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

lk_status lki_open_cpu_device(lk_device *device, size_t state_bytes)
{
    uint64_t check, seed, threads;
    TRY(lki_environment_number("LANEKIT_CHECK", 1, &check));
    TRY(lki_environment_number("LANEKIT_SEED", UINT64_MAX, &seed));
    TRY(lki_environment_number("LANEKIT_THREADS", INT32_MAX, &threads));
    emu_device *state = calloc(1, state_bytes);
    if (!state)
        return NO_HOST_MEMORY("a device");
    state->settings = (emu_settings){.check = check, .seed = seed, .threads = (int)threads};
    pthread_mutex_init(&state->lock, NULL);
    pthread_mutex_init(&state->report_lock, NULL);
    device->state = state;
    return LK_OK;
}

void lki_close_cpu_device(lk_device *device)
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

lk_status lki_cpu_release(lk_device *device, lki_allocation *allocation)
{
    (void)device;
    munmap(allocation->span, allocation->span_bytes);
    free(allocation->written);
    free(allocation->unset_origin);
    return LK_OK;
}

lk_status lki_cpu_allocate(lk_device *device, lki_allocation *allocation, size_t alignment)
{
    allocation->span_bytes = allocation->bytes + alignment + 2 * (size_t)MARGIN;
    allocation->span = mmap(NULL, allocation->span_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (allocation->span == MAP_FAILED)
        return FAIL(LK_ERROR_OUT_OF_MEMORY, "%s cannot allocate %zu bytes", device->listing->name,
                    allocation->bytes);
    allocation->address = lki_align_pointer(allocation->span + MARGIN, alignment);
    if (is_checking(device) && !(allocation->written = calloc(allocation->bytes / 8 + 8, 1))) {
        lki_cpu_release(device, allocation);
        return NO_HOST_MEMORY("the checker");
    }
    return LK_OK;
}

bool lki_cpu_quarantine(lk_device *device, lki_allocation *allocation)
{
    if (!is_checking(device))
        return false;
    free(allocation->written);
    allocation->written = NULL;
    madvise(allocation->span, allocation->span_bytes, MADV_DONTNEED);
    return true;
}

lk_status lki_cpu_copy(lk_stream *stream, lki_transfer kind, void *to, const void *from,
                       size_t bytes)
{
    memcpy(to, from, bytes);
    if (kind != LKI_DOWNLOAD)
        lki_mark_written(stream->device, to, kind == LKI_ON_DEVICE ? from : NULL, bytes);
    return LK_OK;
}

lk_status lki_cpu_fill(lk_stream *stream, void *to, uint8_t byte, size_t bytes)
{
    memset(to, byte, bytes);
    lki_mark_written(stream->device, to, NULL, bytes);
    return LK_OK;
}

lk_status lki_cpu_stream_is_idle(lk_stream *stream)
{
    (void)stream;
    return LK_OK;
}

void lki_cpu_stream_destroy(lk_stream *stream)
{
    (void)stream;
}

lk_status lki_cpu_event_has_passed(lk_event *event)
{
    (void)event;
    return LK_OK;
}

lk_status lki_cpu_stream_wait(lk_stream *stream, lk_event *event)
{
    (void)stream;
    return lki_cpu_event_has_passed(event);
}

typedef _Atomic int64_t nanoseconds;

lk_status lki_cpu_event_create(lk_event *event)
{
    event->native = calloc(1, sizeof(nanoseconds));
    return event->native ? LK_OK : NO_HOST_MEMORY("an event");
}

void lki_cpu_event_destroy(lk_event *event)
{
    free(event->native);
}

lk_status lki_cpu_event_record(lk_event *event, lk_stream *stream)
{
    (void)stream;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *(nanoseconds *)event->native = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
    return LK_OK;
}

lk_status lki_cpu_event_seconds(lk_event *start, lk_event *stop, double *seconds)
{
    *seconds = (double)(*(nanoseconds *)stop->native - *(nanoseconds *)start->native) * 1e-9;
    return LK_OK;
}

static bool models(const lki_arch *arch)
{
    (void)arch;
    return true;
}

static lk_status describe(lki_listing *listing)
{
    lki_describe_cpu_device(listing, "CPU emulator");
    return LK_OK;
}

static lk_status open_device(lk_device *device)
{
    return lki_open_cpu_device(device, sizeof(emu_device));
}

static lk_status launch(lk_stream *stream, const lki_launch *request)
{
    emu_launch state;
    lki_prepare_launch(&state, stream->device, request, &lki_fiber_engine);
    bool is_checked = state.settings.check || state.settings.profile;
    state.run_lanes = is_checked ? request->build.checked : request->build.fast;
    if (!state.run_lanes)
        return FAIL(
            LK_ERROR_UNSUPPORTED,
            "kernel %s has no %s image, which this launch needs: LANEKIT_IMAGES leaves it out",
            request->kernel->name, is_checked ? "checked" : "fast");
    lki_run_grid(&state);
    return lki_launch_status(&state);
}

const lki_backend lki_emu_backend = {
    .prefix = "emu",
    .image = LKI_HOST_IMAGE,
    .runs_on_cpu = true,
    .can_check = true,
    .can_profile = true,
    .models = models,
    .describe = describe,
    .open = open_device,
    .close = lki_close_cpu_device,
    .copy = lki_cpu_copy,
    .launch = launch,
    LKI_CPU_CALLS,
};
