#include "harness.h"

/* clang-format off */
#define TYPES(X) X(i32, LK_I32) X(u32, LK_U32) X(i64, LK_I64) X(u64, LK_U64) \
                 X(f32, LK_F32) X(f64, LK_F64) X(f16x2, LK_F16) X(bf16x2, LK_BF16)
/* clang-format on */
#define DECLARE(name, type) LK_DECLARE_KERNEL(atomics_##name);
TYPES(DECLARE)
LK_DECLARE_KERNEL(bitwise);
LK_DECLARE_KERNEL(updates);
LK_DECLARE_KERNEL(locked_count);
LK_DECLARE_KERNEL(released_to_its_block);
LK_DECLARE_KERNEL(locked_by_each_lane);
LK_DECLARE_KERNEL(contend_without_a_lock);
LK_DECLARE_KERNEL(repeat_a_maximum);
LK_DECLARE_KERNEL(flag_in_lds);
LK_DECLARE_KERNEL(grid_barrier);

static void put(void *array, int at, lk_type type, int value)
{
    int bytes = (int)lk_type_bytes(type);
    lki_convert((char *)array + at * bytes, type, bytes, &value, LK_I32, 4, LKI_NEAREST, 0);
}

static int get(const void *array, int at, lk_type type)
{
    int bytes = (int)lk_type_bytes(type), value;
    lki_convert(&value, LK_I32, 4, (const char *)array + at * bytes, type, bytes, LKI_NEAREST, 0);
    return value;
}

/* The values are so small that even bf16 sums them exactly. */
static void try_atomics(const lk_kernel *kernel, lk_type type, bool in_lds)
{
    int halves = lk_type_bytes(type) == 2 ? 2 : 1, threads = in_lds ? 64 : 192, sums[2] = {0};
    bool is_unsigned = type == LK_U32 || type == LK_U64;
    uint64_t in[192], out[70] = {0};
    for (int i = 0; i < threads * halves; i++) {
        int half = i % halves, value = i / halves == 5    ? -3 - half
                                       : i / halves == 60 ? 9 + half
                                                          : (int)pick(0, 1);
        put(in, i, type, value);
        sums[half] += value;
    }
    run(kernel, threads / 64, out, sizeof out,
        (test_args){.in = on_device(in, sizeof in), .mode = in_lds});
    for (int half = 0; half < halves; half++) {
        assert_int_equal(get(out, half, type), sums[half]);
        assert_int_equal(get(out, halves + half, type), sums[half]);
        assert_int_equal(get(out, 2 * halves + half, type), is_unsigned ? 0 : -3 - half);
        assert_int_equal(get(out, 3 * halves + half, type), is_unsigned ? -3 : 9 + half);
        assert_int_equal(get(out, 4 * halves + half, type) + get(out, 5 * halves + half, type),
                         sums[half]);
    }
    for (int i = 6; i < 70; i++)
        assert_int_equal(get(out, i * halves, type), 0);
}

TEST(every_atomic_on_every_type)
{
#define TRY(name, type) \
    try_atomics(&atomics_##name, type, false), try_atomics(&atomics_##name, type, true);
    TYPES(TRY)
}

TEST(bitwise_atomics)
{
    uint64_t in[64], any = 0, odd = 0, ones = UINT64_MAX;
    for (int i = 0; i < COUNT(in); i++) {
        in[i] = UINT64_C(1) << pick(0, 63);
        any |= in[i];
        odd ^= in[i];
    }
    struct {
        uint64_t wide[3][3];
        uint32_t narrow[4];
    } out = {{{ones}, {ones}, {ones}}, {UINT32_MAX}},
      expected = {{{~any, any, odd}, {~any, any, odd}, {~any, any, odd}},
                  {~(uint32_t)any, (uint32_t)any, (uint32_t)odd}};
    run(&bitwise, 1, &out, sizeof out, (test_args){.in = on_device(in, sizeof in)});
    assert_memory_equal(&out, &expected, sizeof out);
}

TEST(updates_in_every_space)
{
    float out[7][5];
    const float expected[7][5] = {{10, 10, 10, 1, 20},  {10, 10, 10, 11, 30}, {10, 10, 10, 11, 30},
                                  {10, 10, 10, 10, 20}, {10, 10, 10, 10, 10}, {10, 10, 10, 11, 40},
                                  {10, 11, 30, 41, 80}};
    for (int i = 0; i < 35; i++)
        out[i / 5][i % 5] = 10;
    run(&updates, 1, out, sizeof out, (test_args){.n = 3});
    assert_memory_equal(out, expected, sizeof out);
}

TEST(a_lock_orders_plain_accesses)
{
    int out[2] = {0};
    run(&locked_count, 50, out, sizeof out, (test_args){0});
    assert_int_equal(out[1], 50 * 128);
    /* RDNA's fence for a block is the very instructions of a release to the device. */
    if (checking && (emulating || wave_size == 64))
        FAILS(try_launch(&released_to_its_block, 2, (test_args){.out = on_device(NULL, 8)}),
              LK_ERROR_KERNEL, "global race");
}

TEST(lanes_of_an_amd_wave_cannot_wait_for_each_other)
{
    if (!arch_is_like("sm_90") && !emulating && !simulating)
        skip(); /* the GPU would hang */
    for (int mode = 0; mode < 3; mode++) {
        int out[3] = {0};
        if (arch_is_like("sm_90")) {
            run(&locked_by_each_lane, 5, out, sizeof out, (test_args){.mode = mode});
            assert_int_equal(out[1], 40);
        } else {
            FAILS(try_launch(&locked_by_each_lane, 1,
                             (test_args){.out = on_device(NULL, 12), .mode = mode}),
                  LK_ERROR_KERNEL, "deadlock");
        }
    }
}

TEST(lanes_may_contend_and_spin_together)
{
    int out[2] = {0};
    run(&contend_without_a_lock, 2, out, sizeof out, (test_args){0});
    assert_int_equal(out[0], 2 * 2 * 96);
    assert_int_equal(out[1], 3 * 2 * 96);
    run(&flag_in_lds, 1, out, sizeof out, (test_args){.n = 77});
    assert_int_equal(out[0], 77);
}

TEST(blocks_can_wait_for_later_ones)
{
    int out[12 * 64] = {0};
    run(&grid_barrier, 12, out, sizeof out,
        (test_args){.in = on_device(NULL, 4), .extra = on_device(NULL, sizeof out)});
    for (int i = 0; i < COUNT(out); i++)
        assert_int_equal(out[i], 66);
    test_args unfenced = {on_device(NULL, sizeof out), on_device(NULL, 4),
                          on_device(NULL, sizeof out), 0, 1};
    if (checking)
        FAILS(try_launch(&grid_barrier, 12, unfenced), LK_ERROR_KERNEL,
              "global race (read after write)");
}

TEST(a_lane_that_has_ended_holds_nobody_back)
{
    int largest = 0;
    run(&repeat_a_maximum, 1, &largest, sizeof largest, (test_args){0});
    assert_int_equal(largest, 63);
}

TEST(some_global_float_adds_flush_subnormals)
{
    uint32_t least[64];
    for (int i = 0; i < 64; i++)
        least[i] = 1; /* the bits of FLT_TRUE_MIN */
    for (int in_lds = 0; in_lds < 2; in_lds++) {
        uint32_t out[70] = {0};
        run(&atomics_f32, 1, out, sizeof out,
            (test_args){.in = on_device(least, sizeof least), .mode = in_lds});
        assert_int_equal(out[0], !in_lds && arch_is_like("sm_90") ? 0 : 64);
        assert_int_equal(out[1],
                         !in_lds && (arch_is_like("sm_90") || arch_is_like("gfx90a")) ? 0 : 64);
    }
}

DEVICE_TESTS(T(every_atomic_on_every_type), T(some_global_float_adds_flush_subnormals),
             T(bitwise_atomics), T(updates_in_every_space), T(a_lock_orders_plain_accesses),
             T(lanes_of_an_amd_wave_cannot_wait_for_each_other),
             T(lanes_may_contend_and_spin_together), T(blocks_can_wait_for_later_ones),
             T(a_lane_that_has_ended_holds_nobody_back))
