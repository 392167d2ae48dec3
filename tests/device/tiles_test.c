#include "harness.h"

LK_DECLARE_KERNEL(copy_by_block);
LK_DECLARE_KERNEL(copy_async);
LK_DECLARE_KERNEL(window_sums);

static const float *ramp(void)
{
    static float values[41 * 40];
    for (int i = 0; i < COUNT(values); i++)
        values[i] = (float)(i + 1);
    return on_device(values, sizeof values);
}

TEST(tiles_copy_with_ragged_edges)
{
    const float *in = ramp();
    for (int trial = 0; trial < 60; trial++) {
        int rows = (int)pick(0, 40), columns = trial % 2 ? (int)pick(0, 40) : 4 * (int)pick(0, 10),
            skew = trial % 5 == 0;
        float plain[32][32] = {0}, swizzled[32][32] = {0};
        test_args args = {.in = in + skew, .n = rows, .mode = columns};
        run(&copy_by_block, 1, plain, sizeof plain, args);
        run(&copy_async, 1, swizzled, sizeof swizzled, args);
        for (int r = 0; r < 32; r++)
            for (int c = 0; c < 32; c++) {
                int expected = r < rows && c < columns ? r * 40 + c + 1 + skew : 0;
                assert_int_equal((int)plain[r][c], -expected);
                assert_int_equal((int)swizzled[r][(c / 4 ^ r % 8) * 4 + c % 4], expected);
            }
    }
}

TEST(validity_reaches_the_buffer)
{
    float out[32] = {0};
    run(&window_sums, 1, out, sizeof out, (test_args){.in = ramp(), .n = 5});
    for (int i = 0; i < 32; i++) {
        int centre = i / 8 * 40 + i % 8 + 1;
        assert_int_equal((int)out[i], i == 31 ? 0
                                              : centre + (i % 8 > 0 ? centre - 1 : 0) +
                                                    (i % 8 < 7 ? centre + 1 : 0));
    }
}

DEVICE_TESTS(T(tiles_copy_with_ragged_edges), T(validity_reaches_the_buffer))
