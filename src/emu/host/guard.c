#include "emu/host/guard.h"

#include "emu/faults.h"
#include "emu/locations.h"
#include "emu/report.h"

#include <stdlib.h>
#include <sys/mman.h>

/* The handler of a fault knows no device, so one table has every device's guarded allocations.
 * The lock also guards each allocation's is_open, and each device's host_access. */
static pthread_mutex_t guard_lock = PTHREAD_MUTEX_INITIALIZER;
static lki_allocations guarded;

static bool set_open(lki_allocation *allocation, bool open)
{
    if (allocation->is_open != open && mprotect(allocation->span, allocation->span_bytes,
                                                open ? PROT_READ | PROT_WRITE : PROT_NONE) == 0)
        allocation->is_open = open;
    return allocation->is_open == open;
}

/* The access goes ahead. Its report waits for the next call, since the program may be inside stdio
 * or malloc. A lane comes here only through an access that the compiler did not instrument. */
static bool let_through(const void *address, const void *code)
{
    pthread_mutex_lock(&guard_lock);
    lki_allocation *allocation = lki_allocation_at(&guarded, address);
    emu_device *device = allocation ? lki_emu_device(allocation->guardian) : NULL;
    if (device && !lki_running_block() && !device->host_access.is_pending) {
        device->host_access.allocation = *allocation;
        device->host_access.offset = (const char *)address - allocation->address;
        lki_capture_frames(&device->host_access.frames, code);
        device->host_access.is_pending = true;
    }
    bool is_handled = allocation && set_open(allocation, true);
    pthread_mutex_unlock(&guard_lock);
    return is_handled;
}

bool lki_guard(lk_device *device, lki_allocation *allocation)
{
    /* The first backtrace loads the unwinder, which a signal's handler must not do. */
    host_frames unused;
    lki_capture_frames(&unused, NULL);
    pthread_mutex_lock(&guard_lock);
    bool is_added = lki_allocations_add(&guarded, allocation);
    if (is_added) {
        allocation->guardian = device;
        allocation->is_open = true;
        lki_offer_faults_to(let_through);
        set_open(allocation, false);
    }
    pthread_mutex_unlock(&guard_lock);
    return is_added;
}

void lki_unguard(lki_allocation *allocation)
{
    if (!allocation->guardian)
        return;
    pthread_mutex_lock(&guard_lock);
    set_open(allocation, true);
    allocation->guardian = NULL;
    lki_allocations_remove(&guarded, allocation);
    if (guarded.count == 0) {
        free((void *)guarded.sorted);
        guarded = (lki_allocations){0};
        lki_offer_faults_to(NULL);
    }
    pthread_mutex_unlock(&guard_lock);
}

bool lki_open_guard(lki_allocation *allocation)
{
    if (!allocation->guardian)
        return true;
    pthread_mutex_lock(&guard_lock);
    bool is_open = set_open(allocation, true);
    pthread_mutex_unlock(&guard_lock);
    return is_open;
}

void lki_close_guard(lki_allocation *allocation)
{
    if (!allocation->guardian)
        return;
    pthread_mutex_lock(&guard_lock);
    if (allocation->is_open) {
        lki_offer_faults_to(let_through); /* Test frameworks replace the handler for each test. */
        set_open(allocation, false);
    }
    pthread_mutex_unlock(&guard_lock);
}

lk_status lki_report_host_access(lk_device *device)
{
    static const char kind[] = "host access to device memory";
    emu_device *state = lki_emu_device(device);
    if (!state->host_access.is_pending)
        return LK_OK;
    char where[256], location[LOCATION_BYTES];
    pthread_mutex_lock(&guard_lock);
    host_frames frames = state->host_access.frames;
    lki_describe_allocation(&state->host_access.allocation, state->host_access.offset, where,
                            sizeof where);
    state->host_access.is_pending = false;
    pthread_mutex_unlock(&guard_lock);
    lki_locate_frames(&frames, location);
    lki_report_on_host(device, kind, lki_hash_text(location),
                       "  access at %s\n  at %s; the host must copy such memory, not touch it",
                       location, where);
    return FAIL(LK_ERROR_KERNEL, "%s at %s", kind, location);
}

/* A program may print a device's memory and end without another call. */
static __attribute__((destructor)) void report_at_exit(void)
{
    for (size_t i = 0;; i++) {
        pthread_mutex_lock(&guard_lock);
        lk_device *device = i < guarded.count ? guarded.sorted[i]->guardian : NULL;
        pthread_mutex_unlock(&guard_lock);
        if (!device)
            return;
        lki_report_host_access(device);
    }
}
