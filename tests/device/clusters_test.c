#include "harness.h"

LK_DECLARE_KERNEL(pass_round);

TEST(blocks_reach_each_others_lds)
{
    static int out[30][64][4];
    if (!arch_is_like("sm_90")) {
        FAILS(try_launch(&pass_round, 3, (test_args){0}), LK_ERROR_UNSUPPORTED, "LK_ONLY_FOR");
        return;
    }
    run(&pass_round, 30, out, sizeof out, (test_args){.n = 4});
    for (int block = 0; block < 30; block++)
        for (int thread = 0; thread < 64; thread++) {
            int origin = (block + 1) % 3; /* five steps back */
            assert_memory_equal(out[block][thread],
                                ((int[]){block / 3 * 3 + origin, thread, origin, 3}), 16);
        }
    FAILS(try_launch(&pass_round, 4, (test_args){0}), LK_ERROR_INVALID_ARGUMENT,
          "whole clusters of 3");
}

DEVICE_TESTS(T(blocks_reach_each_others_lds))
