/* Finds the vendor's library and its calls. */
#include "gpu/gpu.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

gpu_calls driver;

static lk_status open_library(void **library)
{
    static const char *const names[] = {GPU_LIBRARIES};
    enum { NAMES = sizeof names / sizeof *names };
    /* An application's streams belong to the runtime that it has loaded already. */
    for (int i = 0; i < NAMES && !*library; i++)
        *library = dlopen(names[i], RTLD_NOW | RTLD_NOLOAD);
    char causes[LKI_MESSAGE_BYTES] = "";
    for (int i = 0; i < NAMES && !*library; i++)
        if (!(*library = dlopen(names[i], RTLD_NOW)))
            snprintf(causes + strlen(causes), sizeof causes - strlen(causes), "%s%s", i ? "; " : "",
                     dlerror());
#ifdef GPU_HOME
    const char *const homes[] = {getenv(GPU_HOME_VARIABLE), GPU_HOME};
    for (int i = 0; i < 2 * NAMES && !*library; i++) {
        const char *home = homes[i / NAMES];
        char path[PATH_MAX];
        if (home && *home &&
            snprintf(path, sizeof path, "%s/lib/%s", home, names[i % NAMES]) < PATH_MAX)
            *library = dlopen(path, RTLD_NOW);
    }
#endif
    return *library ? LK_OK : FAIL(LK_ERROR_NO_DEVICE, "cannot load " GPU_LIBRARY ": %s", causes);
}

static lk_status load_calls(void)
{
    static void *library;
    TRY(open_library(&library));
#define CALL_ROW(ours, hip, cuda) {LKI_EXPANDED_TEXT(VENDOR_NAME(hip, cuda)), (void *)&driver.ours},
    static const struct {
        const char *name;
        void *slot;
    } calls[] = {CALLS(CALL_ROW)};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        void *symbol = dlsym(library, calls[i].name);
        if (!symbol)
            return FAIL(LK_ERROR_NO_DEVICE,
                        GPU_LIBRARY
                        " lacks %s: it is older than the headers that lanekit was built with",
                        calls[i].name);
        memcpy(calls[i].slot, (void *)&symbol, sizeof symbol);
    }
    return LK_OK;
}

lk_status OWN(count_devices)(int *count)
{
    static bool loaded; /* under the runtime's lock on its listing */
    if (!loaded)
        TRY(load_calls());
    loaded = true;
    /* Without a GPU, HIP's init fails too, but only the count says why. */
    gpu_result started = driver.init(0), counted = driver.device_count(count);
    return status_of(VENDOR_NAME(counted ? counted : started, started ? started : counted),
                     GPU_LIBRARY, "looking for GPUs");
}
