/* A tuning file. */
#include "fuzz.h"

#include <lanekit/tuning.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static lk_device *device;
    HOLDS(device || lk_device_open("emu:gfx942", &device) == LK_OK);
    if (lk_tuning_load(device, as_file(data, size)) != LK_OK)
        HOLDS(strncmp(lk_last_error(), "tuning file ", 12) == 0);
    return 0;
}
