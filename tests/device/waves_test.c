#include "harness.h"
#include "waves.h"

#include <stdlib.h>

LK_DECLARE_KERNEL(shuffles);
LK_DECLARE_KERNEL(wave_collectives);
LK_DECLARE_KERNEL(block_collectives);
LK_DECLARE_KERNEL(known_dpp_sequences);

static int in[THREADS];
static int64_t out[ROWS][THREADS];

static void run_on_random_values(const lk_kernel *kernel)
{
    for (int t = 0; t < THREADS; t++)
        in[t] = (int)pick(-20, 20);
    memset(out, 0, sizeof out);
    run(kernel, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in), .n = 3});
}

static int sum_of(int first, int end)
{
    int sum = 0;
    for (int t = first; t < end; t++)
        sum += in[t];
    return sum;
}

static uint32_t composed(int first, int end)
{
    uint32_t b = 0;
    for (int t = first; t < end; t++)
        b = b * 3 + (uint32_t)in[t];
    return b;
}

TEST(shuffles_and_votes)
{
    run_on_random_values(&shuffles);
    for (int t = 0; t < THREADS; t++) {
        int lane = t % wave_size, wave = t - lane;
        int64_t source = t / 32 * 32 + lane * 7 % 32;
        assert_int_equal(out[0][t], lane + 16 < wave_size ? t + 16 : t);
        assert_int_equal(out[1][t], t % 8 >= 3 ? t - 3 : t);
        assert_int_equal(out[2][t], wave + wave_size - 1);
        assert_int_equal(out[3][t], source << 32 | source);
        assert_int_equal(out[4][t], t ^ 5);
        assert_int_equal(out[5][t], INT64_C(1) << (wave_size == 64 ? 40 : 8));
        assert_int_equal(out[6][t], UINT64_C(0x9249249249249249) & UINT64_C(15) << lane / 4 * 4);
        assert_int_equal(out[7][t], (wave == 64) + 2 * (wave != 128));
        assert_int_equal(out[8][t], wave + 3);
        assert_int_equal(out[9][t], wave == wave_size ? t ^ 1 : 0);
        assert_int_equal(out[10][t], lane / 16 == 1 ? wave + 18 : 0);
        assert_int_equal(out[11][t], lane >= 3 ? wave + 3 : 0);
    }
}

TEST(reductions_and_scans_of_groups)
{
    run_on_random_values(&wave_collectives);
    for (int t = 0; t < THREADS; t++) {
        int wave = t - t % wave_size, least = 99, best = wave, largest = 0, alike = 0;
        int64_t product = 1;
        for (int other = wave; other < wave + wave_size; other++) {
            least = other / 32 == t / 32 && in[other] < least ? in[other] : least;
            product *= other / 8 == t / 8 ? in[other] : 1;
            best = in[other] > in[best] ? other : best;
            largest = other / 4 == t / 4 && other <= t && abs(in[other]) > largest ? abs(in[other])
                                                                                   : largest;
            alike += (in[t] > 0 ? in[other] > 0 : in[other] <= 0 && other < t) ? in[other] : 0;
        }
        assert_int_equal(out[0][t], wave_size == 64 ? 2016 : 496);
        assert_int_equal(out[1][t], least);
        assert_int_equal(out[2][t], product);
        assert_int_equal(out[3][t], abs(in[t]) > abs(in[t ^ 1]) ? abs(in[t]) : abs(in[t ^ 1]));
        assert_int_equal(out[4][t], best);
        assert_int_equal(out[5][t], composed(wave, t + 1));
        assert_int_equal(out[6][t], sum_of(t / 32 * 32, t));
        assert_int_equal(out[7][t], largest);
        assert_int_equal(out[8][t], alike);
    }
}

TEST(block_collectives_reuse_their_lds)
{
    run_on_random_values(&block_collectives);
    double mean = sum_of(0, THREADS) / (double)THREADS, variance = 0;
    for (int t = 0; t < THREADS; t++)
        variance += (in[t] - mean) * (in[t] - mean) / THREADS;
    for (int t = 0; t < THREADS; t++) {
        assert_int_equal(out[0][t], 255);
        assert_int_equal(out[1][t], 32640);
        assert_int_equal(out[2][t], composed(0, t + 1));
        assert_int_equal(out[3][t], composed(0, THREADS));
        assert_int_equal(out[4][t], sum_of(0, t));
        assert_int_equal(out[5][t], sum_of(0, THREADS));
        /* Floats near a million are 1/16 apart; a sum of squares would be off by thousands. */
        assert_float_equal((double)out[6][t] / 1000, mean, 0.2);
        assert_float_equal((double)out[7][t] / 1000, variance, 0.5);
    }
}

TEST(the_dpp_model_runs_rocprims_sequences)
{
    run_on_random_values(&known_dpp_sequences);
    for (int t = 0; t < THREADS; t++) {
        int wave = t - t % wave_size;
        assert_int_equal(out[0][t], sum_of(wave, wave + wave_size));
        assert_int_equal(out[1][t], sum_of(wave, t + 1));
    }
}

DEVICE_TESTS(T(shuffles_and_votes), T(reductions_and_scans_of_groups),
             T(block_collectives_reuse_their_lds), T(the_dpp_model_runs_rocprims_sequences))
