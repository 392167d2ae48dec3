/* Listing, choosing and opening devices. */
#include "runtime/backend.h"
#include "runtime/environment.h"
#include "runtime/error.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_DEVICES = 64 };
LK_STATIC_ASSERT((int)LKI_ARCH_COUNT <= (int)MAX_DEVICES, "a CPU device for each target");

/* A back end is asked only when needed, since loading a GPU's driver is slow. */
typedef struct roster {
    bool listed, whole;
    _Atomic int count;
    lki_listing devices[MAX_DEVICES];
} roster;

static roster rosters[LKI_BACKEND_COUNT];
static pthread_mutex_t listing_lock = PTHREAD_MUTEX_INITIALIZER;

/* `modelled` is the architecture of a device on the CPU. */
static lk_status add_device(const lki_backend *backend, const lki_arch *modelled, roster *found)
{
    lki_listing *listing = &found->devices[found->count];
    *listing = (lki_listing){.backend = backend, .ordinal = found->count};
    TRY(backend->describe(listing));
    if (modelled) {
        snprintf(listing->arch_name, sizeof listing->arch_name, "%s", modelled->name);
        snprintf(listing->name, sizeof listing->name, "%s:%s", backend->prefix, modelled->name);
    } else {
        snprintf(listing->name, sizeof listing->name, "%s:%d", backend->prefix, listing->ordinal);
    }
    lk_device_info *info = &listing->info;
    listing->arch = lki_arch_named(listing->arch_name);
    info->name = listing->name;
    info->arch = listing->arch_name;
    info->description = listing->description;
    info->emulated |= backend->runs_on_cpu;
    info->supported = listing->arch != NULL;
    info->wave_size = listing->arch ? listing->arch->wave_size : 0;
    info->max_shared_bytes = listing->arch ? (size_t)listing->arch->shared_bytes : 0;
    found->count++;
    return LK_OK;
}

static lk_status list(const lki_backend *backend, roster *found)
{
    if (backend->runs_on_cpu) {
        for (const lki_arch *arch = lki_archs; arch < lki_archs + LKI_ARCH_COUNT; arch++)
            if (backend->models(arch))
                TRY(add_device(backend, arch, found));
        return LK_OK;
    }
    int count = 0;
    TRY(backend->count(&count));
    while (found->count < count && found->count < MAX_DEVICES)
        TRY(add_device(backend, NULL, found));
    return LK_OK;
}

/* A back end that has failed is asked again only for a device that is wanted by name. */
static lk_status list_once(int which, bool again)
{
    roster *found = &rosters[which];
    lk_status status = LK_OK;
    pthread_mutex_lock(&listing_lock);
    if (!found->listed || (again && !found->whole)) {
        status = list(lki_backends[which], found);
        found->listed = true;
        found->whole = status == LK_OK;
    }
    pthread_mutex_unlock(&listing_lock);
    return status;
}

static const roster *listed(int which)
{
    list_once(which, false);
    return &rosters[which];
}

int lk_device_count(void)
{
    int count = 0;
    for (int which = 0; which < LKI_BACKEND_COUNT; which++)
        count += listed(which)->count;
    return count;
}

const lk_device_info *lk_device_at(int index)
{
    for (int which = 0; which < LKI_BACKEND_COUNT && index >= 0; index -= listed(which++)->count)
        if (index < listed(which)->count)
            return &listed(which)->devices[index].info;
    return NULL;
}

static lk_status find_in(int which, const char *name, const lki_listing **listing)
{
    const lki_backend *backend = lki_backends[which];
    const lki_arch *arch = backend->runs_on_cpu ? lki_arch_named(strchr(name, ':') + 1) : NULL;
    lk_status listing_status = list_once(which, true);
    const roster *found = &rosters[which];
    for (int i = 0; i < found->count; i++)
        if (arch ? found->devices[i].arch == arch : strcasecmp(name, found->devices[i].name) == 0) {
            *listing = &found->devices[i];
            return LK_OK;
        }
    if (arch)
        return FAIL(LK_ERROR_NO_DEVICE, "no device '%.64s': %s: does not model that architecture",
                    name, backend->prefix);
    if (backend->runs_on_cpu)
        return FAIL(LK_ERROR_NO_DEVICE,
                    "no device '%.64s': lanekit has" LKI_ARCH_LIST "; " LKI_HOW_TO_ADD_AN_ARCH,
                    name);
    if (listing_status != LK_OK)
        return FAIL(LK_ERROR_NO_DEVICE, "no device '%.64s': %s", name, lk_last_error());
    return FAIL(LK_ERROR_NO_DEVICE, "no device '%.64s': this machine has %d, counted from %s:0",
                name, found->count, backend->prefix);
}

static lk_status find(const char *name, const lki_listing **listing)
{
    char forms[128] = "";
    for (int which = 0, used = 0; which < LKI_BACKEND_COUNT; which++) {
        const lki_backend *backend = lki_backends[which];
        size_t length = strlen(backend->prefix);
        if (strncasecmp(name, backend->prefix, length) == 0 && name[length] == ':')
            return find_in(which, name, listing);
        used += snprintf(forms + used, sizeof forms - (size_t)used, "%s%s:%s",
                         which == 0                      ? ""
                         : which + 1 < LKI_BACKEND_COUNT ? ", "
                                                         : " or ",
                         backend->prefix, backend->runs_on_cpu ? "ARCH" : "N");
    }
    return FAIL(LK_ERROR_NO_DEVICE, "no device '%.64s': a name is %s", name, forms);
}

/* The first GPU or, for checking, the first model of it. Without a GPU, the first model of gfx942.
 */
static const lki_listing *default_device(bool checking)
{
    const lki_arch *wanted = NULL;
    for (int which = 0; which < LKI_BACKEND_COUNT; which++)
        for (int i = 0; i < listed(which)->count; i++) {
            const lki_listing *each = &listed(which)->devices[i];
            const lki_backend *backend = each->backend;
            if (!wanted)
                wanted = backend->runs_on_cpu ? lki_arch_named("gfx942") : each->arch;
            if (wanted && each->arch == wanted && (backend->can_check || !checking))
                return each;
        }
    return NULL;
}

/* Falling back on the emulator must not pass for running on the machine's AMD GPU. */
static void warn_of_unreached_gpu(const lki_listing *chosen)
{
    enum { HIP = 0 };
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (!chosen->backend->runs_on_cpu || listed(HIP)->count || access("/dev/kfd", F_OK) != 0 ||
        atomic_flag_test_and_set(&warned))
        return;
    fprintf(stderr, "==lanekit== using %s: this machine has /dev/kfd, but HIP lists no GPU: %s\n",
            chosen->name, list_once(HIP, true) != LK_OK ? lk_last_error() : "it counts none");
}

/* Nor must a run under `lanekit exec`, whatever the program prints of it. */
static void tell_of_simulated_gpu(const lki_listing *chosen)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (chosen->info.emulated && !chosen->backend->runs_on_cpu && !atomic_flag_test_and_set(&told))
        fprintf(stderr, "==lanekit== %s is simulated: %s\n", chosen->name, chosen->description);
}

static lk_status choose(const char *name, const lki_listing **listing)
{
    uint64_t checking, modelling;
    TRY(lki_environment_number("LANEKIT_CHECK", 1, &checking));
    TRY(lki_environment_number("LANEKIT_MODEL", 1, &modelling));
    const char *preset = getenv("LANEKIT_DEVICE");
    if (name) {
        TRY(find(name, listing));
    } else if (preset && *preset) {
        if (find(preset, listing) != LK_OK)
            return FAIL(LK_ERROR_NO_DEVICE, "LANEKIT_DEVICE: %s", lk_last_error());
    } else if (modelling) {
        TRY(find("sim:gfx942", listing));
    } else if (!(*listing = default_device(checking))) {
        return FAIL(LK_ERROR_NO_DEVICE, "there is no default device");
    } else {
        warn_of_unreached_gpu(*listing);
    }
    const lk_device_info *info = &(*listing)->info;
    if (!info->supported)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "%s is a %s, and lanekit has" LKI_ARCH_LIST "; " LKI_HOW_TO_ADD_AN_ARCH,
                    info->name, info->arch);
    if (checking && !(*listing)->backend->can_check)
        return FAIL(LK_ERROR_UNSUPPORTED, "LANEKIT_CHECK is set, but %s is a GPU: use emu:%s",
                    info->name, info->arch);
    if (modelling && !(*listing)->backend->can_model)
        return FAIL(LK_ERROR_UNSUPPORTED, "LANEKIT_MODEL is set, but %s is no sim: device",
                    info->name);
    if (modelling && checking)
        return INVALID("LANEKIT_MODEL and LANEKIT_CHECK are both set: take one at a time");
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
    tell_of_simulated_gpu(listing);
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
