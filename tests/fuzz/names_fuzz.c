/* Names of devices, types, spaces and architectures, and the numbers in the environment. */
#include "fuzz.h"

#include <lanekit/lanekit.h>

#include <strings.h>

static void open_and_close(const char *name)
{
    lk_device *device;
    lk_status status = lk_device_open(name, &device);
    HOLDS((status == LK_OK) == (device != NULL));
    const char *opened = device && name ? lk_device_describe(device)->name : NULL;
    /* Only features may follow the device's own name. */
    HOLDS(!opened ||
          (strncasecmp(opened, name, strlen(opened)) == 0 && strchr(":", name[strlen(opened)])));
    lk_device_close(device);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = as_text(data, size);
    lk_type type;
    lk_space space;
    int number;
    HOLDS(lk_type_parse(text, &type) != LK_OK || lk_type_bytes(type) > 0);
    HOLDS(lk_space_parse(text, &space) != LK_OK || strcmp(lk_space_name(space), "unknown") != 0);
    lk_space_target_number(LK_SPACE_SHARED, text, &number);
    open_and_close(text);

    static const char *const variables[] = {"LANEKIT_DEVICE", "LANEKIT_CHECK", "LANEKIT_SEED",
                                            "LANEKIT_THREADS"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        char *setting; /* not by setenv, which keeps every value that it has had */
        HOLDS(asprintf(&setting, "%s=%s", variables[i], text) > 0 && putenv(setting) == 0);
        open_and_close(i == 0 ? NULL : "emu:gfx942");
        unsetenv(variables[i]);
        free(setting);
    }
    free(text);
    return 0;
}
