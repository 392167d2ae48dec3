#include "harness.h"

LK_DECLARE_KERNEL(identity_times_ramp);
LK_DECLARE_KERNEL(one_instruction);
LK_DECLARE_KERNEL(product);
LK_DECLARE_KERNEL(product_of_doubles);
LK_DECLARE_KERNEL(chained_strips);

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
    if (arch_is_like("gfx1100") || arch_is_like("gfx1201"))
        assert_int_equal(out[17][2][0], arch_is_like("gfx1100") ? 81 : 161);
}

/* A[i][k] and B[k][j] are in these lanes and elements, and D[i][j] in that lane and register. The
 * AMD rows are from AMD's Matrix Instruction Calculator, but for gfx950's deeper instructions,
 * which follow Composable Kernel's attributes. NVIDIA's are from the PTX manual's figures. */
typedef struct {
    const char *archs[4];
    lk_type type;
    int a_lane, a_element, b_lane, b_element, d_lane, d_register;
} spot;

static const spot spots[] = {
    /* i, k, j = 9, 6, 21 and 30, 1, 2 */
    {{"gfx90a", "gfx942", "gfx908"}, LK_F16, 41, 2, 53, 2, 21, 5},
    {{"gfx90a", "gfx942", "gfx908"}, LK_BF16, 30, 1, 2, 1, 34, 14},
    {{"gfx90a", "gfx908"}, LK_I8, 41, 2, 53, 2, 21, 5},
    {{"gfx90a", "gfx942", "gfx950", "gfx908"}, LK_F32, 62, 0, 34, 0, 34, 14},
    /* i, k, j = 9, 14, 21 */
    {{"gfx942"}, LK_I8, 41, 6, 53, 6, 21, 5},
    {{"gfx942"}, LK_E4M3FNUZ, 41, 6, 53, 6, 21, 5},
    {{"gfx950"}, LK_E4M3, 41, 6, 53, 6, 21, 5},
    {{"gfx950"}, LK_F16, 41, 6, 53, 6, 21, 5},
    {{"gfx950"}, LK_I8, 9, 14, 21, 14, 21, 5},
    /* i, k, j = 5, 13, 1 and 10, 6, 14 */
    {{"gfx1100"}, LK_F16, 5, 13, 1, 13, 17, 2},
    {{"gfx1100"}, LK_BF16, 10, 6, 14, 6, 14, 5},
    {{"gfx1100"}, LK_I8, 5, 13, 1, 13, 17, 2},
    {{"gfx1201"}, LK_F16, 21, 5, 17, 5, 1, 5},
    {{"gfx1201"}, LK_BF16, 26, 2, 30, 2, 30, 2},
    {{"gfx1201"}, LK_I8, 10, 6, 14, 6, 30, 2},
    {{"gfx1201"}, LK_E4M3, 21, 5, 17, 5, 1, 5},
    /* i, k, j = 5, 13, 1 and 10, 6, 6 and 10, 22, 6 */
    {{"sm_90"}, LK_F16, 22, 5, 6, 3, 20, 1},
    {{"sm_90"}, LK_BF16, 11, 2, 27, 0, 11, 2},
    {{"sm_90"}, LK_I8, 9, 14, 25, 6, 11, 2},
    {{"sm_90"}, LK_E4M3, 23, 1, 7, 1, 20, 1},
};

TEST(the_models_follow_the_published_layouts)
{
    static const uint32_t two_and_three[][2] = {
        [LK_F32] = {0x40000000, 0x40400000}, [LK_F16] = {0x4000, 0x4200},
        [LK_BF16] = {0x4000, 0x4040},        [LK_E4M3] = {0x40, 0x44},
        [LK_E4M3FNUZ] = {0x48, 0x4C},        [LK_I8] = {2, 3}};
    int tried = 0;
    if (arch_is_like("gfx1030")) /* whose layout is lanekit's own */
        skip();
    for (const spot *s = spots; s < spots + COUNT(spots); s++) {
        bool applies = false;
        for (int i = 0; i < COUNT(s->archs) && s->archs[i]; i++)
            applies |= arch_is_like(s->archs[i]);
        if (!applies)
            continue;
        uint8_t in[64][2][32] = {0};
        uint32_t out[64][16] = {0}, six = s->type == LK_I8 ? 6 : 0x40C00000;
        size_t bytes = lk_type_bytes(s->type);
        for (int twin = 0; twin <= (arch_is_like("gfx1100") ? 16 : 0); twin += 16) {
            memcpy(in[s->a_lane + twin][0] + s->a_element * bytes, &two_and_three[s->type][0],
                   bytes);
            memcpy(in[s->b_lane + twin][1] + s->b_element * bytes, &two_and_three[s->type][1],
                   bytes);
        }
        run(&one_instruction, 1, out, sizeof out,
            (test_args){.in = on_device(in, sizeof in), .n = s->type});
        for (int i = 0; i < wave_size * 16; i++)
            assert_int_equal(out[i / 16][i % 16], i == s->d_lane * 16 + s->d_register ? six : 0);
        tried++;
    }
    assert_true(tried >= 3);
}

/* The first row's sum with the first column, from two pairs of 16-bit elements. */
static uint32_t sum_of_two(lk_type type, uint32_t a, uint32_t b, uint32_t sum)
{
    uint32_t in[64][16] = {{a, [8] = b}}, out[64][16] = {{sum}};
    if (arch_is_like("gfx1100"))
        memcpy(in[16], in[0], sizeof in[0]);
    run(&one_instruction, 1, out, sizeof out,
        (test_args){.in = on_device(in, sizeof in), .n = type});
    return out[0][0];
}

/* These were captured on a Radeon Pro W7900 by the authors of rocjitsu, in ROCm's rocm-systems. */
TEST(gfx1100_rounds_as_the_card_does)
{
    static const uint32_t captures[][5] = {
        {LK_F16, 0x48004200, 0x44004800, 0xBF800000, 0x425C0001},
        {LK_F16, 0xC800C200, 0x44004800, 0x3F800000, 0xC25C0001},
        {LK_F16, 0x3C00BC00, 0x3C003C00, 0x3F800000, 0x3F7FFFFF},
        {LK_F16, 0x3C003C00, 0x3C003C00, 0xC0000000, 0x34000000},
        {LK_F16, 0x4800C800, 0x48004800, 0x3F800000, 0x3F7FFFC0},
        {LK_F16, 0x3C00BC00, 0x3C000000, 0x00000000, 0x3F7FFFFF},
        {LK_F16, 0x3C003C00, 0x3C000000, 0x80000000, 0x3F800001},
        {LK_F16, 0x00000001, 0x3C008001, 0x00000000, 0xA7880000},
        {LK_F16, 0x058EF3F3, 0x2B241C4A, 0xB8EED486, 0xC2886106},
        {LK_F16, 0xCD6C4D6C, 0x78AF78AF, 0x00000000, 0xBD000000},
        {LK_F16, 0xF2AE73D7, 0x02B0B502, 0x7B678301, 0x7B678301},
        {LK_F16, 0x8000FC00, 0x04013C00, 0x00800000, 0xFF800000},
        {LK_BF16, 0x41004040, 0x40804100, 0xBF800000, 0x425C0001},
        {LK_BF16, 0x00000001, 0x3F804980, 0x00000000, 0x00000000},
        {LK_BF16, 0x00800080, 0x3F003F00, 0x00000000, 0x00800000},
        {LK_BF16, 0xFF7F7F7F, 0x7F7F7F7F, 0x00000000, 0xFF800000},
        {LK_BF16, 0xC395629B, 0xD9633359, 0xDC60025C, 0x5D504185},
        {LK_BF16, 0xCE354E35, 0x7BFD7BFD, 0x00000000, 0xFE000000},
        {LK_BF16, 0xA3202320, 0xDE25DE25, 0x80000000, 0x35800000},
    };
    if (!arch_is_like("gfx1100"))
        skip();
    for (int i = 0; i < COUNT(captures); i++) {
        const uint32_t *row = captures[i];
        assert_int_equal(sum_of_two((lk_type)row[0], row[1], row[2], row[3]), row[4]);
    }
}

/* The least f16 times 1, and the least bf16 times 2^100. */
TEST(some_matrix_cores_take_subnormals_for_zero)
{
    bool flushes_bf16 = arch_is_like("gfx90a") || arch_is_like("gfx1100");
    assert_int_equal(sum_of_two(LK_F16, 1, 0x3C00, 0), arch_is_like("gfx90a") ? 0 : 0x33800000);
    assert_int_equal(sum_of_two(LK_BF16, 1, 0x7180, 0), flushes_bf16 ? 0 : 0x2F000000);
}

static int dot(const int *a, const int *b, int length)
{
    int sum = 0;
    for (int k = 0; k < length; k++)
        sum += a[k] * b[k];
    return sum;
}

TEST(every_type_that_the_target_has_multiplies)
{
    bool has_fp8 = arch_is_like("gfx942") || arch_is_like("gfx950") || arch_is_like("gfx1201") ||
                   arch_is_like("sm_90");
    bool has[] = {true, true, wave_size == 64, has_fp8};
    int side = wave_size == 64 ? 32 : 16;
    for (int which = 0; which < COUNT(has); which++) {
        int in[2][32][64], out[32 * 32 + 1] = {0};
        for (int i = 0; i < 2 * 32 * 64; i++)
            in[i / 2048][i / 64 % 32][i % 64] = (int)(which == 1 ? pick(-128, 127) : pick(-8, 8));
        run(&product, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in), .n = which});
        int depth = out[32 * 32];
        assert_int_equal(depth > 0, has[which]);
        for (int i = 0; depth > 0 && i < side * side; i++)
            assert_int_equal(out[i / side * 32 + i % side],
                             1000 + dot(in[0][i / side], in[1][i % side], depth));
    }
}

TEST(a_strip_feeds_the_next_product)
{
    int in[3][32][32], out[33][32] = {0};
    for (int i = 0; i < 3 * 32 * 32; i++)
        in[i / 1024][i / 32 % 32][i % 32] = (int)pick(-4, 4);
    run(&chained_strips, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in)});
    for (int row = 0; row < (wave_size == 64 ? 32 : 16); row++) {
        int first[32], largest = INT32_MIN;
        for (int column = 0; column < 32; column++)
            first[column] = dot(in[0][row], in[1][column], 32);
        for (int column = 0; column < 32; column++) {
            int second = dot(first, in[2][column], 32);
            assert_int_equal(out[row][column], second);
            largest = second > largest ? second : largest;
        }
        assert_int_equal(out[32][row], largest);
    }
}

TEST(doubles_multiply_exactly_where_floats_would_round)
{
    static double in[64][16], out[32][48];
    for (int i = 0; i < 64 * 16; i++)
        in[i / 16][i % 16] = (double)pick(-(1 << 24), 1 << 24);
    memset(out, 0, sizeof out);
    run(&product_of_doubles, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in)});
    bool has_f64 = arch_is_like("gfx90a") || arch_is_like("gfx942") || arch_is_like("gfx950");
    for (int i = 0; i < 32 * 48; i++) {
        int64_t sum = 0;
        for (int k = 0; has_f64 && k < 16; k++)
            sum += (int64_t)in[i / 48][k] * (int64_t)in[32 + i % 48 % 32][k];
        assert_true(out[i / 48][i % 48] == (double)sum);
    }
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
             T(every_type_that_the_target_has_multiplies), T(a_strip_feeds_the_next_product),
             T(gfx1100_rounds_as_the_card_does), T(some_matrix_cores_take_subnormals_for_zero),
             T(doubles_multiply_exactly_where_floats_would_round), T(gemm_of_ones_gives_k))
