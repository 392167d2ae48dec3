#include "buffers.h"
#include "harness.h"

#define DECLARE(name, T, W) LK_DECLARE_KERNEL(name);
PROBES(DECLARE)
LK_DECLARE_KERNEL(across_the_end);
LK_DECLARE_KERNEL(fast_forms);
LK_DECLARE_KERNEL(far_row);
LK_DECLARE_KERNEL(carved);
LK_DECLARE_KERNEL(spaces_and_registers);
LK_DECLARE_KERNEL(grid_position);

enum { CASES = 2000, UNTOUCHED = 0xEE };

static probe random_probe(int element, int width)
{
    static const lk_space spaces[] = {LK_SPACE_GLOBAL, LK_SPACE_GLOBAL, LK_SPACE_CONSTANT,
                                      LK_SPACE_SHARED, LK_SPACE_LOCAL};
    const int64_t far[] = {(INT64_C(1) << 32) / element,
                           -(INT64_C(1) << 32) / element,
                           INT64_C(1) << 32,
                           INT64_MIN + 64,
                           INT64_MAX - 64,
                           INT64_C(1) << 61};
    probe p = {.size = (int)pick(0, ELEMENTS),
               .skew = (int)pick(0, 3),
               .space = spaces[pick(0, 4)],
               .has_invalid = pick(0, 1)};
    p.count = pick(0, 1) ? 64 : (int)pick(-1, width);
    if (p.space == LK_SPACE_LOCAL || p.space == LK_SPACE_SHARED)
        p.size = ELEMENTS;
    p.at = pick(-width - 1, p.size + 1) + (pick(0, 5) ? 0 : far[pick(0, 5)]);
    if (p.space == LK_SPACE_SHARED && p.count > 0)
        p.at = pick(0, p.size - width);
    return p;
}

static void hold_against_a_loop(const lk_kernel *kernel, int element, int width)
{
    static probe probes[CASES];
    static uint8_t out[CASES][REGION], in[(ELEMENTS + 12) * 8];
    for (int i = 0; i < COUNT(in); i++)
        in[i] = (uint8_t)(8 + i % 100); /* no NaN among them */
    for (int i = 0; i < CASES; i++)
        probes[i] = random_probe(element, width);
    memset(out, UNTOUCHED, sizeof out);
    run(kernel, CASES, out, sizeof out,
        (test_args){.in = on_device(in, sizeof in), .extra = on_device(probes, sizeof probes)});

    for (int c = 0; c < CASES; c++) {
        probe p = probes[c];
        uint8_t expected[REGION], *memory = expected + p.skew * element;
        const uint8_t *source = in + p.skew * element;
        memset(expected, UNTOUCHED, sizeof expected);
        memset(expected + LOADED_AT, p.has_invalid ? INVALID_BYTE : 0,
               (size_t)width * (size_t)element);
        if (p.space == LK_SPACE_SHARED || p.space == LK_SPACE_LOCAL)
            memcpy(memory, source, (size_t)p.size * (size_t)element);
        for (int i = 0; i < width && i < p.count; i++)
            if (p.at + i >= 0 && p.at + i < p.size) {
                memcpy(expected + LOADED_AT + i * element, source + (p.at + i) * element,
                       (size_t)element);
                memcpy(memory + (p.at + i) * element, source + (ELEMENTS + i) * element,
                       (size_t)element);
            }
        if (memcmp(out[c], expected, REGION) != 0)
            fail_msg("%s: %s, at %lld of %d, count %d, skew %d", lk_kernel_name(kernel),
                     lk_space_name(p.space), (long long)p.at, p.size, p.count, p.skew);
    }
}

TEST(accesses_are_exact_in_every_space)
{
#define HOLD(name, T, W) hold_against_a_loop(&name, sizeof(T), W);
    PROBES(HOLD)
}

TEST(a_vector_across_the_end_keeps_its_last_element)
{
    uint16_t in[4] = {1, 2, 3, 4}, out[8] = {0}, exact[4] = {1, 2, 3, 0}, bare[4] = {1, 2, 0, 0};
    run(&across_the_end, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in)});
    assert_memory_equal(out, exact, sizeof exact);
    if (!arch_is_like("sm_90"))
        assert_memory_equal(out + 4, bare, sizeof bare);
}

TEST(fast_forms_add_the_scalar_offset_and_mask)
{
    float in[40], out[64] = {0};
    for (int i = 0; i < 40; i++)
        in[i] = (float)(100 + i);
    run(&fast_forms, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in), .n = 40});
    for (int i = 0; i < 64; i++)
        assert_int_equal((int)out[i], i / 4 == 1 ? 7 : i < 32 ? 108 + i : i < 36 ? 9 : 0);
}

TEST(a_window_reaches_past_4_gib)
{
    const size_t row_starts = 4294975488;
    uint16_t wrapped = 1, wanted = 2, out[3] = {9, 9, 9};
    void *tensor;
    OK(lk_malloc(device, row_starts + 24576, LK_ALIGN_DEFAULT, &tensor));
    OK(lk_upload(lk_default_stream(device), (char *)tensor + (uint32_t)row_starts, &wrapped, 2));
    OK(lk_upload(lk_default_stream(device), (char *)tensor + row_starts, &wanted, 2));
    run(&far_row, 1, out, sizeof out, (test_args){.in = tensor, .n = 174763});
    assert_memory_equal(out, ((uint16_t[]){2, 0, 0}), sizeof out);
    if (checking && emulating) /* machine code knows nothing of bindings */
        FAILS(try_launch(&far_row, 1, (test_args){on_device(NULL, 6), tensor, NULL, 174763, 1}),
              LK_ERROR_KERNEL, "beyond a buffer's reach");
    OK(lk_free(device, tensor));
}

TEST(parts_of_the_arena_are_aligned)
{
    int out[3];
    size_t least;
    test_args args = {.out = on_device(NULL, sizeof out), .n = 15000};
    OK(lk_launch_shared(lk_default_stream(device), &carved, lk_grid_1d(1), 128 + 60000, &args,
                        sizeof args));
    fetch(out, args.out, sizeof out);
    assert_memory_equal(out, ((int[]){64, 128, 5}), sizeof out);
    OK(lk_kernel_sizes(&carved, device, NULL, &least));
    assert_int_equal(least, 128);
    FAILS(lk_launch_shared(lk_default_stream(device), &carved, lk_grid_1d(1), 1 << 20, &args,
                           sizeof args),
          LK_ERROR_INVALID_ARGUMENT, "1048576 bytes of LDS are over");
}

TEST(spaces_choose_the_implementation)
{
    float out[8] = {0};
    run(&spaces_and_registers, 1, out, sizeof out, (test_args){.n = 10});
    /* The registers end as 5, 10, 3, 4, 5, 10, with weights 6 down to 1. */
    assert_memory_equal(out, ((float[]){8, -3, 11, 24, 124, 0, 1, 0}), sizeof out);
}

TEST(grids_have_three_dimensions_and_limits)
{
    static int out[30][70];
    lk_stream *stream = lk_default_stream(device);
    test_args args = {.out = on_device(NULL, sizeof out)};
    OK(lk_launch(stream, &grid_position, lk_grid_3d(2, 3, 5), &args, sizeof args));
    fetch(out, args.out, sizeof out);
    for (int i = 0; i < 30 * 70; i++)
        assert_int_equal(out[i / 70][i % 70], (i / 70 * 1000 + i % 70) * 5);
    const lk_grid bad[] = {
        {0, 1, 1}, {1, -1, 1}, {1, 65536, 1}, {1, 1, 65536}, {UINT32_MAX / 70 + 1, 1, 1}};
    for (int i = 0; i < COUNT(bad); i++)
        FAILS(lk_launch(stream, &grid_position, bad[i], &args, sizeof args),
              LK_ERROR_INVALID_ARGUMENT, "grid");
    FAILS(lk_launch(stream, &grid_position, lk_grid_1d(1), &args, 8), LK_ERROR_INVALID_ARGUMENT,
          "takes 40 bytes of arguments, not 8");
}

DEVICE_TESTS(T(accesses_are_exact_in_every_space),
             T(a_vector_across_the_end_keeps_its_last_element),
             T(fast_forms_add_the_scalar_offset_and_mask), T(a_window_reaches_past_4_gib),
             T(parts_of_the_arena_are_aligned), T(spaces_choose_the_implementation),
             T(grids_have_three_dimensions_and_limits))
