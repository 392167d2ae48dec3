/* Fails each request for host memory in turn: an error that says so, no leak, and a usable device.
 */
#include "../device/capture.h"
#include "../device/harness.h"
#include "allocator.h"
#include "cases.h"

#include "cli/commands.h"
#include "cli/npy.h"

#include <lanekit/tuning.h>

LK_DECLARE_KERNEL(hand_over);
LK_DECLARE_KERNEL(read_unwritten);

typedef enum mode { FAST, CHECKED, PROFILED } mode;
static const char *device_name;
static const operation *op;
static const char *case_text;

static outcome open_emulator(mode how)
{
    CALL(lk_device_open(device_name, &device));
    CALL(lk_emulator_threads(device, 2));
    CALL(lk_emulator_check(device, how == CHECKED));
    return outcome_of(lk_emulator_profile(device, how == PROFILED));
}

/* Returns what the work wrote to standard error. */
static const char *attempt(outcome (*work)(void), mode how, outcome *result)
{
    static char text[8192];
    capture begun = begin_capturing(STDERR_FILENO);
    *result = device ? DONE : open_emulator(how);
    *result = *result == DONE ? work() : *result;
    end_capturing(begun, text, sizeof text);
    return text;
}

static void fail_each_request(outcome (*work)(void), mode how)
{
    int before = live_allocations(), refusals = 0;
    for (int n = 1;; n++) {
        outcome result;
        device = NULL;
        fail_request(n);
        const char *text = attempt(work, how, &result);
        bool failed = stop_failing();
        /* Some it can do without: a thread, or the line of a report. */
        if (result != DONE &&
            !(failed && (strstr(text, " memory") || strstr(text, "cannot allocate"))))
            fail_msg("%s, request %d: %s", op ? op->name : "", n, text);
        refusals += result != DONE;
        text = attempt(work, how, &result);
        if (result != DONE)
            fail_msg("%s, after request %d failed: %s", op ? op->name : "", n, text);
        lk_device_close(device);
        assert_int_equal(live_allocations(), before);
        if (!failed)
            break;
    }
    assert_true(refusals > 2); /* those are the device's */
}

static outcome run_operation(void)
{
    test_case prepared;
    outcome result = prepare_case(&prepared, device, op, case_text);
    result = result == DONE ? run_case(&prepared, lk_default_stream(device)) : result;
    free_job(&prepared.call);
    return result;
}

TEST(in_each_operation)
{
    for (int i = 0; (op = operation_at(i)); i++) {
        assert_int_equal(open_emulator(FAST), DONE);
        case_text = runs_on(op, device) ? cheapest_case(device, op) : NULL;
        lk_device_close(device);
        for (mode how = FAST; case_text && how <= CHECKED; how++)
            fail_each_request(run_operation, how);
    }
}

static outcome launch_with(const lk_kernel *kernel, int fenced, lk_status expected)
{
    enum { BLOCKS = 3, BYTES = 256 };
    lk_stream *stream = lk_default_stream(device);
    test_args args = {.mode = fenced};
    int sums[2] = {0};
    CALL(lk_malloc(device, BYTES, LK_ALIGN_DEFAULT, &args.extra));
    CALL(lk_malloc(device, 2 * (size_t)BYTES, LK_ALIGN_DEFAULT, &args.out));
    CALL(lk_memset(stream, args.out, 0, 2 * (size_t)BYTES));
    args.in = (char *)args.out + BYTES;
    lk_status status = lk_launch(stream, kernel, lk_grid_1d(kernel == &hand_over ? BLOCKS : 1),
                                 &args, sizeof args);
    if (status != expected)
        return status == LK_OK ? WRONG : outcome_of(status);
    CALL(lk_download(stream, sums, args.out, sizeof sums));
    return status != LK_OK || sums[1] == BLOCKS ? DONE : WRONG;
}

static outcome use_fences(void)
{
    return launch_with(&hand_over, 1, LK_OK);
}

static outcome make_findings(void)
{
    STEP(launch_with(&hand_over, 0, LK_ERROR_KERNEL));
    return launch_with(&read_unwritten, 0, LK_ERROR_KERNEL);
}

TEST(in_the_checker_and_the_profiler)
{
    fail_each_request(use_fences, CHECKED);
    fail_each_request(use_fences, PROFILED);
    fail_each_request(make_findings, CHECKED);
}

static char folder[] = "/tmp/lanekit-XXXXXX";

static outcome use_the_rest(void)
{
    lk_stream *created = NULL, *wrapped = NULL;
    lk_event *event = NULL;
    FILE *svg = fopen("/dev/null", "w"), *tuning = fopen("tuning", "w");
    if (!svg || !tuning)
        abort();
    lk_gemm_problem problem = LK_GEMM_PROBLEM;
    problem.type = LK_F16;
    problem.m = problem.n = problem.k = 64;
    fprintf(tuning, "lanekit-tuning 1\ndevice %s\ngemm f16 nn 1 64 64 64 %s\nend 1\n", device_name,
            lk_gemm_instance_at(&problem, 0));
    fclose(tuning);
    lk_status status = lk_stream_create(device, &created);
    status = status ? status : lk_stream_wrap(device, NULL, &wrapped);
    status = status ? status : lk_event_create(device, &event);
    status = status ? status : lk_tuning_load(device, "tuning");
    status =
        status ? status
               : lk_tile_draw(svg, lk_tile_strided(2, 2, 2), 4,
                              (lk_distribution){.rows = 2, .columns = 2, .threads = 4, .height = 1},
                              1, "gfx942");
    fclose(svg);
    unlink("tuning");
    lk_event_destroy(event);
    lk_stream_destroy(wrapped);
    lk_stream_destroy(created);
    return outcome_of(status);
}

static outcome run_on_files(void)
{
    char *words[] = {"run",     "softmax",     "in.npy",   "-o",
                     "out.npy", "--dtype=f16", "--device", (char *)device_name};
    options given;
    STEP(parse_options(COUNT(words), words, &given));
    outcome result = run_command(&given);
    assert_int_equal(unlink("out.npy") == 0, result == DONE);
    return result;
}

TEST(in_the_other_calls_and_the_command)
{
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    fail_each_request(use_the_rest, FAST);
    assert_int_equal(write_npy("in.npy", &(tensor){"", LK_F32, {2, {2, 3}}, (float[6]){0}}), DONE);
    fail_each_request(run_on_files, FAST);
    assert_true(unlink("in.npy") == 0 && rmdir(folder) == 0);
}

static outcome model_a_softmax(void)
{
    void *memory;
    CALL(lk_malloc(device, 1 << 20, LK_ALIGN_DEFAULT, &memory));
    CALL(lk_model_launches(device, LK_MODEL_ONLY));
    return outcome_of(lk_softmax(lk_default_stream(device), LK_F16, memory, memory, 2, 300));
}

TEST(in_the_timing_model)
{
    device_name = "sim:gfx942";
    bool can_model = lk_device_open(device_name, &device) == LK_OK && model_a_softmax() == DONE;
    lk_device_close(device);
    if (!can_model)
        skip();
    fail_each_request(model_a_softmax, FAST);
}

int main(int argc, char **argv)
{
    device_name = argc > 1 ? argv[1] : "emu:gfx942";
    /* Even the first message, which needs memory itself, says what is wrong. */
    fail_request(1);
    if (lk_device_open("", &device) == LK_OK || !stop_failing() ||
        !strstr(lk_last_error(), "memory") || lk_device_open("", &device) == LK_OK ||
        !strstr(lk_last_error(), "emu:ARCH"))
        return 1;
    const struct CMUnitTest tests[] = {T(in_each_operation), T(in_the_checker_and_the_profiler),
                                       T(in_the_other_calls_and_the_command),
                                       T(in_the_timing_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
