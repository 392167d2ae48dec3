/* The checker's view of the host: its calls on streams, and its own accesses. */
#include "capture.h"
#include "harness.h"

LK_DECLARE_KERNEL(fill_alternate);
LK_DECLARE_KERNEL(count_threads);

enum { INTS = 128, BYTES = INTS * sizeof(int), STREAMS = 3 };

static lk_stream *streams[STREAMS];
static lk_event *event;

static int create_streams(__attribute__((unused)) void **state)
{
    streams[0] = lk_default_stream(device);
    return lk_stream_create(device, &streams[1]) || lk_stream_create(device, &streams[2]) ||
           lk_event_create(device, &event);
}

static int destroy_streams(__attribute__((unused)) void **state)
{
    lk_event_destroy(event);
    lk_stream_destroy(streams[1]);
    lk_stream_destroy(streams[2]);
    return 0;
}

static void need_checker(void)
{
    if (!checking)
        skip();
}

static int *zeros(void)
{
    int *memory = on_device(NULL, BYTES);
    OK(lk_stream_synchronize(streams[0]));
    return memory;
}

static lk_status launch_on(int stream, const lk_kernel *kernel, test_args args)
{
    return lk_launch(streams[stream], kernel, lk_grid_1d(1), &args, sizeof args);
}

static lk_status fill_on(int stream, void *out, int first)
{
    return launch_on(stream, &fill_alternate, (test_args){.out = out, .n = first});
}

TEST(a_race_names_both_calls)
{
    need_checker();
    int *data = zeros(), host[INTS];
    char report[2000];
    OK(fill_on(1, data, 1));
    capture errors = begin_capturing(2);
    lk_status status = lk_download(streams[2], host, data, BYTES);
    end_capturing(errors, report, sizeof report);
    FAILS(status, LK_ERROR_KERNEL, "race between streams (read after write)");
    assert_contains(report, "by lk_download, on stream");
    assert_contains(report, "by kernel fill_alternate, on stream");
    assert_contains(report, "at byte 4 of allocation");
    assert_contains(strstr(report, "earlier write"), "streams_test.c:");
}

TEST(streams_may_share_reads_atomics_and_an_allocation)
{
    int *in = zeros(), *out = zeros(), *count = zeros(), total;
    for (int i = 1; i < STREAMS; i++) {
        OK(launch_on(i, &fill_alternate, (test_args){.out = out, .in = in, .n = i - 1}));
        OK(launch_on(i, &fill_alternate, (test_args){.out = zeros(), .in = in}));
        OK(launch_on(i, &count_threads, (test_args){.out = count}));
    }
    for (int i = 1; i < STREAMS; i++)
        OK(lk_stream_synchronize(streams[i]));
    fetch(&total, count, sizeof total);
    assert_int_equal(total, 128);
}

TEST(an_event_covers_only_what_came_before_it)
{
    need_checker();
    int *data = zeros();
    OK(fill_on(1, data, 0));
    OK(lk_event_record(event, streams[1]));
    OK(fill_on(1, data, 1));
    OK(lk_stream_wait(streams[2], event));
    OK(fill_on(2, data, 0));
    FAILS(fill_on(2, data, 1), LK_ERROR_KERNEL, "write after write");
}

/* The model is a set of the earlier steps that each stream, the event and the host come after. */
TEST(random_schedules_race_just_where_no_path_joins_two_calls)
{
    need_checker();
    int outcomes[2] = {0};
    for (int trial = 0; trial < 60; trial++) {
        for (int i = 0; i < STREAMS; i++)
            OK(lk_stream_synchronize(streams[i]));
        OK(lk_event_record(event, streams[0]));
        int *data = zeros();
        uint32_t after[STREAMS] = {0}, recorded = 0, host = 0, writes = 0, reads = 0;
        bool races = false;
        for (int step = 0; step < 32 && !races; step++) {
            int s = (int)pick(0, STREAMS - 1), action = (int)pick(0, 11);
            after[s] |= host;
            if (action < 3) {
                OK(lk_event_record(event, streams[s]));
                recorded = after[s];
            } else if (action < 6) {
                OK(lk_stream_wait(streams[s], event));
                after[s] |= recorded;
            } else if (action < 9) {
                OK(action < 8 ? lk_event_synchronize(event) : lk_stream_synchronize(streams[s]));
                host |= action < 8 ? recorded : after[s];
            } else {
                int value;
                races = ((action == 9 ? writes : writes | reads) & ~after[s]) != 0;
                lk_status status = action == 9 ? lk_download(streams[s], &value, data, sizeof value)
                                   : action == 10 ? lk_memset(streams[s], data, 0, BYTES)
                                                  : fill_on(s, data, 0);
                assert_int_equal(status, races ? LK_ERROR_KERNEL : LK_OK);
                *(action == 9 ? &reads : &writes) |= 1U << step;
                after[s] |= 1U << step;
                host |= action == 9 ? after[s] : 0;
                outcomes[races]++;
            }
        }
    }
    assert_true(outcomes[false] > 50 && outcomes[true] > 20);
}

TEST(the_host_may_not_touch_device_memory)
{
    need_checker();
    volatile int *data = zeros();
    assert_int_equal(data[3], 0);
    FAILS(lk_stream_synchronize(streams[0]), LK_ERROR_KERNEL, "host access to device memory at ");
    assert_contains(lk_last_error(), "streams_test.c:");
    OK(lk_stream_synchronize(streams[0]));
}

TEST(operations_may_not_leave_device_memory)
{
    need_checker();
    float in[64] = {0}, out[64];
    FAILS(lk_softmax(streams[0], LK_F32, out, in, 2, 32), LK_ERROR_KERNEL, "host or wild pointer");
    FAILS(lk_copy(streams[0], LK_F32, out, in, 64), LK_ERROR_KERNEL, "host or wild pointer");
    FAILS(lk_copy(streams[0], LK_F32, on_device(NULL, 32), on_device(NULL, 32), 1000),
          LK_ERROR_KERNEL, "");
}

#define WITH_STREAMS(name) cmocka_unit_test_setup_teardown(name, create_streams, destroy_streams)
DEVICE_TESTS(WITH_STREAMS(a_race_names_both_calls),
             WITH_STREAMS(streams_may_share_reads_atomics_and_an_allocation),
             WITH_STREAMS(an_event_covers_only_what_came_before_it),
             WITH_STREAMS(random_schedules_race_just_where_no_path_joins_two_calls),
             WITH_STREAMS(the_host_may_not_touch_device_memory),
             WITH_STREAMS(operations_may_not_leave_device_memory))
