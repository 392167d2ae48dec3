#include "harness.h"

LK_DECLARE_KERNEL(identity_times_ramp);
LK_DECLARE_KERNEL(one_instruction);

TEST(fragments_know_where_their_sums_lie)
{
    int out[64][16][3] = {0}, slots = wave_size == 64 ? 16 : 8, seen[32][32] = {0};
    run(&identity_times_ramp, 1, out, sizeof out, (test_args){0});
    for (int lane = 0; lane < wave_size; lane++)
        for (int slot = 0; slot < slots; slot++) {
            int row = out[lane][slot][1], column = out[lane][slot][2];
            assert_int_equal(out[lane][slot][0], row < 16 ? 16 * row + column : 0);
            assert_int_equal(seen[row][column]++, 0);
        }
    if (arch_is("gfx1100") || arch_is("gfx1201"))
        assert_int_equal(out[17][2][0], arch_is("gfx1100") ? 81 : 161);
}

/* A[i][k] and B[k][j] are in these lanes and elements, and D[i][j] in that lane and register. The
 * AMD rows are from AMD's Matrix Instruction Calculator, and NVIDIA's from the PTX manual's
 * figures. */
typedef struct {
    const char *arch;
    int a_lane, a_element, b_lane, b_element, d_lane, d_register;
} spot;

static const spot spots[] = {
    /* i, k, j = 9, 6, 21 and 30, 1, 2 */
    {"cdna", 41, 2, 53, 2, 21, 5},
    {"cdna", 30, 1, 2, 1, 34, 14},
    /* i, k, j = 5, 13, 1 and 10, 6, 14 */
    {"gfx1100", 5, 13, 1, 13, 17, 2},
    {"gfx1100", 10, 6, 14, 6, 14, 5},
    {"gfx1201", 21, 5, 17, 5, 1, 5},
    {"gfx1201", 26, 2, 30, 2, 30, 2},
    /* i, k, j = 5, 13, 1 and 10, 6, 6 */
    {"sm_90", 22, 5, 6, 3, 20, 1},
    {"sm_90", 11, 2, 27, 0, 11, 2},
};

TEST(the_models_follow_the_published_layouts)
{
    int tried = 0;
    for (const spot *s = spots; s < spots + COUNT(spots); s++) {
        if (wave_size == 64 ? strcmp(s->arch, "cdna") != 0 : !arch_is(s->arch))
            continue;
        uint16_t in[64][2][16] = {0};
        float out[64][16] = {0};
        for (int twin = 0; twin <= (arch_is("gfx1100") ? 16 : 0); twin += 16) {
            in[s->a_lane + twin][0][s->a_element] = 0x4000; /* 2 */
            in[s->b_lane + twin][1][s->b_element] = 0x4200; /* 3 */
        }
        run(&one_instruction, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in)});
        for (int i = 0; i < wave_size * 16; i++)
            assert_int_equal((int)out[i / 16][i % 16], i == s->d_lane * 16 + s->d_register ? 6 : 0);
        tried++;
    }
    assert_int_equal(tried, 2);
}

TEST(gemm_of_ones_gives_k)
{
    static uint16_t ones[128 * 133];
    static float out[128][130];
    for (int i = 0; i < COUNT(ones); i++)
        ones[i] = 0x3C00;
    lk_gemm_problem problem = LK_GEMM_PROBLEM;
    problem.type = LK_F16;
    problem.out_type = LK_F32;
    problem.m = problem.n = 128;
    problem.k = 133;
    problem.a = problem.b = on_device(ones, sizeof ones);
    problem.c = on_device(NULL, sizeof out);
    problem.ldc = 130;
    OK(lk_gemm(lk_default_stream(device), &problem));
    fetch(out, problem.c, sizeof out);
    for (int i = 0; i < 128 * 130; i++)
        assert_int_equal((int)out[i / 130][i % 130], i % 130 < 128 ? 133 : 0);
}

DEVICE_TESTS(T(fragments_know_where_their_sums_lie), T(the_models_follow_the_published_layouts),
             T(gemm_of_ones_gives_k))
