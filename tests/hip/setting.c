#include "setting.h"

#include <stdio.h>

bool open_if_built(int ordinal)
{
    char name[16];
    snprintf(name, sizeof name, "hip:%d", ordinal);
    hip_thread.current_device = APPLICATIONS_DEVICE;
    for (const lki_build *build = mirror.builds; build->target; build++)
        if (build->code && strcmp(build->target, lk_device_at(ordinal)->arch) == 0) {
            OK(lk_device_open(name, &device));
            return true;
        }
    return false;
}

void open_gfx942(void)
{
    if (!open_if_built(1))
        skip();
}

void close_cleanly(void)
{
    lk_device_close(device);
    assert_int_equal(hip_double.live_objects, 0);
    assert_int_equal(hip_thread.current_device, APPLICATIONS_DEVICE);
}
