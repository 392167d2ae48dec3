/* On sim: with checking, each of these fails if its remedy is taken out. */
#include "harness.h"

LK_DECLARE_KERNEL(count_through_a_pointer);
LK_DECLARE_KERNEL(store_then_scale);
LK_DECLARE_KERNEL(clamped_sum);
LK_DECLARE_KERNEL(load_some_halves);
LK_DECLARE_KERNEL(copy_askew);

TEST(a_load_after_a_fence_is_fresh)
{
    int out[3] = {0};
    run(&count_through_a_pointer, 20, out, sizeof out, (test_args){0});
    assert_in_range(out[1], 1, 20);
    assert_int_equal(out[1], out[2]);
}

TEST(a_store_keeps_its_data)
{
    float in[256], out[8][256] = {0};
    for (int i = 0; i < 256; i++)
        in[i] = (float)i;
    run(&store_then_scale, 1, out, sizeof out,
        (test_args){.in = on_device(in, sizeof in), .n = 256, .mode = 2});
    for (int i = 0; i < 8 * 256; i++)
        assert_int_equal((int)out[i / 256][i % 256], i % 256 << i / 256);
}

TEST(a_reduction_of_narrow_values_is_legal_code)
{
    int16_t in[64], out[64] = {0};
    for (int i = 0; i < 64; i++)
        in[i] = -20;
    run(&clamped_sum, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in)});
    for (int i = 0; i < wave_size; i++)
        assert_int_equal(out[i], wave_size == 64 ? -1000 : -640);
}

TEST(a_uniform_half_is_loaded)
{
    uint16_t in[58] = {[38] = 1, 2, 3, 4, 5, 6, 7, 8, 9};
    const uint32_t digits[12] = {0,         100000000, 120000000, 123000000, 123400000, 123450000,
                                 123456000, 123456700, 123456780, 123456789, 123456789, 123456789};
    uint32_t out[64] = {0};
    run(&load_some_halves, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in)});
    for (int i = 0; i < 64; i++)
        assert_int_equal(out[i], digits[i % 12]);
}

TEST(vectors_keep_their_alignment)
{
    uint16_t in[513], out[513] = {0};
    for (int i = 0; i < 513; i++)
        in[i] = (uint16_t)i;
    run(&copy_askew, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in), .n = 1});
    assert_memory_equal(out, in, sizeof in);
}

DEVICE_TESTS(T(a_load_after_a_fence_is_fresh), T(a_store_keeps_its_data),
             T(a_reduction_of_narrow_values_is_legal_code), T(a_uniform_half_is_loaded),
             T(vectors_keep_their_alignment))
