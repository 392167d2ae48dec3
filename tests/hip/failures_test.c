/* Fails each HIP call in turn: an error that names it, no leak, and a usable device. */
#include "setting.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Devices are listed once in a process, so each turn has its own. */
TEST(while_listing_and_opening)
{
    enum { RECOVERED = 10, NOTHING_FAILED };
    int n = 0;
    for (int status = RECOVERED << 8; WEXITSTATUS(status) != NOTHING_FAILED; wait(&status)) {
        assert_int_equal(status, RECOVERED << 8);
        hip_double.calls_until_failure = ++n;
        if (fork() != 0)
            continue;
        if (lk_device_open("hip:1", &device) == LK_ERROR_UNSUPPORTED &&
            lk_device_open("hip:0", &device) == LK_OK)
            _exit(hip_thread.failed_call ? 1 : NOTHING_FAILED);
        bool named = strstr(lk_last_error(), "hipErrorUnknown");
        _exit(named && lk_device_open("hip:0", &device) == LK_OK && lk_device_count() >= 12
                  ? RECOVERED
                  : 1);
    }
    hip_double.calls_until_failure = 0;
    assert_true(n > 5);
}

static lk_stream *stream;
static lk_event *event;
static test_case prepared;

static lk_status use_the_runtime(void)
{
    test_args args = {.n = 1};
    double seconds = 1;
    lk_status status = stream ? LK_OK : lk_stream_create(device, &stream);
    status = status || event ? status : lk_event_create(device, &event);
    status = status ? status : lk_malloc(device, 1024, LK_ALIGN_DEFAULT, &args.out);
    status = status ? status : lk_memset(stream, args.out, 0, 1024);
    status = status ? status : lk_upload(stream, args.out, &args, 8);
    status = status ? status : lk_memcpy(stream, args.out, (char *)args.out + 8, 8);
    status = status ? status : lk_launch(stream, &talk, lk_grid_1d(1), &args, sizeof args);
    status = status ? status : lk_event_record(event, stream);
    status = status ? status : lk_stream_wait(lk_default_stream(device), event);
    status = status ? status : lk_event_seconds(event, event, &seconds);
    status = status ? status : lk_download(stream, &args.n, args.out, 8);
    assert_true(status != LK_OK || seconds == 0);
    return status ? status : lk_free(device, args.out);
}

static lk_status launch_operation(void)
{
    return prepared.call.operation->launch(&prepared.call, lk_default_stream(device));
}

static void destroy_stream_and_event(void)
{
    lk_event_destroy(event);
    lk_stream_destroy(stream);
    event = NULL;
    stream = NULL;
}

/* Only the call that puts a setting back can leave it changed. */
static void forgive_failed_restoring(void)
{
    const char *call = hip_thread.failed_call ? hip_thread.failed_call : "";
    if (strcmp(call, "hipSetDevice") == 0)
        hip_thread.current_device = APPLICATIONS_DEVICE;
    assert_true(reset_capture_mode() == hipStreamCaptureModeGlobal ||
                strcmp(call, "hipThreadExchangeStreamCaptureMode") == 0);
}

static int fail_each_call(lk_status (*work)(void), const operation *op)
{
    for (int n = 1;; n++) {
        open_gpu();
        if (op)
            assert_int_equal(prepare_case(&prepared, device, op, cheapest_case(device, op)), DONE);
        hip_thread.failed_call = NULL;
        hip_double.calls_until_failure = n;
        lk_status status = work();
        hip_double.calls_until_failure = 0;
        if (hip_thread.failed_call)
            FAILS(status, LK_ERROR_DRIVER, "hipErrorUnknown");
        assert_int_equal(hipGetLastError(), hipSuccess);
        forgive_failed_restoring();
        OK(work());
        if (op)
            free_job(&prepared.call);
        destroy_stream_and_event();
        close_cleanly();
        if (!hip_thread.failed_call)
            return n - 1;
    }
}

TEST(in_the_runtime)
{
    int version = hip_double.runtime_version;
    hip_double.runtime_version = 50221153; /* which is asked the most */
    assert_true(fail_each_call(use_the_runtime, NULL) > 80);
    hip_double.runtime_version = version;
}

TEST(in_each_operation)
{
    const operation *op;
    hip_double.drops_kernels = true;
    for (int place = 0; (op = operation_at(place)); place++)
        assert_true(op->needs_clusters || fail_each_call(launch_operation, op) >= 4);
    hip_double.drops_kernels = false;
}

/* Nothing can free what the driver will not, but all the rest goes. */
TEST(while_closing)
{
    int n = 0;
    do {
        open_gpu();
        OK(use_the_runtime());
        on_device(NULL, 8);
        hip_thread.failed_call = NULL;
        hip_double.calls_until_failure = ++n;
        int before = hip_double.live_objects;
        destroy_stream_and_event();
        lk_device_close(device);
        hip_double.calls_until_failure = 0;
        assert_true(before == 4 && hip_double.live_objects <= (hip_thread.failed_call != NULL));
        if (hip_thread.failed_call)
            assert_contains(lk_last_error(), "hipErrorUnknown");
        hip_double.live_objects = 0;
    } while (hip_thread.failed_call);
    assert_true(n > 16);
}

UNIT_TESTS(T(while_listing_and_opening), T(in_the_runtime), T(in_each_operation), T(while_closing))
