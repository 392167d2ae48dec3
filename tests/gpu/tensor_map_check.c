/* tensor_map_check DEVICE: holds the verifier against NVIDIA's driver, and the device's tile copies
 * against those of its emulator. */
#include "../device/random_boxes.h"
#include "runtime/backend.h"

#include <stdio.h>
#include <string.h>

enum { MAPS = 5000, COPIES = 1000 };

/* Moves one member to a limit or past it. Strides stay clear of the rows before them: cuda.h asks
 * for that, and so does the verifier, but drivers are not known to. */
static void push_to_a_limit(lk_tensor_map *map)
{
    int last = map->rank - 1, i = draw(0, last);
    switch (draw(0, 9)) {
    case 0: map->dims[last] = draw(0, 2) ? (UINT64_C(1) << 32) + (uint64_t)draw(0, 1) : 0; break;
    case 1: map->strides[last ? last - 1 : 0] += 4 * (uint64_t)draw(1, 4); break;
    case 2:
        map->strides[last ? last - 1 : 0] = (UINT64_C(1) << 40) - 16 * (uint64_t)draw(0, 1);
        break;
    case 3: map->box[i] = draw(0, 1) ? 257 : 0; break;
    case 4: map->box[0] += (uint32_t)draw(1, 16); break;
    case 5: map->element_strides[i] = (uint32_t)draw(0, 9); break;
    case 6: map->base = (char *)map->base + 4 * draw(1, 4); break;
    case 7: map->swizzle = 32 << draw(0, 2); break;
    case 8: map->nan_fill = true; break;
    default: break;
    }
}

static int compare_verdicts(lk_device *device)
{
    void *base;
    if (!device->backend->encode_tensor_map) {
        puts("tensor map verdicts: skipped, since only NVIDIA's driver gives any");
        return 0;
    }
    if (lk_malloc(device, 256, LK_ALIGN_DEFAULT, &base) != LK_OK)
        return 1;
    int differing = 0, refused = 0;
    for (int trial = 0; trial < MAPS; trial++) {
        lk_tensor_map map = random_map(1 + trial % 5);
        map.base = base;
        push_to_a_limit(&map);
        bool theirs = device->backend->encode_tensor_map(device, &map) == LK_OK,
             ours = lk_tensor_map_verify(&map) == LK_OK;
        char text[LK_MAX_MAP_TEXT];
        refused += !ours;
        if (ours != theirs && differing++ < 10)
            printf("only the %s refuses: %s\n", ours ? "driver" : "verifier",
                   lk_tensor_map_print(&map, text, sizeof text) == LK_OK ? text : lk_last_error());
    }
    printf("tensor map verdicts: %d of %d differ from the driver's; %d are refusals\n", differing,
           MAPS, refused);
    return differing;
}

static int compare_bytes(lk_device *device, lk_device *emulator)
{
    static uint8_t real[TENSOR_BYTES + TILE_BYTES], modelled[sizeof real];
    int differing = 0;
    for (int trial = 0; trial < COPIES; trial++) {
        box_args args = random_copy(1 + trial % 5);
        char text[LK_MAX_MAP_TEXT] = "";
        lk_tensor_map_print(&args.map, text, sizeof text);
        fill_with_numbers(real, sizeof real, args.map.type);
        memcpy(modelled, real, sizeof real);
        if (run_copy(device, args, real) != LK_OK || run_copy(emulator, args, modelled) != LK_OK) {
            printf("%s: %s\n", text, lk_last_error());
            return 1;
        }
        if (memcmp(real, modelled, sizeof real) != 0 && differing++ < 10)
            printf("other bytes for kind %d at (%d, %d, ...) of %s\n", args.how, args.corner.at[0],
                   args.corner.at[1], text);
    }
    printf("tile copies: %d of %d differ from the emulator's\n", differing, COPIES);
    return differing;
}

int main(int argc, char **argv)
{
    lk_device *device = NULL, *emulator = NULL;
    char name[80];
    if (lk_device_open(argc > 1 ? argv[1] : NULL, &device) != LK_OK ||
        snprintf(name, sizeof name, "emu:%s", lk_device_describe(device)->arch) < 0 ||
        lk_device_open(name, &emulator) != LK_OK) {
        puts(lk_last_error());
        return 2;
    }
    int differing = compare_verdicts(device) + compare_bytes(device, emulator);
    lk_device_close(emulator);
    lk_device_close(device);
    return differing != 0;
}
