/* The emulator as a back end. */
#include "emu/backend.h"

#include "emu/block.h"
#include "emu/check/check.h"
#include "emu/host/guard.h"
#include "emu/launch.h"
#include "emu/scheduler.h"
#include "runtime/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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
    lki_report_host_access(device);
    lki_free_idle_blocks();
    lki_free_timelines(&state->order);
    lki_map_clear(&state->call_sites, true);
    lki_clear_profile(state);
    lki_map_clear(&state->locations, true);
    lki_map_clear(&state->reported, false);
    pthread_mutex_destroy(&state->lock);
    pthread_mutex_destroy(&state->report_lock);
    free(state);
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
    lki_run_grid(&state, stream);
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
