/* What the operations offer to C programs beyond the command's options. */
#include "harness.h"
#include "operations.h"

#include <lanekit/convert.h>

#include <math.h>

LK_DECLARE_KERNEL(own_gemm);
LK_DECLARE_KERNEL(windows_gemm);
LK_DECLARE_KERNEL(problem_per_block);

static lk_stream *stream(void)
{
    return lk_default_stream(device);
}

static void fill(lk_f16 *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = LK_CONVERT(lk_f16, (int)pick(-4, 4));
}

TEST(a_gemm_keeps_to_its_pitches_and_strides)
{
    enum { ROOM = 3 * 90 * 90 };
    static lk_f16 a[ROOM], b[ROOM];
    static float before[ROOM], after[ROOM];
    fill(a, ROOM);
    fill(b, ROOM);
    for (int i = 0; i < ROOM; i++)
        before[i] = (float)i;
    for (int trial = 0; trial < 8; trial++) {
        lk_gemm_problem p = LK_GEMM_PROBLEM;
        p.type = LK_F16;
        p.out_type = LK_F32;
        p.transpose_a = trial & 1;
        p.transpose_b = trial & 2;
        p.m = pick(1, 9) * 8 - trial / 4;
        p.n = pick(1, 9) * 8 - trial / 4;
        p.k = pick(60, 72);
        p.lda = 80;
        p.ldb = p.ldc = trial < 4 ? 88 : 73;
        p.batch = 3;
        p.a_stride = 80 * 80;
        p.c_stride = 7001;
        p.beta = 2;
        p.a = on_device(a, sizeof a);
        p.b = on_device(b, sizeof b);
        p.c = on_device(before, sizeof before);
        OK(lk_gemm(stream(), &p));
        fetch(after, p.c, sizeof after);
        for (int at = 0; at < ROOM; at++) {
            int64_t matrix = at / p.c_stride, i = at % p.c_stride / p.ldc,
                    j = at % p.c_stride % p.ldc;
            bool inside = matrix < 3 && i < p.m && j < p.n;
            float sum = inside ? 2 * before[at] : before[at];
            for (int k = 0; inside && k < p.k; k++)
                sum +=
                    lk_to_f32(
                        a[matrix * p.a_stride + (p.transpose_a ? k * p.lda + i : i * p.lda + k)]) *
                    lk_to_f32(b[p.transpose_b ? j * p.ldb + k : k * p.ldb + j]);
            assert_whole(after[at], (int)sum);
        }
    }
}

static lk_gemm_problem ones(int64_t k)
{
    static lk_f16 values[4096];
    for (int i = 0; i < COUNT(values); i++)
        values[i] = LK_CONVERT(lk_f16, 1);
    const float nan = NAN;
    lk_gemm_problem p = LK_GEMM_PROBLEM;
    p.type = LK_F16;
    p.out_type = LK_F32;
    p.m = p.n = 1;
    p.k = k;
    p.a = p.b = on_device(values, sizeof values);
    p.c = on_device(&nan, sizeof nan);
    return p;
}

static int result_of(const lk_gemm_problem *p)
{
    float result;
    OK(lk_gemm(stream(), p));
    fetch(&result, p->c, sizeof result);
    return isnan(result) ? -1 : (int)result;
}

TEST(a_split_needs_its_workspace)
{
    lk_gemm_problem p = ones(4000);
    assert_int_equal(result_of(&p), 4000);
    OK(lk_gemm_choose(device, &p));
    assert_true(p.split_k > 1);
    assert_string_equal(p.instance, "gemm_f16_tiny_any");
    FAILS(lk_gemm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "need a workspace of");
    p.workspace = on_device(NULL, p.workspace_bytes);
    p.beta = 1;
    assert_int_equal(result_of(&p), 8000);
    p.alpha = 0;
    assert_int_equal(result_of(&p), 8000);
}

TEST(an_f64_gemm_takes_either_precision_of_alpha_and_beta)
{
    const double values[] = {1 + 0x1p-40, 3, NAN};
    double *on = on_device(values, sizeof values), c;
    lk_gemm_problem p = LK_GEMM_PROBLEM;
    p.type = LK_F64;
    p.m = p.n = p.k = 1;
    p.a = on, p.b = on + 1, p.c = on + 2;
    p.alpha = 2;
    OK(lk_gemm(stream(), &p));
    p.alpha_f64 = 0;
    p.beta = 0.5F;
    OK(lk_gemm(stream(), &p));
    fetch(&c, p.c, sizeof c);
    assert_true(c == 3 + 0x3p-40);
    p.beta_f64 = 0.1;
    OK(lk_gemm(stream(), &p));
    fetch(&c, p.c, sizeof c);
    assert_true(c == 0.1 * (3 + 0x3p-40));
    p.out_type = LK_F32;
    FAILS(lk_gemm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "beta_f64 are for f64");
    p.beta_f64 = 0;
    FAILS(lk_gemm(stream(), &p), LK_ERROR_UNSUPPORTED, "stores only f64");
}

TEST(block_scales_and_fp4_are_checked)
{
    char *memory = on_device(NULL, 256);
    lk_gemm_problem p = LK_GEMM_PROBLEM;
    p.type = LK_E2M1X2;
    p.m = p.n = 1;
    p.k = 32;
    FAILS(lk_gemm(stream(), &p), LK_ERROR_UNSUPPORTED, "B must be transposed");
    p.transpose_b = true;
    p.lda = 33;
    FAILS(lk_gemm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "must be even");
    p.type = LK_F16;
    p.a_block_scales = memory;
    p.instance = "gemm_f16_tiny_any";
    FAILS(lk_gemm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "takes no block scales");
}

TEST(a_problem_of_the_first_release_gets_the_defaults)
{
    lk_gemm_problem p = ones(77);
    p.struct_size = offsetof(lk_gemm_problem, batch);
    memset(&p.batch, 0xFF, sizeof p - p.struct_size);
    assert_int_equal(result_of(&p), 77);
}

TEST(matrices_of_c_may_not_overlap)
{
    lk_gemm_problem p = ones(1);
    p.batch = 2;
    FAILS(lk_gemm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "matrices of c overlap");
}

/* Memory that is never touched costs nothing. */
static char *allocate_sparse(int64_t bytes)
{
    void *memory;
    if (lk_malloc(device, (size_t)bytes, LK_ALIGN_DEFAULT, &memory) != LK_OK)
        skip();
    return memory;
}

TEST(rows_may_lie_over_4_gib_apart)
{
    enum { K = 72 };
    const int64_t far = (INT64_C(1) << 31) + 1024;
    lk_f16 rows[2][K];
    fill(rows[0], K);
    fill(rows[1], K);
    char *a = allocate_sparse(2 * far + (int64_t)sizeof rows[0]), *c = allocate_sparse(4 * far + 8);
    OK(lk_upload(stream(), a, rows[0], sizeof rows[0]));
    OK(lk_upload(stream(), a + 2 * far, rows[1], sizeof rows[1]));
    lk_gemm_problem p = ones(K);
    p.m = p.n = 2;
    p.a = p.b = a;
    p.c = c;
    p.transpose_b = true;
    p.lda = p.ldb = p.ldc = far;
    OK(lk_gemm(stream(), &p));
    for (int i = 0; i < 4; i++) {
        float got, sum = 0;
        fetch(&got, c + 4 * (i / 2 * far + i % 2), sizeof got);
        for (int k = 0; k < K; k++)
            sum += lk_to_f32(rows[i / 2][k]) * lk_to_f32(rows[i % 2][k]);
        assert_whole(got, (int)sum);
    }
    OK(lk_free(device, a));
    OK(lk_free(device, c));
}

TEST(the_main_loop_walks_past_4_gib)
{
    enum { K = 320, PITCH = 1 << 23 };
    char *b = allocate_sparse((int64_t)K * PITCH * 2);
    for (int64_t k = 0; k < K; k++) {
        lk_f16 row[8] = {[7] = LK_CONVERT(lk_f16, (int)k)};
        OK(lk_upload(stream(), b + k * PITCH * 2, row, sizeof row));
    }
    float sums[8];
    lk_gemm_problem p = ones(K);
    p.n = 8;
    p.b = b;
    p.ldb = PITCH;
    p.c = on_device(NULL, sizeof sums);
    OK(lk_gemm(stream(), &p));
    fetch(sums, p.c, sizeof sums);
    assert_int_equal((int)sums[7], K * (K - 1) / 2);
    OK(lk_free(device, b));
}

/* Five images of 1 GiB, of which the stride takes the four corners. */
TEST(a_convolution_takes_a_batch_of_over_4_gib)
{
    enum { IMAGES = 5, SIDE = 8192, CHANNELS = 8 };
    const int64_t pixel = CHANNELS * sizeof(lk_f16);
    char *in = allocate_sparse(pixel * IMAGES * SIDE * SIDE);
    for (int64_t i = 0; i < 4 * IMAGES; i++) {
        lk_f16 channels[CHANNELS] = {[3] = LK_CONVERT(lk_f16, (int)i)};
        int64_t at = (i / 4 * SIDE + i / 2 % 2 * (SIDE - 1)) * SIDE + i % 2 * (SIDE - 1);
        OK(lk_upload(stream(), in + at * pixel, channels, sizeof channels));
    }
    float out[4 * IMAGES];
    lk_conv2d_problem p = LK_CONV2D_PROBLEM;
    p.type = LK_F16;
    p.out_type = LK_F32;
    p.batch = IMAGES;
    p.height = p.width = SIDE;
    p.channels = CHANNELS;
    p.filters = p.filter_height = p.filter_width = 1;
    p.stride[0] = p.stride[1] = SIDE - 1;
    p.in = in;
    p.weights = ones(0).a;
    p.out = on_device(NULL, sizeof out);
    OK(lk_conv2d(stream(), &p));
    fetch(out, p.out, sizeof out);
    for (int i = 0; i < 4 * IMAGES; i++)
        assert_int_equal((int)out[i], i);
    OK(lk_free(device, in));
}

TEST(a_convolution_of_the_first_release_has_one_group)
{
    const float in[] = {1, 2}, weights[] = {3, 4, 5, 6};
    float out[2];
    lk_conv2d_problem p = LK_CONV2D_PROBLEM;
    p.type = LK_F32;
    p.batch = p.height = p.width = p.filter_height = p.filter_width = 1;
    p.channels = p.filters = 2;
    p.in = on_device(in, sizeof in);
    p.weights = on_device(weights, sizeof weights);
    p.out = on_device(NULL, sizeof out);
    p.groups = -1;
    FAILS(lk_conv2d(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "groups is -1");
    p.struct_size = offsetof(lk_conv2d_problem, groups);
    OK(lk_conv2d(stream(), &p));
    fetch(out, p.out, sizeof out);
    assert_true(out[0] == 11 && out[1] == 17);
}

/* The checked rounds would report an access outside a tensor, or two groups that share a row. */
TEST(a_grouped_gemm_takes_any_ends_and_row_numbers)
{
    enum { GROUPS = 6, M = 12, N = 8, K = 72, A_ROWS = 3, UNTOUCHED = 777 };
    const int32_t rows[M] = {2, -1, 0, A_ROWS, 1, INT32_MAX, 1, INT32_MIN, 0, 1 << 28, 2, 2};
    const int32_t ends[][GROUPS] = {{-5, 4, 2, 7, INT32_MAX, 9}, {3, INT32_MIN, 1, 8, 0, -1}, {0}};
    const char *const owners[] = {"111133344444", "00033333----", "------------"};
    lk_f16 a[A_ROWS * K], b[GROUPS * N * K];
    fill(a, COUNT(a));
    fill(b, COUNT(b));
    lk_grouped_gemm_problem p = LK_GROUPED_GEMM_PROBLEM;
    p.type = LK_F16;
    p.out_type = LK_F32;
    p.groups = GROUPS;
    p.m = M;
    p.n = N;
    p.k = K;
    p.a = on_device(a, sizeof a);
    p.b = on_device(b, sizeof b);
    p.row_numbers = on_device(rows, sizeof rows);
    p.a_scales = on_device((const float[A_ROWS]){1, 2, 3}, A_ROWS * sizeof(float));
    p.a_scale_per_row = true;
    FAILS(lk_grouped_gemm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "a_rows must say");
    p.a_rows = A_ROWS;
    for (int trial = 0; trial < COUNT(ends); trial++) {
        float c[M * N];
        for (int i = 0; i < M * N; i++)
            c[i] = UNTOUCHED;
        p.c = on_device(c, sizeof c);
        p.ends = on_device(ends[trial], sizeof ends[trial]);
        OK(lk_grouped_gemm(stream(), &p));
        fetch(c, p.c, sizeof c);
        for (int i = 0; i < M * N; i++) {
            int group = owners[trial][i / N] - '0', row = rows[i / N], sum = 0;
            for (int k = 0; group >= 0 && row >= 0 && row < A_ROWS && k < K; k++)
                sum += (row + 1) * (int)lk_to_f32(a[row * K + k]) *
                       (int)lk_to_f32(b[(group * N + i % N) * K + k]);
            assert_whole(c[i], group < 0 ? UNTOUCHED : sum);
        }
    }
    p.ends = p.c;
    FAILS(lk_grouped_gemm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "c overlaps ends");
}

TEST(a_users_instance_has_its_own_load_and_epilogue)
{
    enum { M = 5, N = 131, K = 72 };
    lk_f16 a[M * K];
    lk_i4x2 b[N * K / 2];
    int values[N * K], scales[N * 3];
    float c[M * N];
    fill(a, M * K);
    for (int i = 0; i < N * K; i++)
        values[i] = (int)pick(-8, 7);
    for (int i = 0; i < N * K; i += 2)
        b[i / 2].bits = (uint8_t)((values[i] & 15) | (values[i + 1] & 15) << 4);
    for (int i = 0; i < N * 3; i++)
        scales[i] = (int)pick(1, 5);
    lk_gemm_problem p = ones(K);
    p.m = M;
    p.n = N;
    p.kernel = &own_gemm;
    p.a = on_device(a, sizeof a);
    p.b = on_device(b, sizeof b);
    p.c = on_device(NULL, sizeof c);
    p.user[0] = on_device(scales, sizeof scales);
    FAILS(lk_gemm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "own_gemm needs a transposed B");
    p.transpose_b = true;
    OK(lk_gemm(stream(), &p));
    fetch(c, p.c, sizeof c);
    for (int i = 0; i < M * N; i++) {
        int row = i / N, column = i % N, sum = 1000 * row + column;
        for (int k = 0; k < K; k++)
            sum += (int)lk_to_f32(a[row * K + k]) * values[column * K + k] *
                   scales[column * 3 + k / 32];
        assert_whole(c[i], sum);
    }
    p.split_k = 2;
    FAILS(lk_gemm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "epilogue of its own");
}

TEST(a_users_instance_reads_a_through_a_layout)
{
    enum { M = 7, N = 5, K = 40, STRIDE = 8 };
    lk_f16 a[(M - 1) * STRIDE + K], b[N * K];
    float c[M * N];
    fill(a, COUNT(a));
    fill(b, COUNT(b));
    windows_arguments args = {STRIDE,
                              {.a = on_device(a, sizeof a),
                               .b = on_device(b, sizeof b),
                               .c = on_device(NULL, sizeof c),
                               .lda = STRIDE,
                               .ldb = K,
                               .ldc = N,
                               .m = M,
                               .n = N,
                               .k = K,
                               .out_type = LK_F32}};
    OK(lk_launch(stream(), &windows_gemm, lk_grid_1d(1), &args, sizeof args));
    fetch(c, args.gemm.c, sizeof c);
    for (int i = 0; i < M * N; i++) {
        int sum = 0;
        for (int k = 0; k < K; k++)
            sum += (int)lk_to_f32(a[i / N * STRIDE + k]) * (int)lk_to_f32(b[i % N * K + k]);
        assert_whole(c[i], sum);
    }
}

TEST(each_block_takes_a_problem_of_its_own)
{
    enum { MOST = 40, DEEPEST = 136 };
    static const int sizes[][3] = {{MOST, 33, DEEPEST}, {3, MOST, 70}, {17, 5, 35}};
    static lk_f16 a[MOST * DEEPEST], b[MOST * DEEPEST];
    static float c[MOST * MOST];
    fill(a, COUNT(a));
    fill(b, COUNT(b));
    lk_gemm_arguments problems[COUNT(sizes)];
    for (int p = 0; p < (int)COUNT(sizes); p++)
        problems[p] = (lk_gemm_arguments){.a = on_device(a, sizeof a),
                                          .b = on_device(b, sizeof b),
                                          .c = on_device(NULL, sizeof c),
                                          .lda = sizes[p][2],
                                          .ldb = sizes[p][2],
                                          .ldc = sizes[p][1],
                                          .m = sizes[p][0],
                                          .n = sizes[p][1],
                                          .k = sizes[p][2],
                                          .out_type = LK_F32};
    problem_list list = {on_device(problems, sizeof problems)};
    OK(lk_launch(stream(), &problem_per_block, lk_grid_1d(COUNT(sizes)), &list, sizeof list));
    for (int p = 0; p < (int)COUNT(sizes); p++) {
        int m = sizes[p][0], n = sizes[p][1], depth = sizes[p][2];
        fetch(c, problems[p].c, sizeof *c * m * n);
        for (int i = 0; i < m * n; i++) {
            int sum = 0;
            for (int k = 0; k < depth; k++)
                sum += (int)(lk_to_f32(a[i / n * depth + k]) * lk_to_f32(b[i % n * depth + k]));
            assert_whole(c[i], sum);
        }
    }
}

TEST(rows_work_in_place_and_without_weights)
{
    float x[] = {1, 3, 10, 30}, got[4];
    const int64_t sizes[] = {2, 2}, one_row[] = {1, 2};
    void *on = on_device(x, sizeof x);
    OK(lk_layernorm(stream(), LK_F32, on, on, NULL, NULL, 2, 2, 0));
    OK(lk_combine(stream(), LK_COMBINE_MULTIPLY, LK_ACTIVATION_NONE, LK_F32, on, on,
                  on_device(x, sizeof x), 2, sizes, one_row));
    fetch(got, on, sizeof got);
    for (int i = 0; i < 4; i++)
        assert_true(fabsf(got[i] - (i % 2 ? 3.0F : -1.0F)) < 1e-6F);
    FAILS(lk_combine(stream(), LK_COMBINE_ADD, LK_ACTIVATION_NONE, LK_F32, on, on, on, 2, sizes,
                     one_row),
          LK_ERROR_INVALID_ARGUMENT, "out overlaps b");
}

DEVICE_TESTS(T(a_gemm_keeps_to_its_pitches_and_strides), T(a_split_needs_its_workspace),
             T(an_f64_gemm_takes_either_precision_of_alpha_and_beta),
             T(block_scales_and_fp4_are_checked),
             T(a_problem_of_the_first_release_gets_the_defaults), T(matrices_of_c_may_not_overlap),
             T(rows_may_lie_over_4_gib_apart), T(the_main_loop_walks_past_4_gib),
             T(a_convolution_takes_a_batch_of_over_4_gib),
             T(a_convolution_of_the_first_release_has_one_group),
             T(a_grouped_gemm_takes_any_ends_and_row_numbers),
             T(a_users_instance_has_its_own_load_and_epilogue),
             T(a_users_instance_reads_a_through_a_layout), T(each_block_takes_a_problem_of_its_own),

             T(rows_work_in_place_and_without_weights))
