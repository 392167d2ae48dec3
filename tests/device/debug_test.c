#include "capture.h"
#include "debug.h"
#include "harness.h"

LK_DECLARE_KERNEL(print_formats);
LK_DECLARE_KERNEL(print_from_each_lane);
LK_DECLARE_KERNEL(assert_in_one_lane);

static char output[8192];

static lk_status launch_capturing(int descriptor, const lk_kernel *kernel, int blocks, int64_t n)
{
    capture begun = begin_capturing(descriptor);
    lk_status status = try_launch(kernel, blocks, (test_args){.n = n});
    status = status ? status : lk_stream_synchronize(lk_default_stream(device));
    end_capturing(begun, output, sizeof output);
    return status;
}

TEST(formats_are_those_of_printf)
{
    char expected[1024] = "";
#define APPEND(...) \
    snprintf(expected + strlen(expected), sizeof expected - strlen(expected), __VA_ARGS__)
    EACH_PRINT(APPEND, -5);
    OK(launch_capturing(STDOUT_FILENO, &print_formats, 1, -5));
    assert_string_equal(output, expected);
}

TEST(each_lanes_line_is_whole)
{
    OK(launch_capturing(STDOUT_FILENO, &print_from_each_lane, 4, 0));
    size_t length = 0;
    for (int lane = 0; lane < 4 * 96; lane++) {
        char line[32];
        length += (size_t)snprintf(line, sizeof line, "<%d 1>\n", lane);
        assert_contains(output, line);
    }
    assert_int_equal(strlen(output), length);
}

TEST(a_failed_assertion_names_its_line_and_lane)
{
    OK(launch_capturing(STDERR_FILENO, &assert_in_one_lane, 3, -1));
    assert_int_equal(launch_capturing(STDERR_FILENO, &assert_in_one_lane, 3, 96 + 70),
                     LK_ERROR_KERNEL);
    const char *report = emulating || simulating ? output : lk_last_error();
    if (strncmp(lk_device_describe(device)->name, "cuda", 4) == 0)
        return; /* the driver has reported it, and ended the context */
    assert_contains(report, "debug_kernels.c:500");
    assert_contains(report, "block (1, 0, 0), thread 70");
    assert_contains(report, "lk_thread_id() != args.n");
    OK(launch_capturing(STDERR_FILENO, &assert_in_one_lane, 3, -1));
}

DEVICE_TESTS(T(formats_are_those_of_printf), T(each_lanes_line_is_whole),
             T(a_failed_assertion_names_its_line_and_lane))
