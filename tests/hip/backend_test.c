#include "../device/harness.h"
#include "double.h"

#include <lanekit/target/variant.h>

#include <stdio.h>
#include <stdlib.h>

LK_DECLARE_KERNEL(mirror);

enum { AMD_TARGETS = 5, APPLICATIONS_DEVICE = 5 };

static bool open_if_built(int ordinal)
{
    char name[16];
    snprintf(name, sizeof name, "hip:%d", ordinal);
    hip_double.current_device = APPLICATIONS_DEVICE;
    if (!mirror.builds[ordinal].code)
        return false;
    OK(lk_device_open(name, &device));
    return true;
}

static void open_gfx942(void)
{
    if (!open_if_built(1))
        skip();
}

static void close_cleanly(void)
{
    lk_device_close(device);
    assert_int_equal(hip_double.live_objects, 0);
    assert_int_equal(hip_double.current_device, APPLICATIONS_DEVICE);
}

TEST(gpus_come_first)
{
    OK(lk_device_open(NULL, &device));
    assert_string_equal(lk_device_describe(device)->name, "hip:0");
    FAILS(lk_emulator_check(device, true), LK_ERROR_UNSUPPORTED, "use emu:gfx90a");
    lk_device_close(device);
    assert_string_equal(lk_device_at(3)->arch, "gfx1100");
    FAILS(lk_device_open("hip:5", &device), LK_ERROR_UNSUPPORTED, "is a gfx906");
    FAILS(lk_device_open("hip:6", &device), LK_ERROR_NO_DEVICE, "has 6");
    setenv("LANEKIT_CHECK", "1", 1);
    FAILS(lk_device_open("hip:1", &device), LK_ERROR_UNSUPPORTED, "use emu:gfx942");
    OK(lk_device_open(NULL, &device));
    unsetenv("LANEKIT_CHECK");
    assert_string_equal(lk_device_describe(device)->name, "emu:gfx90a");
    lk_device_close(device);
}

static void launch_every_shipped_kernel(lk_stream *stream, void *a, void *b)
{
    for (lk_type type = LK_F32; type <= LK_BF16; type++) {
        OK(lk_copy(stream, type, a, b, 100));
        OK(lk_transpose(stream, type, a, b, 2, 20, 30));
        OK(lk_softmax(stream, type, a, b, 3, 5));
        OK(lk_scan_rows(stream, type, a, b, 3, 5));
        OK(lk_reduce_rows(stream, LK_REDUCE_SUM, type, a, b, 3, 5));
    }
    OK(lk_convert(stream, LK_E4M3, a, LK_F32, b, 9));
    OK(lk_transpose(stream, LK_F64, a, b, 1, 2, 3));
    for (int transposed = 0; transposed < 2; transposed++) {
        lk_gemm_problem problem = {sizeof problem, .type = LK_F16, .m = 4,
                                   .n = 4,         .k = 4,         .a = b,
                                   .b = b,         .c = a,         .transpose_b = transposed};
        OK(lk_gemm(stream, &problem));
    }
}

TEST(launches_match_each_code_objects_metadata)
{
    int opened = 0;
    for (int ordinal = 0; ordinal < AMD_TARGETS; ordinal++) {
        if (!open_if_built(ordinal))
            continue;
        lk_stream *stream;
        hip_double.launches = 0;
        OK(lk_stream_create(device, &stream));
        launch_every_shipped_kernel(stream, on_device(NULL, 8192), on_device(NULL, 8192));
        assert_int_equal(hip_double.launches, 19);
        assert_string_equal(hip_double.last_kernel, "gemm_f16_256x128x32.kd");
        lk_stream_destroy(stream);
        close_cleanly();
        opened++;
    }
    if (!opened)
        skip();
}

TEST(grids_and_lds_are_held_to_their_limits)
{
    open_gfx942();
    test_args args = {.n = 42};
    lk_stream *stream = lk_default_stream(device);
    OK(lk_launch(stream, &mirror, lk_grid_3d(16777215, 2, 3), &args, sizeof args));
    assert_memory_equal(hip_double.last_grid, ((unsigned[]){16777215, 2, 3}), 12);
    assert_memory_equal(hip_double.last_arguments, &args, offsetof(test_args, mode));
    FAILS(try_launch(&mirror, 16777216, args), LK_ERROR_INVALID_ARGUMENT, "outside 1..16777215");
    OK(lk_launch_shared(stream, &mirror, lk_grid_1d(1), 64512, &args, sizeof args));
    FAILS(lk_launch_shared(stream, &mirror, lk_grid_1d(1), 64513, &args, sizeof args),
          LK_ERROR_INVALID_ARGUMENT, "1024 bytes of LDS arrays");
    /* Sizes past 32 bits reach the kernels whole, through more launches or a second dimension. */
    OK(lk_softmax(stream, LK_F16, (void *)(1UL << 46), (void *)(1UL << 45), 20000000, 2000));
    assert_true((uint64_t)hip_double.last_grid[0] * hip_double.last_grid[1] >= 20000000);
    close_cleanly();
}

TEST(a_code_object_that_is_too_new_names_both_versions)
{
    open_gfx942();
    hip_double.newest_code_object = 3;
    lk_status status = try_launch(&mirror, 1, (test_args){0});
    hip_double.newest_code_object = 6;
    FAILS(status, LK_ERROR_DRIVER, "version 5 code object and the HIP runtime is 5.2");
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

static lk_status use_everything(void)
{
    lk_stream *stream = NULL;
    lk_event *event = NULL;
    test_args args = {0};
    double seconds = 0;
    lk_status status = lk_stream_create(device, &stream);
    status = status ? status : lk_event_create(device, &event);
    status = status ? status : lk_malloc(device, 1024, LK_ALIGN_DEFAULT, &args.out);
    status = status ? status : lk_memset(stream, args.out, 0, 1024);
    status = status ? status : lk_launch(stream, &mirror, lk_grid_1d(1), &args, sizeof args);
    status = status ? status : lk_event_record(event, stream);
    status = status ? status : lk_stream_wait(lk_default_stream(device), event);
    status = status ? status : lk_event_seconds(event, event, &seconds);
    status = status ? status : lk_download(stream, &args.n, args.out, 8);
    assert_true(status != LK_OK || seconds == 0.25);
    hip_double.calls_until_failure = 0;
    lk_event_destroy(event);
    lk_stream_destroy(stream);
    return status;
}

TEST(each_failing_call_leaves_the_device_usable)
{
    int failing = 0;
    for (lk_status status = LK_ERROR_DRIVER; status != LK_OK;) {
        open_gfx942();
        hip_double.calls_until_failure = ++failing;
        status = use_everything();
        if (status != LK_OK)
            FAILS(status, LK_ERROR_DRIVER, "hipErrorUnknown");
        OK(use_everything());
        close_cleanly();
    }
    assert_true(failing > 20);
}

UNIT_TESTS(T(gpus_come_first), T(launches_match_each_code_objects_metadata),
           T(grids_and_lds_are_held_to_their_limits),
           T(a_code_object_that_is_too_new_names_both_versions), T(allocations_are_aligned),
           T(each_failing_call_leaves_the_device_usable))
