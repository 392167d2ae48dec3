/* The operations inside an application, on its memory and its streams. */
#include "setting.h"

#include <pthread.h>

static hipStream_t native;

static void *own_memory(size_t bytes)
{
    void *memory = NULL;
    hip_thread.current_device = WORKING_DEVICE;
    assert_int_equal(hipMalloc(&memory, bytes), hipSuccess);
    hip_thread.current_device = APPLICATIONS_DEVICE;
    return memory;
}

static void free_own(void *memory)
{
    hip_thread.current_device = WORKING_DEVICE;
    assert_int_equal(hipFree(memory), hipSuccess);
    hip_thread.current_device = APPLICATIONS_DEVICE;
}

static lk_stream *begin_capture(void)
{
    lk_stream *stream;
    hip_thread.current_device = WORKING_DEVICE;
    assert_int_equal(hipStreamCreateWithFlags(&native, 0), hipSuccess);
    hip_thread.current_device = APPLICATIONS_DEVICE;
    OK(lk_stream_wrap(device, native, &stream));
    assert_int_equal(hipStreamBeginCapture(native, hipStreamCaptureModeGlobal), hipSuccess);
    return stream;
}

/* An allocation or a wait would have spoilt the graph. Returns how many nodes it has. */
static size_t end_capture(lk_stream *stream, bool replays)
{
    hipGraph_t graph;
    hipGraphExec_t runnable;
    size_t nodes = 0;
    assert_int_equal(hip_thread.current_device, APPLICATIONS_DEVICE);
    assert_int_equal(reset_capture_mode(), hipStreamCaptureModeGlobal);
    assert_int_equal(hipStreamEndCapture(native, &graph), hipSuccess);
    assert_int_equal(hipGraphGetNodes(graph, NULL, &nodes), hipSuccess);
    assert_int_equal(hipGraphInstantiate(&runnable, graph, NULL, NULL, 0), hipSuccess);
    if (replays)
        assert_int_equal(hipGraphLaunch(runnable, native), hipSuccess);
    OK(lk_stream_synchronize(stream));
    lk_stream_destroy(stream);
    hip_thread.current_device = WORKING_DEVICE;
    assert_false(hipGraphExecDestroy(runnable) || hipGraphDestroy(graph) ||
                 hipStreamDestroy(native));
    hip_thread.current_device = APPLICATIONS_DEVICE;
    return nodes;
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

    int index = 0;
    do {
        lk_stream *stream = begin_capture();
        OK(op->launch(call, stream));
        assert_true(end_capture(stream, false) > 0 || bytes_of(&call->output) == 0);
    } while (op->instance_at && (call->instance = op->instance_at(call, index++)));

    for (int i = 0; i < MAX_INPUTS; i++)
        if (call->inputs[i].name)
            free_own(call->device_inputs[i]);
    free_own(call->device_output);
    free_own(call->workspace);
    for (int i = 0; i < MAX_INPUTS; i++)
        free(call->inputs[i].data);
}

TEST(every_operation_can_be_captured_from_its_first_call)
{
    open_gpu();
    const operation *op;
    for (int i = 0; (op = operation_at(i)); i++)
        for (const char *const *text = op->cases; *text && runs_on(op, device); text++)
            capture_case(op, *text);
    close_cleanly();
}

TEST(a_captured_kernel_runs_only_when_its_graph_does)
{
    int blocks[256];
    open_gpu();
    test_args args = {.out = on_device(NULL, sizeof blocks)};
    for (int replays = 0; replays < 2; replays++) {
        lk_stream *stream = begin_capture();
        OK(lk_launch(stream, &mirror, lk_grid_1d(1), &args, sizeof args));
        assert_int_equal(end_capture(stream, replays), 1);
        fetch(blocks, args.out, sizeof blocks);
        assert_int_equal(blocks[7], replays);
    }
    close_cleanly();
}

TEST(a_runtime_that_would_run_a_captured_kernel_is_refused)
{
    int version = hip_double.runtime_version;
    hip_double.runtime_version = 50221153;
    open_gpu();
    hip_double.runtime_version = version;
    test_args args = {0};
    lk_stream *stream = begin_capture();
    FAILS(lk_launch(stream, &talk, lk_grid_1d(1), &args, sizeof args), LK_ERROR_UNSUPPORTED,
          "ROCm 5.3");
    assert_int_equal(end_capture(stream, false), 0);
    OK(lk_stream_create(device, &stream));
    OK(lk_launch(stream, &talk, lk_grid_1d(1), &args, sizeof args));
    lk_stream_destroy(stream);
    close_cleanly();
}

/* Returns its argument if all went right. */
static void *launch_everything(void *argument)
{
    int own = hip_thread.current_device = *(int *)argument % DEVICE_COUNT;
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
    open_gpu();
    hip_double.drops_kernels = true;
    pthread_t threads[8];
    int numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7}, right = 0;
    for (int i = 0; i < 8; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, launch_everything, &numbers[i]), 0);
    for (int i = 0; i < 8; i++) {
        void *result;
        pthread_join(threads[i], &result);
        right += result != NULL;
    }
    hip_double.drops_kernels = false;
    assert_int_equal(right, 8);
    close_cleanly();
}

UNIT_TESTS(T(every_operation_can_be_captured_from_its_first_call),
           T(a_captured_kernel_runs_only_when_its_graph_does),
           T(a_runtime_that_would_run_a_captured_kernel_is_refused),
           T(eight_threads_keep_their_own_devices))
