#include "../device/harness.h"
#include "../faults/cases.h"
#include "arguments.h"
#include "double.h"

LK_DECLARE_KERNEL(read_rank);

static void close_cleanly(void)
{
    lk_device_close(device);
    assert_int_equal(cuda_double.live_objects, 0);
    assert_int_equal(cuda_double.context_depth, 0);
}

TEST(arguments_with_a_tensor_map_land_where_the_code_reads_them)
{
    OK(lk_device_open("cuda:0", &device));
    mapped_args args = {.out = on_device(NULL, 4)};
    OK(lk_tensor_map_parse("f32 dims=256 box=64", &args.map));
    args.map.base = on_device(NULL, 1024);
    OK(lk_tensor_map_encode(device, &args.map));
    OK(lk_launch(lk_default_stream(device), &read_rank, lk_grid_1d(1), &args, sizeof args));
    assert_memory_equal(cuda_double.parameters + cuda_double.argument_offset, &args,
                        offsetof(mapped_args, out) + sizeof args.out);
    assert_int_equal(cuda_double.parameters[cuda_double.argument_offset], 0x5A);
    close_cleanly();
}

TEST(every_operation_finds_its_kernels)
{
    lk_stream *stream;
    lk_event *event;
    double seconds;
    OK(lk_device_open("cuda:0", &device));
    OK(lk_stream_create(device, &stream));
    OK(lk_event_create(device, &event));
    int cases = cuda_double.launches = 0;
    const operation *op;
    for (int place = 0; (op = operation_at(place)); place++)
        for (const char *const *text = op->cases; *text && runs_on(op, device); text++, cases++) {
            test_case prepared;
            assert_int_equal(prepare_case(&prepared, device, op, *text), DONE);
            OK(op->launch(&prepared.call, stream));
            free_job(&prepared.call);
        }
    assert_true(cuda_double.launches > cases / 2);
    OK(lk_event_record(event, stream));
    OK(lk_event_seconds(event, event, &seconds));
    assert_true(seconds == 0.25);
    lk_event_destroy(event);
    lk_stream_destroy(stream);
    close_cleanly();
}

UNIT_TESTS(T(arguments_with_a_tensor_map_land_where_the_code_reads_them),
           T(every_operation_finds_its_kernels))
