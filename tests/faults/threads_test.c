/* Eight host threads use one device at once. ThreadSanitizer sees the host library, but not the
 * kernels, and takes all the lanes of a host thread for that thread. */
#include "../device/harness.h"
#include "cases.h"

#include <lanekit/tuning.h>

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 8, MOST_OPERATIONS = 64 };

static const char *device_name, *cases[MOST_OPERATIONS];
static int operation_count;
static pthread_barrier_t start;

static outcome run_every_operation(int own, lk_stream *stream, lk_event *event)
{
    for (int i = 0; i < operation_count; i++) {
        int which = (i + own / 2) % operation_count;
        if (!cases[which])
            continue;
        test_case prepared;
        outcome result = prepare_case(&prepared, device, operation_at(which), cases[which]);
        result = result == DONE ? run_case(&prepared, stream) : result;
        free_job(&prepared.call);
        STEP(result);
        CALL(lk_event_record(event, stream));
        CALL(lk_stream_wait(lk_default_stream(device), event));
        CALL(lk_tuning_load(device, NULL));
        CALL(lk_emulator_seed(device, (uint64_t)(i % 3 == 0)));
    }
    return DONE;
}

/* Returns its argument if all went right. */
static void *work(void *argument)
{
    int own = *(int *)argument;
    char missing[16];
    snprintf(missing, sizeof missing, "emu:%d", own);
    lk_device *other = NULL;
    lk_stream *stream = NULL;
    lk_event *event = NULL;
    lk_status refused = lk_device_open(missing, &other);
    pthread_barrier_wait(&start);
    bool right = refused == LK_ERROR_NO_DEVICE && strstr(lk_last_error(), missing) &&
                 lk_device_open(device_name, &other) == LK_OK &&
                 lk_stream_create(device, &stream) == LK_OK &&
                 lk_event_create(device, &event) == LK_OK &&
                 run_every_operation(own, stream, event) == DONE;
    lk_event_destroy(event);
    lk_stream_destroy(stream);
    lk_device_close(other);
    return right ? argument : NULL;
}

static void launch_from_every_thread(bool checked)
{
    OK(lk_device_open(device_name, &device));
    OK(lk_emulator_check(device, checked));
    for (operation_count = 0; operation_at(operation_count); operation_count++) {
        const operation *op = operation_at(operation_count);
        cases[operation_count] = runs_on(op, device) ? cheapest_case(device, op) : NULL;
    }
    pthread_t threads[THREADS];
    int numbers[THREADS], right = 0;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        assert_int_equal(pthread_create(&threads[i], NULL, work, &numbers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        right += result != NULL;
    }
    pthread_barrier_destroy(&start);
    lk_device_close(device);
    assert_int_equal(right, THREADS);
}

TEST(every_operation)
{
    launch_from_every_thread(false);
}

TEST(every_operation_checked)
{
    launch_from_every_thread(true);
}

int main(int argc, char **argv)
{
    device_name = argc > 1 ? argv[1] : "emu:gfx942";
    const struct CMUnitTest tests[] = {T(every_operation), T(every_operation_checked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
