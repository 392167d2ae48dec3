#include "harness.h"

#include <float.h>
#include <math.h>

LK_DECLARE_KERNEL(functions);
LK_DECLARE_KERNEL(wide_functions);
LK_DECLARE_KERNEL(of_doubles);
LK_DECLARE_KERNEL(roundings);
LK_DECLARE_KERNEL(extremes);
LK_DECLARE_KERNEL(quotients);

enum { N = 1 << 15 };

static double gated(double x, double gate)
{
    return x == -INFINITY ? 0 : x * gate;
}

static void check_functions(float given, const float *got)
{
    double x = given, inner = 2 * sqrt(M_2_PI) * (x + 0.044715 * x * x * x);
    const struct {
        const char *name;
        double exact, ulps;
    } expected[16] = {
        {"exp", exp(x), 4},
        {"exp2", exp2(x), 2},
        {"log", log(x), 2},
        {"rsqrt", 1 / sqrt(x), 2},
        {"tanh", tanh(x), 4},
        {"erf", erf(x), 3},
        {"sin", sin(x), 3},
        {"cos", cos(x), 3},
        {"sqrt", sqrt(x), 1},
        {"floor", floor(x), 0},
        {"relu", x < 0 ? 0 : x, 0},
        {"sigmoid", 1 / (1 + exp(-x)), 6},
        {"silu", gated(x, 1 / (1 + exp(-x))), 6},
        {"gelu", gated(x, erfc(-x * M_SQRT1_2) / 2), 8},
        {"gelu_tanh", gated(x, 1 / (1 + exp(-inner))), 6},
        {"activate", gated(x, 1 / (1 + exp(-inner))), 6},
    };
    for (int f = 0; f < COUNT(expected); f++) {
        double exact = expected[f].exact;
        float nearest = (float)exact;
        double ulp = isnormal(nearest) ? ldexp(1, ilogb(exact) - 23) : FLT_TRUE_MIN;
        bool same = got[f] == nearest || (isnan(nearest) && isnan(got[f]));
        if (!same && !(fabs(got[f] - exact) <= expected[f].ulps * ulp))
            fail_msg("%s of %a is %a, not %a", expected[f].name, x, got[f], exact);
    }
}

/* Every f16 and bf16; then floats of any bits, and many where the activations' tails lie. */
static float sample(int i)
{
    /* The last two lie closest to multiples of pi / 2. */
    static const float specials[] = {FLT_MAX, FLT_TRUE_MIN, 88.7F,
                                     -103,    252.89821F,   0x1.f37c8ap95F};
    uint32_t bits = lk_random(1, (uint64_t)i);
    switch (i >> 16) {
    case 0: return lk_to_f32((lk_f16){(uint16_t)i});
    case 1: return lk_to_f32((lk_bf16){(uint16_t)i});
    case 2: return i % 65536 < COUNT(specials) ? specials[i % 65536] : lki_float_of(bits);
    default: return (float)(bits * 0x1p-31 - 1) * (i % 2 ? 16 : i % 4 ? 2 : 110);
    }
}

TEST(functions_keep_their_stated_error)
{
    enum { SAMPLES = 6 << 16 };
    static float in[SAMPLES], out[SAMPLES][16];
    int count = checking ? N : SAMPLES;
    for (int i = 0; i < count; i++)
        in[i] = sample(i * (SAMPLES / count));
    run(&functions, count / 64, out, count * sizeof out[0],
        (test_args){.in = on_device(in, count * sizeof in[0]),
                    .n = count,
                    .mode = LK_ACTIVATION_GELU_TANH});
    for (int i = 0; i < count; i++)
        check_functions(in[i], out[i]);
}

static void check_wide_functions(long double x, const double *got)
{
    const struct {
        const char *name;
        long double exact, ulps;
    } expected[8] = {
        {"exp", expl(x), 2},        {"exp2", exp2l(x), 2}, {"log", logl(x), 2},
        {"rsqrt", 1 / sqrtl(x), 2}, {"tanh", tanhl(x), 3}, {"erf", erfl(x), 2},
        {"sin", sinl(x), 2},        {"cos", cosl(x), 2},
    };
    for (int f = 0; f < COUNT(expected); f++) {
        long double exact = expected[f].exact;
        double nearest = (double)exact;
        long double ulp = isnormal(nearest) ? ldexpl(1, ilogbl(exact) - 52) : DBL_TRUE_MIN;
        bool is_right = isnan(nearest) ? isnan(got[f])
                                       : !signbit(got[f]) == !signbit(nearest) &&
                                             (got[f] == nearest ||
                                              fabsl(got[f] - exact) <= expected[f].ulps * ulp);
        if (!is_right)
            fail_msg("%s of %La is %a, not %a", expected[f].name, x, got[f], nearest);
    }
}

/* Doubles of any bits, of moderate sizes, beside 1, and beside multiples of pi / 2. */
static double wide_sample(int i)
{
    /* The last lies closest of all to such a multiple. */
    static const double specials[] = {
        0,      -0.0,   1,      INFINITY, -INFINITY, NAN,   DBL_MAX, DBL_TRUE_MIN,
        709.78, 709.79, -745.1, -745.2,   1024,      -1074, 0x1p30,  0x1.6ac5b262ca1ffp849};
    uint64_t bits = (uint64_t)lk_random(1, (uint64_t)i) << 32 | lk_random(2, (uint64_t)i);
    double unit = (double)(int64_t)bits * 0x1p-63;
    if (i < COUNT(specials))
        return specials[i];
    switch (i % 5) {
    case 0: return lki_double_of(bits);
    case 1: return ldexp(unit, i % 48 - 8);
    case 2: return 1 + ldexp(unit, -(i % 48));
    case 3: return (double)(bits >> (24 + i % 39)) * M_PI_2;
    default: return unit * (i % 2 ? 2 : i % 4 ? 7 : 1100);
    }
}

TEST(wide_functions_keep_their_stated_error)
{
    static double in[N], out[N][8];
    int count = checking ? N / 16 : N;
    for (int i = 0; i < count; i++)
        in[i] = wide_sample(i);
    run(&wide_functions, count / 64, out, count * sizeof out[0],
        (test_args){.in = on_device(in, count * sizeof in[0]), .n = count});
    for (int i = 0; i < count; i++)
        check_wide_functions(in[i], out[i]);
}

TEST(a_double_is_not_narrowed)
{
    const double x = 0x1p40 + 1.5;
    double out[5] = {x};
    run(&of_doubles, 1, out, sizeof out, (test_args){0});
    assert_true(fabs(out[0] / sqrt(x) - 1) < 0x1p-51 && fabs(out[1] * sqrt(x) - 1) < 0x1p-50);
    assert_true(out[2] == 0x1p40 + 1 && out[3] == 0x3p40 + 5.5 && out[4] == 2 * sizeof(float));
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

DEVICE_TESTS(T(doubles_divide_exactly_over_their_whole_range), T(a_double_is_not_narrowed),
             T(negative_zero_is_the_lesser_and_nan_loses), T(functions_keep_their_stated_error),
             T(wide_functions_keep_their_stated_error), T(saturation_and_stochastic_rounding))
