/* Runs each kernel of docs/tutorial.md on sizes that fill no tile, and checks it on the host. */
#include "tutorial.h"

#include <lanekit/lanekit.h>

#include <stdio.h>
#include <stdlib.h>

LK_DECLARE_KERNEL(copy);
LK_DECLARE_KERNEL(row_sums);
LK_DECLARE_KERNEL(transpose);
LK_DECLARE_KERNEL(matmul);
LK_DECLARE_KERNEL(pipelined);
LK_DECLARE_KERNEL(clipped_gemm);

enum { M = 70, N = 131, K = 77, WHOLE_K = 192 };

static lk_stream *stream;
static float values[M * N], expected[M * N];

static void check(lk_status status)
{
    if (status != LK_OK) {
        fprintf(stderr, "tutorial: %s\n", lk_last_error());
        exit(1);
    }
}

static void *upload(const void *host, size_t bytes)
{
    void *pointer;
    check(lk_malloc(lk_stream_device(stream), bytes, LK_ALIGN_DEFAULT, &pointer));
    check(lk_upload(stream, pointer, host, bytes));
    return pointer;
}

static int count_wrong(const char *name, const float *out, int count, float tolerance)
{
    static float got[M * N];
    check(lk_download(stream, got, out, count * sizeof *got));
    int wrong = 0;
    for (int i = 0; i < count; i++)
        wrong += !(lk_abs(got[i] - expected[i]) <= tolerance);
    printf("%s: %d of %d values are right\n", name, count - wrong, count);
    return wrong;
}

static int try_moves(void)
{
    matrix_args args = {upload(expected, sizeof expected), upload(values, sizeof values), M, N};
    check(lk_launch(stream, &copy, lk_grid_1d(lk_ceil_div(M * N, THREADS * WIDTH)), &args,
                    sizeof args));
    for (int i = 0; i < M * N; i++)
        expected[i] = values[i];
    int wrong = count_wrong("copy", args.out, M * N, 0);

    check(lk_launch(stream, &row_sums, lk_grid_1d(M), &args, sizeof args));
    for (int i = 0; i < M * N; i++)
        expected[i / N] = (i % N ? expected[i / N] : 0) + values[i];
    wrong += count_wrong("row_sums", args.out, M, 0);

    lk_grid tiles = lk_grid_3d(lk_ceil_div(N, SIDE), lk_ceil_div(M, SIDE), 1);
    check(lk_launch(stream, &transpose, tiles, &args, sizeof args));
    for (int i = 0; i < M * N; i++)
        expected[i % N * M + i / N] = values[i];
    return wrong + count_wrong("transpose", args.out, M * N, 0);
}

/* gfx1100's matrix cores are not exact even on small integers. */
static const float tolerance = 0.001F;

/* Uploads two matrices, and sets `expected` to their product. */
static matmul_args make_product(int depth)
{
    static lk_f16 a[M * WHOLE_K], b[N * WHOLE_K];
    for (int i = 0; i < N * depth; i++) {
        a[i % (M * depth)] = LK_CONVERT(lk_f16, (int)(lk_random(1, i) % 9) - 4);
        b[i] = LK_CONVERT(lk_f16, (int)(lk_random(2, i) % 9) - 4);
    }
    for (int i = 0; i < M * N; i++) {
        expected[i] = 0;
        for (int k = 0; k < depth; k++)
            expected[i] += lk_to_f32(a[i / N * depth + k]) * lk_to_f32(b[i % N * depth + k]);
    }
    return (matmul_args){
        upload(values, sizeof values), upload(a, sizeof a), upload(b, sizeof b), M, N, depth};
}

static int try_products(void)
{
    matmul_args args = make_product(K);
    lk_grid tiles = lk_grid_3d(lk_ceil_div(N, SIDE), lk_ceil_div(M, SIDE), 1);
    check(lk_launch(stream, &matmul, tiles, &args, sizeof args));
    int wrong = count_wrong("matmul", args.c, M * N, tolerance);

    args = make_product(WHOLE_K);
    int side = TILE_PER_LANE * lk_device_describe(lk_stream_device(stream))->wave_size;
    tiles = lk_grid_1d(lk_ceil_div(M, side) * lk_ceil_div(N, side));
    check(lk_launch(stream, &pipelined, tiles, &args, sizeof args));
    return wrong + count_wrong("pipelined", args.c, M * N, tolerance);
}

static int try_own_gemm(void)
{
    matmul_args args = make_product(K);
    float limits[N];
    for (int i = 0; i < N; i++)
        limits[i] = (float)i;
    lk_gemm_problem problem = LK_GEMM_PROBLEM;
    problem.kernel = &clipped_gemm;
    problem.type = LK_F16;
    problem.out_type = LK_F32;
    problem.m = M;
    problem.n = N;
    problem.k = K;
    problem.a = args.a;
    problem.b = args.b;
    problem.c = args.c;
    problem.transpose_b = true;
    problem.user[0] = upload(limits, sizeof limits);
    check(lk_gemm(stream, &problem));
    for (int i = 0; i < M * N; i++)
        expected[i] = lk_min(lk_max(expected[i], -limits[i % N]), limits[i % N]);
    return count_wrong("clipped_gemm", args.c, M * N, tolerance);
}

int main(void)
{
    lk_device *device;
    check(lk_device_open(NULL, &device));
    stream = lk_default_stream(device);
    for (int i = 0; i < M * N; i++)
        values[i] = (float)(i + 1);
    int wrong = try_moves();
    wrong += try_products();
    wrong += try_own_gemm();
    lk_device_close(device);
    return wrong != 0;
}
