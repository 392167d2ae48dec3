#include "harness.h"
#include "random_boxes.h"

LK_DECLARE_KERNEL(rank_by_address);

static void naive_element(box_args args, uint8_t *inside, uint8_t *tile)
{
    size_t element = lk_type_bytes(args.map.type);
    if (args.how == LOAD)
        memcpy(tile,
               inside              ? inside
               : args.map.nan_fill ? (const uint8_t *)"\xF7\x7F\xF7\x7F"
                                   : (const uint8_t[8]){0},
               element);
    else if (inside && args.how == STORE)
        memcpy(inside, tile, element);
    else if (inside && args.map.type == LK_F32)
        *(float *)inside += *(float *)tile;
    else if (inside)
        *(uint64_t *)inside += *(uint64_t *)tile;
}

static void naive_copy(box_args args, uint8_t *memory)
{
    const lk_tensor_map *map = &args.map;
    int element = (int)lk_type_bytes(map->type), taken[5], count = 1;
    for (int i = 0; i < map->rank; i++)
        count *= taken[i] = (int)lk_ceil_div(map->box[i], map->element_strides[i]);
    for (int flat = 0; flat < count; flat++) {
        int64_t offset = 0;
        bool inside = true;
        for (int i = 0, rest = flat; i < map->rank; rest /= taken[i++]) {
            int64_t index = args.corner.at[i] + rest % taken[i] * (int)map->element_strides[i];
            inside &= index >= 0 && index < (int64_t)map->dims[i];
            offset += index * (i == 0 ? element : (int64_t)map->strides[i - 1]);
        }
        int byte = flat * element, bits = map->swizzle == 128 ? 3 : map->swizzle / 32;
        byte ^= (byte >> 7 & ((1 << bits) - 1)) << 4;
        naive_element(args, inside ? memory + offset : NULL, memory + TENSOR_BYTES + byte);
    }
}

TEST(copies_equal_a_naive_loop_at_every_rank)
{
    static _Alignas(8) uint8_t got[TENSOR_BYTES + TILE_BYTES], expected[sizeof got];
    for (int trial = 0; trial < 300; trial++) {
        box_args args = random_copy(1 + trial % 5);
        fill_with_numbers(got, sizeof got, args.map.type);
        memcpy(expected, got, sizeof got);
        naive_copy(args, expected);
        OK(run_copy(device, args, got));
        char text[LK_MAX_MAP_TEXT];
        OK(lk_tensor_map_print(&args.map, text, sizeof text));
        if (memcmp(got, expected, sizeof got) != 0)
            fail_msg("%s: kind %d at (%d, %d, ...)", text, args.how, args.corner.at[0],
                     args.corner.at[1]);
    }
}

TEST(text_parses_back_to_the_same_value)
{
    lk_tensor_map previous = {0}, parsed;
    for (int trial = 0; trial < 3000; trial++) {
        lk_tensor_map map = random_map(1 + trial % 5);
        map.base = (void *)(uintptr_t)(16 * draw(0, 1) * draw(0, 1 << 26));
        char text[LK_MAX_MAP_TEXT];
        OK(lk_tensor_map_print(&map, text, sizeof text));
        OK(lk_tensor_map_parse(text, &parsed));
        assert_memory_equal(&parsed.type, &map.type,
                            offsetof(lk_tensor_map, nan_fill) + 1 - offsetof(lk_tensor_map, type));
        assert_true(lk_tensor_map_compare(&map, &parsed) == 0 &&
                    lk_tensor_map_hash(&map) == lk_tensor_map_hash(&parsed));
        assert_true(
            lk_tensor_map_compare(&map, &previous) * lk_tensor_map_compare(&previous, &map) == -1);
        assert_int_not_equal(lk_tensor_map_hash(&map), lk_tensor_map_hash(&previous));
        FAILS(lk_tensor_map_print(&map, text, strlen(text)), LK_ERROR_INVALID_ARGUMENT, "room");
        previous = map;
    }
}

TEST(a_map_is_used_by_address_once_encoded)
{
    box_args args = {.bytes = on_device(NULL, TILE_BYTES)};
    lk_stream *stream = lk_default_stream(device);
    uint8_t rank;
    OK(lk_tensor_map_parse("u8 dims=16,2,2 box=16,2,2", &args.map));
    FAILS(lk_tensor_map_encode(device, &args.map), LK_ERROR_INVALID_ARGUMENT, "base is NULL");
    args.map.base = on_device(NULL, 64);
    OK(lk_tensor_map_encode(device, &args.map));
    OK(lk_launch(stream, &rank_by_address, lk_grid_1d(1), &args, sizeof args));
    fetch(&rank, args.bytes, 1);
    assert_int_equal(rank, 3);
    if (!emulating)
        return;
    FAILS(lk_launch(stream, &box_f32, lk_grid_1d(1), &args, sizeof args), LK_ERROR_KERNEL,
          "bad tensor copy");
    args.map.dims[1] = 1;
    FAILS(lk_launch(stream, &box_u8, lk_grid_1d(1), &args, sizeof args), LK_ERROR_KERNEL,
          "bad tensor copy");
}

DEVICE_TESTS(T(copies_equal_a_naive_loop_at_every_rank), T(text_parses_back_to_the_same_value),
             T(a_map_is_used_by_address_once_encoded))
