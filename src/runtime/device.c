/* Listing, choosing and opening devices. */
#include "runtime/backend.h"
#include "runtime/environment.h"
#include "runtime/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_DEVICES = 64 };

/* A back end is asked only when needed, since loading a GPU's driver is slow. */
typedef struct family {
    bool listed, whole;
    _Atomic int count;
    lki_listing devices[MAX_DEVICES];
} family;

enum { HIP, CUDA, EMU, SIM, FAMILIES };
static family families[FAMILIES];
static pthread_mutex_t listing_lock = PTHREAD_MUTEX_INITIALIZER;

static const char *const prefixes[FAMILIES] = {"hip", "cuda", "emu", "sim"};
static const lki_backend *const backends[FAMILIES] = {
#ifdef LKI_WITH_HIP
    [HIP] = &lki_hip_backend,
#endif
#ifdef LKI_WITH_CUDA
    [CUDA] = &lki_cuda_backend,
#endif
    [EMU] = &lki_emu_backend,
    [SIM] = &lki_sim_backend,
};

static lk_status describe(int which, int ordinal, lki_listing *listing)
{
    *listing = (lki_listing){.backend = backends[which], .ordinal = ordinal};
    TRY(listing->backend->describe(listing));
    if (which >= EMU)
        snprintf(listing->name, sizeof listing->name, "%s:%s", prefixes[which],
                 lki_archs[ordinal].name);
    else
        snprintf(listing->name, sizeof listing->name, "%s:%d", prefixes[which], ordinal);
    lk_device_info *info = &listing->info;
    listing->arch = lki_arch_named(listing->arch_name);
    info->name = listing->name;
    info->arch = listing->arch_name;
    info->description = listing->description;
    info->emulated = which >= EMU;
    info->supported = listing->arch != NULL;
    info->wave_size = listing->arch ? listing->arch->wave_size : 0;
    info->max_shared_bytes = listing->arch ? (size_t)listing->arch->shared_bytes : 0;
    return LK_OK;
}

static lk_status list(int which, family *found)
{
    if (!backends[which])
        return FAIL(LK_ERROR_NO_DEVICE, "this lanekit was built without the %s headers",
                    which == HIP ? "HIP" : "CUDA");
    int count = 0;
    TRY(backends[which]->count(&count));
    for (; found->count < count && found->count < MAX_DEVICES; found->count++)
        TRY(describe(which, found->count, &found->devices[found->count]));
    return LK_OK;
}

/* A back end that has failed is asked again only for a device that is wanted by name. */
static lk_status list_once(int which, bool again)
{
    family *found = &families[which];
    lk_status status = LK_OK;
    pthread_mutex_lock(&listing_lock);
    if (!found->listed || (again && !found->whole)) {
        status = list(which, found);
        found->listed = true;
        found->whole = status == LK_OK;
    }
    pthread_mutex_unlock(&listing_lock);
    return status;
}

static const family *listed(int which)
{
    list_once(which, false);
    return &families[which];
}

int lk_device_count(void)
{
    return listed(HIP)->count + listed(CUDA)->count + listed(EMU)->count + listed(SIM)->count;
}

const lk_device_info *lk_device_at(int index)
{
    for (int which = 0; which < FAMILIES && index >= 0; index -= listed(which++)->count)
        if (index < listed(which)->count)
            return &listed(which)->devices[index].info;
    return NULL;
}

static lk_status find(const char *name, const lki_listing **listing)
{
    for (int which = 0; which < FAMILIES; which++) {
        size_t length = strlen(prefixes[which]);
        if (strncasecmp(name, prefixes[which], length) != 0 || name[length] != ':')
            continue;
        lk_status listing_status = list_once(which, true);
        const family *found = &families[which];
        for (int i = 0; i < found->count; i++)
            if (strcasecmp(name, found->devices[i].name) == 0) {
                *listing = &found->devices[i];
                return LK_OK;
            }
        if (which == EMU)
            return FAIL(LK_ERROR_NO_DEVICE, "no device '%.64s': the emulator has" LKI_ARCH_LIST,
                        name);
        if (which == SIM)
            return FAIL(LK_ERROR_NO_DEVICE,
                        "no device '%.64s': the simulator has the AMD targets of" LKI_ARCH_LIST,
                        name);
        if (listing_status != LK_OK)
            return FAIL(LK_ERROR_NO_DEVICE, "no device '%.64s': %s", name, lk_last_error());
        return FAIL(LK_ERROR_NO_DEVICE, "no device '%.64s': this machine has %d, counted from %s:0",
                    name, found->count, prefixes[which]);
    }
    return FAIL(LK_ERROR_NO_DEVICE,
                "no device '%.64s': a name is hip:N, cuda:N, emu:ARCH or sim:ARCH", name);
}

/* Only the emulator can check, so with LANEKIT_CHECK the default is the first GPU's model. */
static const lki_listing *default_device(bool checking)
{
    for (int which = 0; which < EMU; which++)
        for (int i = 0; i < listed(which)->count; i++) {
            const lki_listing *gpu = &listed(which)->devices[i];
            if (gpu->arch)
                return checking ? &listed(EMU)->devices[gpu->arch->id] : gpu;
        }
    return &listed(EMU)->devices[lki_arch_named("gfx942")->id];
}

static lk_status choose(const char *name, const lki_listing **listing)
{
    uint64_t checking;
    TRY(lki_environment_number("LANEKIT_CHECK", 1, &checking));
    const char *preset = getenv("LANEKIT_DEVICE");
    if (name) {
        TRY(find(name, listing));
    } else if (preset && *preset) {
        if (find(preset, listing) != LK_OK)
            return FAIL(LK_ERROR_NO_DEVICE, "LANEKIT_DEVICE: %s", lk_last_error());
    } else {
        *listing = default_device(checking);
    }
    const lk_device_info *info = &(*listing)->info;
    if (!info->supported)
        return FAIL(LK_ERROR_UNSUPPORTED, "%s is a %s, and lanekit has" LKI_ARCH_LIST, info->name,
                    info->arch);
    if (checking && !info->emulated)
        return FAIL(LK_ERROR_UNSUPPORTED, "LANEKIT_CHECK is set, but %s is a GPU: use emu:%s",
                    info->name, info->arch);
    return LK_OK;
}

lk_status lk_device_open(const char *name, lk_device **device)
{
    REQUIRE(device);
    *device = NULL;
    const lki_listing *listing;
    TRY(choose(name, &listing));
    lk_device *opened = calloc(1, sizeof *opened);
    if (!opened)
        return NO_HOST_MEMORY("a device");
    opened->listing = listing;
    opened->backend = listing->backend;
    opened->default_stream.device = opened;
    lk_status status = opened->backend->open(opened);
    if (status != LK_OK) {
        free(opened);
        return status;
    }
    pthread_mutex_init(&opened->memory_lock, NULL);
    *device = opened;
    return LK_OK;
}

void lk_device_close(lk_device *device)
{
    if (!device)
        return;
    lki_release_all_memory(device);
    device->backend->close(device);
    pthread_mutex_destroy(&device->memory_lock);
    free(device->tuning);
    free(device);
}

const lk_device_info *lk_device_describe(const lk_device *device)
{
    return device ? &device->listing->info : NULL;
}
