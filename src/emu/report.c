#include "emu/report.h"

#include "emu/locations.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

emu_place lki_here(const char *what, const void *code, const char *site)
{
    return (emu_place){what, code, site, lki_running_block()->number, lk_emu_running.lane->thread};
}

static const char *location_of(emu_launch *launch, const emu_place *place)
{
    if (!place)
        return "";
    if (place->site)
        return place->site;
    lki_look_up_locations(launch, &place->code, 1);
    return lki_location(launch, place->code);
}

static void print_place(const emu_launch *launch, const emu_place *place, const char *location)
{
    int id[3], wave_size = launch->arch->wave_size;
    lki_block_coordinates(launch, place->block, id);
    fprintf(stderr, "  %s at %s\n    by block (%d, %d, %d), thread %d (wave %d, lane %d)\n",
            place->what, location, id[0], id[1], id[2], place->thread, place->thread / wave_size,
            place->thread % wave_size);
}

static bool is_first_report(emu_device *device, uint64_t key)
{
    void **seen = lki_map_slot(&device->reported, key | 1);
    bool is_first = !seen || !*seen;
    if (seen)
        *seen = device;
    if (is_first && device->on_finding)
        device->on_finding();
    return is_first;
}

void lki_report(emu_launch *launch, const char *kind, const emu_place *first,
                const emu_place *second, const char *format, ...)
{
    char detail[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);

    emu_device *device = lki_emu_device(launch->device);
    const char *kernel = launch->request->kernel->name;
    pthread_mutex_lock(&device->report_lock);
    const char *here = location_of(launch, first), *there = location_of(launch, second);
    /* A pair of sites is one finding, whichever of the two ran first. */
    uint64_t sites = second ? lki_hash_text(here) + lki_hash_text(there)
                            : lki_mix(lki_hash_text(here), lki_hash_text(kind));
    if (is_first_report(device, lki_mix(lki_hash_text(kernel), sites))) {
        flockfile(stderr);
        fprintf(stderr, "==lanekit== ERROR: %s in kernel %s on %s\n", kind, kernel,
                launch->device->listing->name);
        print_place(launch, first, here);
        if (second)
            print_place(launch, second, there);
        fprintf(stderr, "  %s\n", detail);
        funlockfile(stderr);
    }
    pthread_mutex_unlock(&device->report_lock);

    pthread_mutex_lock(&launch->lock);
    if (launch->status == LK_OK) {
        launch->status = LK_ERROR_KERNEL;
        snprintf(launch->message, sizeof launch->message, "%s in kernel %s at %s", kind, kernel,
                 here);
    }
    pthread_mutex_unlock(&launch->lock);
}

void lki_report_on_host(lk_device *device, const char *kind, uint64_t key, const char *format, ...)
{
    emu_device *state = lki_emu_device(device);
    pthread_mutex_lock(&state->report_lock);
    if (is_first_report(state, key)) {
        va_list arguments;
        va_start(arguments, format);
        flockfile(stderr);
        fprintf(stderr, "==lanekit== ERROR: %s on %s\n", kind, device->listing->name);
        vfprintf(stderr, format, arguments);
        fputc('\n', stderr);
        funlockfile(stderr);
        va_end(arguments);
    }
    pthread_mutex_unlock(&state->report_lock);
}

void lki_describe_allocation(const lki_allocation *allocation, ptrdiff_t offset, char *text,
                             size_t capacity)
{
    snprintf(text, capacity, "byte %td of allocation %" PRIu64 " (%zu bytes at %p)", offset,
             allocation->number, allocation->bytes, (const void *)allocation->address);
}

void lki_out_of_memory(emu_launch *launch, const char *what)
{
    pthread_mutex_lock(&launch->lock);
    if (launch->status == LK_OK) {
        launch->status = LK_ERROR_OUT_OF_MEMORY;
        snprintf(launch->message, sizeof launch->message, "kernel %s: out of host memory for %s",
                 launch->request->kernel->name, what);
    }
    pthread_mutex_unlock(&launch->lock);
    launch->stopped = true;
}

void lk_emu_bad_index(const char *site, int64_t index, int64_t size)
{
    emu_place place = lki_here("access", NULL, site);
    lki_report(lki_running_block()->launch, "static buffer index out of range", &place, NULL,
               "index %" PRId64 " of %" PRId64, index, size);
    lki_abandon();
}
