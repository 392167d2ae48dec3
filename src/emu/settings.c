/* The calls of lanekit/emulator.h. */
#include "emu/backend.h"
#include "emu/check/check.h"

static lk_status lock_emulator(lk_device *device, emu_device **state)
{
    REQUIRE(device);
    const lk_device_info *info = lk_device_describe(device);
    if (!device->backend->can_check)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "%s is a GPU, and only the emulator does this: use emu:%s", info->name,
                    info->arch);
    *state = lki_emu_device(device);
    pthread_mutex_lock(&(*state)->lock);
    return LK_OK;
}

static lk_status switch_checker(lk_device *device, bool profile, bool on)
{
    emu_device *state;
    TRY(lock_emulator(device, &state));
    *(profile ? &state->settings.profile : &state->settings.check) = on;
    bool checking = state->settings.check || state->settings.profile;
    pthread_mutex_unlock(&state->lock);
    if (!checking)
        lki_stop_checking_memory(device);
    if (profile && on)
        lki_clear_profile(state);
    return LK_OK;
}

lk_status lk_emulator_check(lk_device *device, bool on)
{
    return switch_checker(device, false, on);
}

lk_status lk_emulator_profile(lk_device *device, bool on)
{
    REQUIRE(device);
    const lk_device_info *info = lk_device_describe(device);
    if (on && device->backend->can_check && !device->backend->can_profile)
        return FAIL(LK_ERROR_UNSUPPORTED, "%s has no profiler: use emu:%s", info->name, info->arch);
    return switch_checker(device, true, on);
}

lk_status lk_emulator_seed(lk_device *device, uint64_t seed)
{
    emu_device *state;
    TRY(lock_emulator(device, &state));
    state->settings.seed = seed;
    pthread_mutex_unlock(&state->lock);
    return LK_OK;
}

lk_status lk_emulator_threads(lk_device *device, int threads)
{
    if (threads < 0)
        return INVALID("the emulator cannot run on %d threads", threads);
    emu_device *state;
    TRY(lock_emulator(device, &state));
    state->settings.threads = threads;
    pthread_mutex_unlock(&state->lock);
    return LK_OK;
}

lk_status lk_emulator_shadow_bytes(lk_device *device, size_t *bytes)
{
    REQUIRE(bytes);
    emu_device *state;
    TRY(lock_emulator(device, &state));
    *bytes = state->shadow_bytes;
    pthread_mutex_unlock(&state->lock);
    return LK_OK;
}

const lk_profile_line *lk_profile_at(lk_device *device, int index)
{
    if (!device || !device->backend->can_check)
        return NULL;
    emu_device *state = lki_emu_device(device);
    pthread_mutex_lock(&state->report_lock);
    const lk_profile_line *line =
        (size_t)index < state->profile_count ? state->profile[index] : NULL;
    pthread_mutex_unlock(&state->report_lock);
    return line;
}
