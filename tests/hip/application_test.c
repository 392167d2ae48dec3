/* The operations inside an application, on its memory and its streams. */
#include "setting.h"

#include <hip/hip_runtime_api.h>

#include <pthread.h>

static int ordinal;

static void *own_memory(size_t bytes)
{
    void *memory = NULL;
    hip_thread.current_device = ordinal;
    assert_int_equal(hipMalloc(&memory, bytes), hipSuccess);
    hip_thread.current_device = APPLICATIONS_DEVICE;
    return memory;
}

static void free_own(void *memory)
{
    hip_thread.current_device = ordinal;
    assert_int_equal(hipFree(memory), hipSuccess);
    hip_thread.current_device = APPLICATIONS_DEVICE;
}

static lk_stream *begin_capture(void)
{
    hipStream_t native;
    lk_stream *stream;
    hip_thread.current_device = ordinal;
    assert_int_equal(hipStreamCreateWithFlags(&native, 0), hipSuccess);
    hip_thread.current_device = APPLICATIONS_DEVICE;
    OK(lk_stream_wrap(device, native, &stream));
    hip_double.captured_stream = native;
    hip_double.capture_is_spoilt = false;
    hip_double.captured = hip_double.launches = hip_double.copies = 0;
    hip_double.allocations = hip_double.waits = 0;
    return stream;
}

static void end_capture(lk_stream *stream)
{
    assert_false(hip_double.capture_is_spoilt);
    assert_int_equal(hip_double.allocations + hip_double.waits, 0);
    assert_int_equal(hip_double.captured, hip_double.launches + hip_double.copies);
    assert_int_equal(hip_thread.current_device, APPLICATIONS_DEVICE);
    assert_int_equal(hip_thread.capture_mode, hipStreamCaptureModeGlobal);
    lk_stream_destroy(stream);
    hip_thread.current_device = ordinal;
    assert_int_equal(hipStreamDestroy(hip_double.captured_stream), hipSuccess);
    hip_thread.current_device = APPLICATIONS_DEVICE;
    hip_double.captured_stream = NULL;
}

/* With the library's choice of instance, then with each by name. */
static void capture_case(const operation *op, const char *text)
{
    test_case prepared;
    job *call = &prepared.call;
    assert_int_equal(plan_case(&prepared, device, op, text), DONE);
    for (int i = 0; i < MAX_INPUTS; i++)
        call->device_inputs[i] =
            call->inputs[i].name ? own_memory(bytes_of(&call->inputs[i])) : NULL;
    call->device_output = own_memory(bytes_of(&call->output));
    call->workspace = own_memory(call->workspace_bytes);

    lk_stream *stream = begin_capture();
    int index = 0;
    do {
        int before = hip_double.captured;
        OK(op->launch(call, stream));
        assert_true(hip_double.captured > before || bytes_of(&call->output) == 0);
    } while (op->instance_at && (call->instance = op->instance_at(call, index++)));
    end_capture(stream);

    for (int i = 0; i < MAX_INPUTS; i++)
        if (call->device_inputs[i])
            free_own(call->device_inputs[i]);
    free_own(call->device_output);
    free_own(call->workspace);
}

/* The double also holds each launch against its code object's metadata. */
TEST(every_operation_can_be_captured_from_its_first_call)
{
    int opened = 0;
    for (ordinal = 0; ordinal < AMD_TARGETS; ordinal++) {
        if (!open_if_built(ordinal))
            continue;
        const operation *op;
        for (int i = 0; (op = operation_at(i)); i++)
            for (const char *const *text = op->cases; *text && runs_on(op, device); text++)
                capture_case(op, *text);
        close_cleanly();
        opened++;
    }
    if (!opened)
        skip();
}

TEST(a_runtime_that_would_run_a_captured_kernel_is_refused)
{
    ordinal = 1;
    int version = hip_double.runtime_version;
    hip_double.runtime_version = 50221153;
    bool opened = open_if_built(ordinal);
    hip_double.runtime_version = version;
    if (!opened)
        skip();
    test_args args = {0};
    lk_stream *stream = begin_capture();
    FAILS(lk_launch(stream, &mirror, lk_grid_1d(1), &args, sizeof args), LK_ERROR_UNSUPPORTED,
          "ROCm 5.3");
    assert_int_equal(hip_double.launches, 0);
    end_capture(stream);
    OK(lk_stream_create(device, &stream));
    OK(lk_launch(stream, &mirror, lk_grid_1d(1), &args, sizeof args));
    lk_stream_destroy(stream);
    close_cleanly();
}

/* Returns its argument if all went right. */
static void *launch_everything(void *argument)
{
    int own = hip_thread.current_device = *(int *)argument % 6;
    lk_stream *stream = NULL;
    test_args args = {0};
    bool right = lk_stream_create(device, &stream) == LK_OK;
    const operation *op;
    for (int place = 0; (op = operation_at(place)) && right; place++) {
        if (!runs_on(op, device))
            continue;
        test_case prepared;
        right = prepare_case(&prepared, device, op, cheapest_case(device, op)) == DONE &&
                op->launch(&prepared.call, stream) == LK_OK &&
                lk_launch(stream, &talk, lk_grid_1d(1), &args, sizeof args) == LK_OK &&
                lk_stream_synchronize(stream) == LK_OK;
        free_job(&prepared.call);
    }
    lk_stream_destroy(stream);
    return right && hip_thread.current_device == own ? argument : NULL;
}

TEST(eight_threads_keep_their_own_devices)
{
    open_gfx942();
    pthread_t threads[8];
    int numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7}, right = 0;
    for (int i = 0; i < 8; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, launch_everything, &numbers[i]), 0);
    for (int i = 0; i < 8; i++) {
        void *result;
        pthread_join(threads[i], &result);
        right += result != NULL;
    }
    assert_int_equal(right, 8);
    close_cleanly();
}

UNIT_TESTS(T(every_operation_can_be_captured_from_its_first_call),
           T(a_runtime_that_would_run_a_captured_kernel_is_refused),
           T(eight_threads_keep_their_own_devices))
