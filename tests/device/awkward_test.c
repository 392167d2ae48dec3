#include "harness.h"

#include <fenv.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

LK_DECLARE_KERNEL(copy_with_padding);
LK_DECLARE_KERNEL(use_three_of_four);
LK_DECLARE_KERNEL(wait_for_the_grid);
LK_DECLARE_KERNEL(large_block);
LK_DECLARE_KERNEL(add_pairs);
LK_DECLARE_KERNEL(copy_uneven_rows);
LK_DECLARE_KERNEL(many_attributes);

static void *unset(size_t bytes)
{
    void *memory;
    OK(lk_malloc(device, bytes, LK_ALIGN_DEFAULT, &memory));
    return memory;
}

/* Only an unchecked launch on the CPU uses many host threads. */
static void need_host_threads(void)
{
    if (checking || !(emulating || simulating))
        skip();
}

TEST(unset_bytes_that_nothing_uses_are_no_finding)
{
    struct {
        float value;
        uint8_t tag;
    } out[128] = {0};
    run(&copy_with_padding, 1, out, sizeof out, (test_args){.extra = unset(sizeof out)});
    for (int i = 0; i < COUNT(out); i++)
        assert_true(out[i].value == (float)(63 - i % 64) && out[i].tag == 7);

    float sum = 0, *in = unset(16);
    OK(lk_upload(lk_default_stream(device), in, (const float[]){1, 2, 4}, 12));
    run(&use_three_of_four, 1, &sum, sizeof sum, (test_args){.in = in});
    assert_true(sum == 7);
}

TEST(blocks_wait_for_each_other_at_any_thread_count)
{
    need_host_threads();
    static const int threads[] = {1, 2, 3, 5, 7, 24, 63, 100}, blocks[] = {49, 64};
    for (int t = 0; t < COUNT(threads); t++)
        for (int b = 0; b < COUNT(blocks); b++) {
            int arrived = 0;
            OK(lk_emulator_threads(device, threads[t]));
            run(&wait_for_the_grid, blocks[b], &arrived, sizeof arrived, (test_args){0});
            assert_int_equal(arrived, blocks[b]);
        }
    OK(lk_emulator_threads(device, 0));
}

TEST(devices_share_the_room_for_stacks)
{
    need_host_threads();
    lk_device *own = device, *others[3];
    for (int i = 0; i < COUNT(others); i++) {
        int count = 0;
        OK(lk_device_open(lk_device_describe(own)->name, &others[i]));
        device = others[i];
        OK(lk_emulator_threads(device, 64));
        run(&large_block, 128, &count, sizeof count, (test_args){0});
        assert_int_equal(count, 128 * 1024);
    }
    device = own;
    for (int i = 0; i < COUNT(others); i++)
        lk_device_close(others[i]);
}

TEST(the_callers_float_modes_neither_apply_nor_change)
{
    static float pairs[1024][2];
    for (int i = 0; i < COUNT(pairs); i++) {
        pairs[i][0] = i % 2 ? 1e-40F : 1;
        pairs[i][1] = i % 2 ? 1e-40F : 1e-9F;
    }
    fenv_t original;
    fegetenv(&original);
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040); /* flush to zero, and subnormals are zero */
#endif
    run(&add_pairs, COUNT(pairs) / 64, pairs, sizeof pairs, (test_args){0});
    int rounding = fegetround();
    fesetenv(&original);
    assert_int_equal(rounding, FE_UPWARD);
    for (int i = 0; i < COUNT(pairs); i++)
        assert_true(pairs[i][0] == (i % 2 ? 2 * 1e-40F : 1));
}

TEST(a_tile_need_not_be_a_whole_number_of_vectors_wide)
{
    float in[960], out[960] = {0};
    for (int i = 0; i < COUNT(in); i++)
        in[i] = (float)i + 1;
    run(&copy_uneven_rows, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in)});
    assert_memory_equal(in, out, sizeof in);
}

TEST(a_fourth_attribute_counts)
{
    size_t shared_bytes;
    OK(lk_kernel_sizes(&many_attributes, device, NULL, &shared_bytes));
    assert_int_equal(shared_bytes, 512);
}

DEVICE_TESTS(T(unset_bytes_that_nothing_uses_are_no_finding),
             T(blocks_wait_for_each_other_at_any_thread_count),
             T(devices_share_the_room_for_stacks),
             T(the_callers_float_modes_neither_apply_nor_change),
             T(a_tile_need_not_be_a_whole_number_of_vectors_wide), T(a_fourth_attribute_counts))
