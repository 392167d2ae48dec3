#include "../device/capture.h"
#include "setting.h"

TEST(gpus_come_first)
{
    OK(lk_device_open(NULL, &device));
    assert_string_equal(lk_device_describe(device)->name, "hip:0");
    FAILS(lk_emulator_check(device, true), LK_ERROR_UNSUPPORTED, "use emu:gfx90a");
    lk_device_close(device);
    assert_string_equal(lk_device_at(3)->arch, "gfx1100");
    FAILS(lk_device_open("hip:5", &device), LK_ERROR_UNSUPPORTED, "is a gfx906");
    assert_contains(lk_last_error(), "Adding a target");
    FAILS(lk_device_open("hip:6", &device), LK_ERROR_NO_DEVICE, "has 6");
    setenv("LANEKIT_CHECK", "1", 1);
    FAILS(lk_device_open("hip:1", &device), LK_ERROR_UNSUPPORTED, "use emu:gfx942");
    OK(lk_device_open(NULL, &device));
    unsetenv("LANEKIT_CHECK");
    assert_string_equal(lk_device_describe(device)->name, "emu:gfx90a");
    lk_device_close(device);
}

TEST(grids_and_lds_are_held_to_their_limits)
{
    open_gfx942();
    test_args args = {.n = 42};
    lk_stream *stream = lk_default_stream(device);
    OK(lk_launch(stream, &mirror, lk_grid_3d(16777215, 2, 3), &args, sizeof args));
    assert_memory_equal(hip_thread.last_grid, ((unsigned[]){16777215, 2, 3}), 12);
    assert_memory_equal(hip_thread.last_arguments, &args, offsetof(test_args, mode));
    FAILS(try_launch(&mirror, 16777216, args), LK_ERROR_INVALID_ARGUMENT, "outside 1..16777215");
    OK(lk_launch_shared(stream, &mirror, lk_grid_1d(1), 64512, &args, sizeof args));
    FAILS(lk_launch_shared(stream, &mirror, lk_grid_1d(1), 64513, &args, sizeof args),
          LK_ERROR_INVALID_ARGUMENT, "1024 bytes of LDS arrays");
    /* Sizes past 32 bits reach the kernels whole, through more launches or a second dimension. */
    OK(lk_softmax(stream, LK_F16, (void *)(1UL << 46), (void *)(1UL << 45), 20000000, 2000));
    assert_true((uint64_t)hip_thread.last_grid[0] * hip_thread.last_grid[1] >= 20000000);
    close_cleanly();
}

TEST(a_code_object_that_is_too_new_names_both_versions)
{
    open_gfx942();
    hip_double.newest_code_object = 3;
    lk_status status = try_launch(&mirror, 1, (test_args){0});
    hip_double.newest_code_object = 6;
    FAILS(status, LK_ERROR_DRIVER, "version 5 code object and the HIP runtime is 6.3");
    close_cleanly();
}

TEST(allocations_are_aligned)
{
    void *memory;
    char text[4];
    open_gfx942();
    for (int bits = 0; bits <= 20; bits++) {
        OK(lk_malloc(device, 4, lk_alignment_custom(UINT64_C(1) << bits), &memory));
        assert_int_equal((uintptr_t)memory % (UINT64_C(1) << bits), 0);
        OK(lk_upload(lk_default_stream(device), memory, "abc", 4));
        fetch(text, memory, 4);
        assert_string_equal(text, "abc");
    }
    FAILS(lk_malloc(device, (size_t)1 << 40, LK_ALIGN_DEFAULT, &memory), LK_ERROR_OUT_OF_MEMORY,
          "hipErrorOutOfMemory");
    close_cleanly();
}

static lk_status wait_capturing(char *text, size_t capacity)
{
    capture begun = begin_capturing(STDOUT_FILENO);
    lk_status status = lk_stream_synchronize(lk_default_stream(device));
    end_capturing(begun, text, capacity);
    return status;
}

/* The host plays the lanes, through the same functions. */
TEST(a_wait_empties_the_log)
{
    static char text[2 * LKI_LOG_BYTES];
    open_gfx942();
    OK(try_launch(&mirror, 1, (test_args){0}));
    bool has_log = (uintptr_t)hip_thread.last_variable;
    assert_false(has_log);
    OK(try_launch(&talk, 1, (test_args){0}));
    lki_log *log = hip_thread.last_variable;
    if (!log)
        abort();
    lki_log_print(log, "%s %d\n", (uint64_t[]){(uintptr_t)"lane", 3});
    lki_log_failure(log, "talk.c:9: n > 0", 1, 2, 3, 70);
    lki_log_failure(log, "a later one", 0, 0, 0, 0);
    FAILS(wait_capturing(text, sizeof text), LK_ERROR_KERNEL,
          "kernel talk on hip:1 at talk.c:9: n > 0, by block (1, 2, 3), thread 70");
    assert_string_equal(text, "lane 3\n");

    for (uint64_t line = 0; line < 50000; line++)
        lki_log_print(log, "%05d\n", &line);
    uint64_t kept = 50000 - log->head.lost;
    OK(wait_capturing(text, sizeof text));
    assert_true(kept > 40000 && kept < 50000 && strlen(text) == 6 * kept);
    assert_int_equal(strtol(text + 6 * (kept - 1), NULL, 10), kept - 1);
    OK(wait_capturing(text, sizeof text));
    assert_string_equal(text, "");
    close_cleanly();
}

TEST(a_kernel_of_another_format_is_refused)
{
    open_gfx942();
    lk_kernel newer = mirror;
    newer.format++;
    FAILS(try_launch(&newer, 1, (test_args){0}), LK_ERROR_UNSUPPORTED, "rebuild it");
    close_cleanly();
}

UNIT_TESTS(T(gpus_come_first), T(grids_and_lds_are_held_to_their_limits),
           T(a_code_object_that_is_too_new_names_both_versions), T(allocations_are_aligned),
           T(a_wait_empties_the_log), T(a_kernel_of_another_format_is_refused))
