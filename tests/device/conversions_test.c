/* Kernels convert as the host does, which test_convert.py and test_mx.py hold to ml_dtypes. */
#include "conversions.h"
#include "harness.h"

#include <math.h>

LK_DECLARE_KERNEL(runs);
LK_DECLARE_KERNEL(chains);
LK_DECLARE_KERNEL(blocks);

enum { THREADS = 4096, N = RUN * THREADS };
static float in[N];

/* Every sign and exponent, with mantissas at and beside the ties of each format. */
static const void *samples(void)
{
    static const uint32_t ties[] = {0,        0x1000,   0x3000,   0x8000,   0x18000,
                                    0x80000,  0x100000, 0x300000, 0x680000, 0x700000,
                                    0x780000, 0x7F8000, 0x7FF000};
    for (uint32_t i = 0; i < N; i++) {
        uint32_t kind = i / 512, tie = ties[kind / 3 % COUNT(ties)];
        uint32_t mantissa = kind / 3 < COUNT(ties) ? tie + kind % 3 - 1 : lk_random(1, i);
        in[i] = lki_float_of(i << 23 | (mantissa & 0x7FFFFF));
    }
    return on_device(in, sizeof in);
}

#define CHECK_RUNS(T)                                                                             \
    run(&runs, THREADS / 64, out, sizeof out, (test_args){.in = given, .mode = LK_TYPE_OF(T)});   \
    for (int i = 0; i < N; i++) {                                                                 \
        const converted *got = &out[i / RUN];                                                     \
        T nearest = {got->nearest[i % RUN]}, saturated = {got->saturated[i % RUN]};               \
        float expected = lk_to_f32(LK_CONVERT(T, in[i]));                                         \
        assert_same(#T, in[i], lk_to_f32(nearest), expected);                                     \
        assert_same(#T, in[i], got->widened[i % RUN], expected);                                  \
        assert_same(#T, in[i], lk_to_f32(saturated), lk_to_f32(LK_CONVERT_SATURATING(T, in[i]))); \
    }

static void assert_same(const char *type, float given, float got, float expected)
{
    if (isnan(expected) ? !isnan(got) : lki_bits_of(got) != lki_bits_of(expected))
        fail_msg("0x%08x as %s is %a, not %a", lki_bits_of(given), type, got, expected);
}

TEST(runs_convert_as_single_values_do)
{
    static converted out[THREADS];
    const void *given = samples();
    CHECK_RUNS(lk_f16)
    CHECK_RUNS(lk_bf16)
    CHECK_RUNS(lk_e4m3)
    CHECK_RUNS(lk_e5m2)
    CHECK_RUNS(lk_e4m3fnuz)
    CHECK_RUNS(lk_e5m2fnuz)
}

TEST(a_pair_has_even_the_nans_of_single_values)
{
    static uint16_t out[N / 2][2][4];
    run(&chains, N / 2 / 64, out, sizeof out, (test_args){.in = samples()});
    for (int i = 0; i < N / 2; i++)
        assert_memory_equal(out[i][0], out[i][1], sizeof out[i][0]);
}

TEST(blocks_are_quantised_as_on_the_host)
{
    static quantised out[N / LK_MX_BLOCK];
    for (int i = 0; i < N; i++)
        in[i] =
            i % 3 ? (float)pick(-1000, 1000) / (i % 2 ? 32 : 256) : lki_float_of(lk_random(2, i));
    run(&blocks, COUNT(out) / 64, out, sizeof out, (test_args){.in = on_device(in, sizeof in)});
    for (int i = 0; i < COUNT(out); i++) {
        quantised expected = quantise(in + LK_MX_BLOCK * i, i % LK_MX_BLOCK);
        assert_memory_equal(&out[i], &expected, sizeof expected);
    }
}

DEVICE_TESTS(T(runs_convert_as_single_values_do), T(a_pair_has_even_the_nans_of_single_values),
             T(blocks_are_quantised_as_on_the_host))
