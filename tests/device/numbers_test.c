#include "harness.h"

#include <float.h>
#include <math.h>

LK_DECLARE_KERNEL(functions);
LK_DECLARE_KERNEL(angles_and_roots);
LK_DECLARE_KERNEL(roundings);
LK_DECLARE_KERNEL(extremes);
LK_DECLARE_KERNEL(quotients);

enum { N = 1 << 15 };

TEST(functions_keep_their_stated_error)
{
    static const float specials[] = {0,   -0.0F,   1,       -1,           INFINITY, -INFINITY,
                                     NAN, FLT_MAX, FLT_MIN, FLT_TRUE_MIN, 88.7F,    -103};
    static const double ulps[6] = {4, 2, 2, 2, 4, 3};
    static float in[N], out[N][6];
    for (int i = 0; i < N; i++) {
        uint32_t bits = lk_random(1, (uint64_t)i);
        memcpy(&in[i], &bits, 4);
        in[i] = i < COUNT(specials) ? specials[i]
                : i % 2             ? in[i]
                                    : (float)(bits * 0x1p-31 - 1) * (i % 4 ? 2 : 100);
    }
    run(&functions, N / 64, out, sizeof out, (test_args){.in = on_device(in, sizeof in), .n = N});
    for (int i = 0; i < N; i++) {
        double x = in[i], exact[6] = {exp(x), exp2(x), log(x), 1 / sqrt(x), tanh(x), erf(x)};
        for (int f = 0; f < 6; f++) {
            float nearest = (float)exact[f];
            double ulp =
                fmax(ldexp(1, (nearest == 0 || !isfinite(nearest) ? -999 : ilogb(exact[f])) - 23),
                     FLT_TRUE_MIN);
            bool same = out[i][f] == nearest || (isnan(nearest) && isnan(out[i][f]));
            if (!same && !(fabs(out[i][f] - exact[f]) <= ulps[f] * ulp))
                fail_msg("function %d of %a is %a, not %a", f, x, out[i][f], exact[f]);
        }
    }
}

TEST(sines_stay_accurate_at_large_angles)
{
    static float in[N] = {INFINITY, NAN, 0x1p29F}, out[N][4];
    for (int i = 3; i < N; i++)
        in[i] = ldexpf((float)(lk_random(2, (uint64_t)i) * 0x1p-31 - 1), i % 40 - 11);
    run(&angles_and_roots, N / 64, out, sizeof out,
        (test_args){.in = on_device(in, sizeof in), .n = N});
    for (int i = 0; i < 3; i++)
        assert_true(isnan(out[i][0]) && isnan(out[i][1]));
    for (int i = 3; i < N; i++) {
        double x = in[i];
        assert_true(fabs(out[i][0] - sin(x)) <= 2e-7 && fabs(out[i][1] - cos(x)) <= 2e-7);
        assert_true(fabs(out[i][2] - sqrt(fabs(x))) <= 0x1p-23 * out[i][2] &&
                    out[i][3] == floor(x));
    }
}

static const struct {
    lk_type type;
    float largest, step; /* the step from 1 to the next value */
} formats[] = {{LK_F16, 65504, 0x1p-10F},  {LK_BF16, 0x1.FEp127F, 0x1p-7F},
               {LK_E4M3, 448, 0.125F},     {LK_E5M2, 57344, 0.25F},
               {LK_E4M3FNUZ, 240, 0.125F}, {LK_E5M2FNUZ, 57344, 0.25F}};

TEST(saturation_and_stochastic_rounding)
{
    static float in[4096], out[4096][2], again[4096][2];
    for (int f = 0; f < COUNT(formats); f++) {
        float largest = formats[f].largest, step = formats[f].step;
        const float specials[] = {INFINITY, -FLT_MAX, largest, NAN, 1.5F, 0},
                    expected[] = {largest, -largest, largest, NAN, 1.5F, 0};
        for (int i = 0; i < COUNT(in); i++)
            in[i] = i < 6 ? specials[i] : -(1 + step / 4);
        test_args args = {.in = on_device(in, sizeof in), .n = 1, .mode = formats[f].type};
        run(&roundings, 64, out, sizeof out, args);
        int away = 0;
        for (int i = 0; i < COUNT(in); i++) {
            if (i < 6) {
                assert_true(i == 3 ? isnan(out[i][0]) && isnan(out[i][1])
                                   : out[i][0] == expected[i] && out[i][1] == expected[i]);
                continue;
            }
            assert_true(out[i][0] == -1 && (out[i][1] == -1 || out[i][1] == -1 - step));
            away += out[i][1] != -1;
        }
        assert_in_range(away, 1022 - 110, 1022 + 110); /* four standard deviations */
        run(&roundings, 64, again, sizeof again, args);
        assert_memory_equal(out, again, sizeof out);
        args.n = 2;
        run(&roundings, 64, again, sizeof again, args);
        assert_memory_not_equal(out, again, sizeof out);
    }
}

/* As AMD's manuals define v_min_f32 and v_max_f32, and the PTX manual min and max. */
TEST(negative_zero_is_the_lesser_and_nan_loses)
{
    const float in[4][2] = {{0, -0.0F}, {-0.0F, 0}, {NAN, 2}, {-3, NAN}},
                expected[4][2] = {{-0.0F, 0}, {-0.0F, 0}, {2, 2}, {-3, -3}};
    float out[4][2] = {{0}};
    run(&extremes, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in)});
    assert_memory_equal(out, expected, sizeof out);
}

/* AMD's GPUs scale operands whose exponents are far apart, and must still round only once. */
TEST(doubles_divide_exactly_over_their_whole_range)
{
    static double in[N][2], out[N];
    for (int i = 0; i < 2 * N; i++)
        in[i / 2][i % 2] = ldexp(1 + lk_random(1, i) * 0x1p-32 + lk_random(2, i) * 0x1p-64,
                                 (int)(lk_random(3, i) % 2096) - 1074);
    in[0][0] = -0x1.b3b8b1bp+28;
    in[0][1] = -0x1.03eb3e4c474e5p-962;
    run(&quotients, N / 64, out, sizeof out, (test_args){.in = on_device(in, sizeof in)});
    for (int i = 0; i < N; i++)
        assert_true(out[i] == in[i][0] / in[i][1]);
}

DEVICE_TESTS(T(doubles_divide_exactly_over_their_whole_range),
             T(sines_stay_accurate_at_large_angles), T(negative_zero_is_the_lesser_and_nan_loses),
             T(functions_keep_their_stated_error), T(saturation_and_stochastic_rounding))
