#include "../device/capture.h"
#include "setting.h"

#include <lanekit/target/print_log.h>
#include <lanekit/target/variant.h>

#include <dlfcn.h>

TEST(gpus_come_first)
{
    OK(lk_device_open(NULL, &device));
    assert_string_equal(lk_device_describe(device)->name, "hip:0");
    FAILS(lk_emulator_check(device, true), LK_ERROR_UNSUPPORTED, "use emu:gfx942");
    lk_device_close(device);
    FAILS(lk_device_open("hip:1", &device), LK_ERROR_UNSUPPORTED, "is a gfx906");
    assert_contains(lk_last_error(), "Adding a target");
    FAILS(lk_device_open("hip:2", &device), LK_ERROR_NO_DEVICE, "has 2");
    setenv("LANEKIT_CHECK", "1", 1);
    FAILS(lk_device_open("hip:0", &device), LK_ERROR_UNSUPPORTED, "use emu:gfx942");
    OK(lk_device_open(NULL, &device));
    unsetenv("LANEKIT_CHECK");
    assert_string_equal(lk_device_describe(device)->name, "emu:gfx942");
    lk_device_close(device);
}

TEST(grids_and_lds_are_held_to_their_limits)
{
    open_gpu();
    hip_double.drops_kernels = true;
    test_args args = {0};
    lk_stream *stream = lk_default_stream(device);
    OK(lk_launch(stream, &mirror, lk_grid_3d(16777215, 2, 3), &args, sizeof args));
    assert_memory_equal(hip_thread.last_grid, ((unsigned[]){16777215, 2, 3}), 12);
    FAILS(try_launch(&mirror, 16777216, args), LK_ERROR_INVALID_ARGUMENT, "outside 1..16777215");
    OK(lk_launch_shared(stream, &mirror, lk_grid_1d(1), 64512, &args, sizeof args));
    FAILS(lk_launch_shared(stream, &mirror, lk_grid_1d(1), 64513, &args, sizeof args),
          LK_ERROR_INVALID_ARGUMENT, "1024 bytes of LDS arrays");
    /* Sizes past 32 bits reach the kernels whole, through more launches or a second dimension. */
    OK(lk_softmax(stream, LK_F16, (void *)(1UL << 46), (void *)(1UL << 45), 20000000, 8000));
    assert_true((uint64_t)hip_thread.last_grid[0] * hip_thread.last_grid[1] >= 20000000);
    hip_double.drops_kernels = false;
    close_cleanly();
}

TEST(a_code_object_that_is_too_new_names_both_versions)
{
    open_gpu();
    hip_double.refuses_code = true;
    lk_status status = try_launch(&mirror, 1, (test_args){0});
    hip_double.refuses_code = false;
    FAILS(status, LK_ERROR_DRIVER, "version 5 code object and the HIP runtime is 6.3");
    close_cleanly();
}

TEST(allocations_are_aligned)
{
    void *memory;
    char text[4];
    open_gpu();
    for (int bits = 0; bits <= 20; bits++) {
        OK(lk_malloc(device, 4, lk_alignment_custom(UINT64_C(1) << bits), &memory));
        assert_int_equal((uintptr_t)memory % (UINT64_C(1) << bits), 0);
        OK(lk_upload(lk_default_stream(device), memory, "abc", 4));
        fetch(text, memory, 4);
        assert_string_equal(text, "abc");
    }
    FAILS(lk_malloc(device, (size_t)1 << 40, LK_ALIGN_DEFAULT, &memory), LK_ERROR_OUT_OF_MEMORY,
          "hipErrorOutOfMemory");
    assert_int_equal(hipGetLastError(), hipSuccess);
    close_cleanly();
}

/* ROCm 6.0 to 6.2 reopen the file that an image lies in. */
TEST(code_is_loaded_from_no_file)
{
    int blocks[256];
    Dl_info file;
    open_gpu();
    run(&mirror, 3, blocks, sizeof blocks, (test_args){0});
    assert_int_equal(blocks[255], 3);
    assert_non_null(hip_thread.last_image);
    assert_false(dladdr(hip_thread.last_image, &file));
    close_cleanly();
}

static lk_status wait_capturing(char *text, size_t capacity)
{
    capture begun = begin_capturing(STDOUT_FILENO);
    lk_status status = lk_stream_synchronize(lk_default_stream(device));
    end_capturing(begun, text, capacity);
    return status;
}

TEST(a_wait_empties_the_log)
{
    static char text[2 * LKI_LOG_BYTES];
    open_gpu();
    OK(try_launch(&talk, 1, (test_args){.n = 2}));
    OK(wait_capturing(text, sizeof text));
    assert_string_equal(text, "00000\n00001\n");

    OK(try_launch(&talk, 1, (test_args){.n = 50000}));
    OK(wait_capturing(text, sizeof text));
    size_t kept = strlen(text) / 6;
    assert_true(kept > 40000 && kept < 50000);
    assert_int_equal(strtol(text + 6 * (kept - 1), NULL, 10), kept - 1);
    OK(wait_capturing(text, sizeof text));
    assert_string_equal(text, "");
    close_cleanly();
}

TEST(a_kernel_of_another_format_is_refused)
{
    open_gpu();
    lk_kernel newer = mirror;
    newer.format++;
    FAILS(try_launch(&newer, 1, (test_args){0}), LK_ERROR_UNSUPPORTED, "rebuild it");
    close_cleanly();
}

UNIT_TESTS(T(gpus_come_first), T(grids_and_lds_are_held_to_their_limits),
           T(a_code_object_that_is_too_new_names_both_versions), T(allocations_are_aligned),
           T(code_is_loaded_from_no_file), T(a_wait_empties_the_log),
           T(a_kernel_of_another_format_is_refused))
