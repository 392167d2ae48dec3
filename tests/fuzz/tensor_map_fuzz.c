/* A map's text. What parses must print, parse again as the same map, and survive encoding. */
#include "fuzz.h"

#include <lanekit/lanekit.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static lk_device *device;
    HOLDS(device || lk_device_open("emu:sm_90", &device) == LK_OK);
    char *text = as_text(data, size), printed[LK_MAX_MAP_TEXT + 1];
    lk_tensor_map map, again;
    if (lk_tensor_map_parse(text, &map) == LK_OK) {
        HOLDS(lk_tensor_map_print(&map, printed, sizeof printed) == LK_OK);
        HOLDS(lk_tensor_map_parse(printed, &again) == LK_OK);
        HOLDS(lk_tensor_map_compare(&map, &again) == 0);
        HOLDS(lk_tensor_map_hash(&map) == lk_tensor_map_hash(&again));
        lk_tensor_map_encode(device, &map);
    } else {
        HOLDS(strncmp(lk_last_error(), "tensor map: ", 12) == 0);
    }
    free(text);
    return 0;
}
