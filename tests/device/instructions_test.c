/* Quirks of single instructions, which the library must keep from its users. */
#include "boxes.h"
#include "harness.h"

#include "runtime/backend.h"

LK_DECLARE_KERNEL(scalar_offset);
LK_DECLARE_KERNEL(store_ones);

static void launch(const lk_kernel *kernel, box_args args)
{
    OK(lk_launch(lk_default_stream(device), kernel, lk_grid_1d(1), &args, sizeof args));
}

/* By "Range Checking" in the ISA manuals, RDNA's size is reduced by the scalar offset and CDNA's
 * not. A test on hardware, in ROCm's rocm-systems, found that gfx950's is. */
TEST(the_scalar_offset_counts_in_newer_range_checks)
{
    if (arch_is_like("sm_90") || !lk_device_describe(device)->emulated)
        skip();
    uint32_t words[12] = {1, 2, 3, 4, 5, 6};
    const uint32_t older[4] = {3, 4, 5, 6}, newer[4] = {3, 4, 0, 0};
    box_args args = {.bytes = on_device(words, sizeof words)};
    launch(&scalar_offset, args);
    fetch(words, args.bytes, sizeof words);
    assert_memory_equal(
        words + 8,
        arch_is_like("gfx908") || arch_is_like("gfx90a") || arch_is_like("gfx942") ? older : newer,
        sizeof older);
}

static int bytes_stored(bool bare)
{
    uint8_t row[48];
    box_args args = {.corner = {{448}}, .how = bare};
    OK(lk_tensor_map_parse("u8 dims=466 box=32", &args.map));
    args.map.base = on_device(NULL, 512);
    OK(lk_tensor_map_encode(device, &args.map));
    launch(&store_ones, args);
    fetch(row, (char *)args.map.base + 448, sizeof row);
    int count = 0;
    for (int i = 0; i < COUNT(row); i++)
        count += row[i];
    return count;
}

/* Triton's users saw an H100 write bytes 466 to 479 after a row of 466. */
TEST(a_store_ends_with_its_row_though_tmas_does_not)
{
    assert_int_equal(bytes_stored(false), 466 - 448);
    if (arch_is_like("sm_90"))
        assert_int_equal(bytes_stored(true), 480 - 448);
}

static lk_tensor_map given_to_driver;

static lk_status record_map(__attribute__((unused)) lk_device *on, lk_tensor_map *map)
{
    given_to_driver = *map;
    return LK_OK;
}

/* "Traversal-Stride" in the PTX manual. */
TEST(the_driver_gets_a_first_element_stride_of_one)
{
    lk_tensor_map map;
    OK(lk_tensor_map_parse("u8 dims=32,8 box=32,4 element_strides=2,2", &map));
    map.base = on_device(NULL, 256);
    const lki_backend *own = device->backend;
    lki_backend recording = *own;
    recording.encode_tensor_map = record_map;
    device->backend = &recording;
    lk_status status = lk_tensor_map_encode(device, &map);
    device->backend = own;
    OK(status);
    assert_int_equal(given_to_driver.element_strides[0], 1);
    assert_int_equal(given_to_driver.element_strides[1], 2);
    assert_int_equal(map.element_strides[0], 2);
}

DEVICE_TESTS(T(the_scalar_offset_counts_in_newer_range_checks),
             T(a_store_ends_with_its_row_though_tmas_does_not),
             T(the_driver_gets_a_first_element_stride_of_one))
