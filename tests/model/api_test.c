#include "../device/harness.h"

#include "runtime/arch.h"

#include <stdlib.h>

LK_DECLARE_KERNEL(copy_tiles);
LK_DECLARE_KERNEL(chase);
LK_DECLARE_KERNEL(count_steps);
LK_DECLARE_KERNEL(take_turns);
LK_DECLARE_KERNEL(gather_through_lds);

static const lki_arch *arch;

static void *untouched(size_t bytes)
{
    void *memory;
    OK(lk_malloc(device, bytes, LK_ALIGN_DEFAULT, &memory));
    return memory;
}

static lk_estimate model(const lk_kernel *kernel, int64_t blocks, test_args args)
{
    OK(lk_model_launches(device, LK_MODEL_ONLY));
    OK(try_launch(kernel, blocks, args));
    assert_null(lk_estimate_at(device, 1));
    return *lk_estimate_at(device, 0);
}

static void assert_between(double value, double least, double most)
{
    if (!(value >= least && value <= most))
        fail_msg("%g is not from %g to %g", value, least, most);
}

static char *report(lk_status (*write)(lk_device *, FILE *))
{
    static char *text;
    size_t bytes;
    free(text);
    FILE *file = open_memstream(&text, &bytes);
    OK(write(device, file));
    fclose(file);
    return text;
}

TEST(only_a_run_changes_memory)
{
    float in[1024] = {1, 2, 3}, out[1024];
    test_args args = {.in = on_device(in, sizeof in), .out = on_device(NULL, sizeof out)};
    lk_estimate alone = model(&copy_tiles, 1, args);
    fetch(out, args.out, sizeof out);
    assert_true(out[2] == 0);
    OK(lk_model_launches(device, LK_MODEL_AND_RUN));
    assert_null(lk_estimate_at(device, 0));
    OK(try_launch(&copy_tiles, 1, args));
    OK(try_launch(&copy_tiles, 1, args));
    fetch(out, args.out, sizeof out);
    assert_true(out[2] == 3);
    OK(lk_model_launches(device, LK_MODEL_OFF));
    OK(try_launch(&copy_tiles, 1, args));
    const lk_estimate *both = lk_estimate_at(device, 0);
    assert_string_equal(both->kernel, "copy_tiles");
    assert_string_equal(both->product, arch->product);
    assert_true(both->launches == 2 && both->blocks == 1 && both->cycles == 2 * alone.cycles);
}

TEST(a_large_copy_takes_the_time_of_its_bytes)
{
    enum { BLOCKS = 1 << 18 };
    test_args args = {.in = untouched(BLOCKS * 4096L), .out = untouched(BLOCKS * 4096L)};
    double at_peak = 2 * 4096.0 * BLOCKS / arch->gigabytes_per_second * 1e-9;
    lk_estimate copy = model(&copy_tiles, BLOCKS, args);
    assert_between(copy.seconds / at_peak, 1, 1.7);
    assert_string_equal(copy.limit, "memory");
    args.mode = 1; /* The caches serve the reads, so only the writes are left. */
    assert_between(model(&copy_tiles, BLOCKS, args).seconds / at_peak, 0.5,
                   0.8 * copy.seconds / at_peak);
    OK(lk_free(device, (void *)args.in));
    OK(lk_free(device, args.out));
}

TEST(a_chain_of_loads_waits_at_its_line)
{
    enum { LINKS = 4000, STRIDE = 64 };
    static int near[STRIDE], far[(LINKS + 1) * STRIDE];
    for (int i = 0; i < LINKS * STRIDE; i++)
        far[i] = i + STRIDE;
    test_args args = {.in = on_device(near, sizeof near), .out = untouched(256), .n = LINKS};
    double hit = model(&chase, 1, args).cycles / LINKS;
    args.in = on_device(far, sizeof far);
    double miss = model(&chase, 1, args).cycles / LINKS;
    /* An MI308X was measured at 100 cycles from L1, and an RX 7900 XT at 551 from memory. */
    assert_between(hit, 80, 160);
    assert_between(miss, 400, 1500);
    const lk_estimate_line *line = lk_estimate_line_at(device, 0, 0);
    assert_contains(line->location, "model_kernels.c:21");
    assert_between(line->memory, 0.9, 1);
    double total = 0;
    for (int i = 0; (line = lk_estimate_line_at(device, 0, i)); i++)
        total +=
            line->issuing + line->matrix + line->vector + line->lds + line->memory + line->barrier;
    assert_between(total, 0.999, 1.001);
    assert_contains(report(lk_model_print), "may depend on what the tensors hold");
}

TEST(a_long_loop_takes_as_long_as_its_iterations)
{
    test_args args = {.out = untouched(256)};
    double cycles[3];
    for (int i = 0; i < 3; i++) {
        args.n = (int64_t[]){32, 96, 1000032}[i];
        cycles[i] = model(&count_steps, 1, args).cycles;
    }
    /* The first two are short enough to be timed whole. */
    assert_between((cycles[2] - cycles[0]) / 1e6 / ((cycles[1] - cycles[0]) / 64), 0.98, 1.02);
    assert_null(strstr(report(lk_model_print), "tensors hold"));
}

TEST(an_uneven_grid_ends_with_its_longest_block)
{
    test_args args = {.out = untouched(256), .n = 40000};
    double longest = model(&count_steps, 1, args).cycles;
    args.n = 2000;
    args.mode = 1;
    assert_between(model(&count_steps, 20, args).cycles / longest, 0.98, 1.02);
    /* On one unit the blocks take turns, and together they are 2,000 times the longest. */
    OK(lk_model_part(device, 1, 0, 0));
    args.n = 10;
    double uneven = model(&count_steps, 3999, args).cycles;
    args = (test_args){.out = args.out, .n = 20000};
    assert_between(uneven / model(&count_steps, 3999, args).cycles, 0.95, 1.1);
    OK(lk_model_part(device, 0, 0, 0));
}

TEST(the_part_can_be_another)
{
    test_args args = {.out = untouched(256), .n = 4000};
    OK(lk_model_part(device, 4, 2, 1000));
    lk_estimate few = model(&count_steps, 4096, args);
    assert_between(few.cycles / few.seconds, 0.999e9, 1.001e9);
    OK(lk_model_part(device, 16, 2, 1000));
    assert_between(few.seconds / model(&count_steps, 4096, args).seconds, 3.8, 4.1);
    FAILS(lk_model_part(device, -1, 0, 0), LK_ERROR_INVALID_ARGUMENT, "compute units");
    FAILS(lk_model_part(device, 4, 5, 0), LK_ERROR_INVALID_ARGUMENT, "chiplets");
    FAILS(lk_model_part(device, 0, 0, 2), LK_ERROR_INVALID_ARGUMENT, "MHz");
    OK(lk_model_part(device, 0, 0, 0));
}

TEST(a_wait_for_another_block_ends_and_its_atomics_are_undone)
{
    int counters[2] = {5, 0};
    test_args args = {.out = on_device(counters, sizeof counters)};
    assert_between(model(&take_turns, 8, args).seconds, 0, 1e-4);
    assert_contains(report(lk_model_print), "waits for other blocks");
    fetch(counters, args.out, sizeof counters);
    assert_true(counters[0] == 5 && counters[1] == 0);
}

TEST(addresses_are_followed_through_masks_and_lds)
{
    int places[128] = {0};
    test_args args = {.in = on_device(places, sizeof places), .out = untouched(512)};
    model(&gather_through_lds, 1, args);
    places[77] = 1 << 29;
    args.in = on_device(places, sizeof places);
    FAILS(try_launch(&gather_through_lds, 1, args), LK_ERROR_UNSUPPORTED,
          "cannot be modelled: memory fault");
}

TEST(what_cannot_be_modelled_is_refused)
{
    lk_device *emulator;
    OK(lk_device_open("emu:gfx942", &emulator));
    FAILS(lk_model_launches(emulator, LK_MODEL_ONLY), LK_ERROR_UNSUPPORTED, "use sim:gfx942");
    assert_null(lk_estimate_at(emulator, 0));
    lk_device_close(emulator);
    FAILS(lk_model_launches(NULL, LK_MODEL_ONLY), LK_ERROR_INVALID_ARGUMENT, "NULL");
    FAILS(lk_model_launches(device, (lk_model_mode)3), LK_ERROR_INVALID_ARGUMENT, "lk_model_mode");
    OK(lk_model_launches(device, LK_MODEL_ONLY));
    OK(lk_emulator_check(device, true));
    FAILS(try_launch(&take_turns, 1, (test_args){0}), LK_ERROR_INVALID_ARGUMENT, "check and model");
    OK(lk_emulator_check(device, false));
    assert_null(lk_estimate_line_at(device, 0, 0));
}

int main(int argc, char **argv)
{
    if (argc != 2 || lk_device_open(argv[1], &device) != LK_OK)
        return 1;
    arch = lki_arch_named(lk_device_describe(device)->arch);
    const struct CMUnitTest tests[] = {T(only_a_run_changes_memory),
                                       T(a_large_copy_takes_the_time_of_its_bytes),
                                       T(a_chain_of_loads_waits_at_its_line),
                                       T(a_long_loop_takes_as_long_as_its_iterations),
                                       T(an_uneven_grid_ends_with_its_longest_block),
                                       T(the_part_can_be_another),
                                       T(a_wait_for_another_block_ends_and_its_atomics_are_undone),
                                       T(addresses_are_followed_through_masks_and_lds),
                                       T(what_cannot_be_modelled_is_refused)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    lk_device_close(device);
    return failures;
}
