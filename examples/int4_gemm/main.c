#include "int4_gemm.h"

#include <lanekit/lanekit.h>

#include <stdio.h>
#include <stdlib.h>

LK_DECLARE_KERNEL(int4_gemm);

static void check(lk_status status)
{
    if (status != LK_OK) {
        fprintf(stderr, "int4_gemm: %s\n", lk_last_error());
        exit(1);
    }
}

static void *upload(lk_device *device, const void *values, size_t bytes)
{
    void *memory;
    check(lk_malloc(device, bytes, LK_ALIGN_DEFAULT, &memory));
    check(lk_upload(lk_default_stream(device), memory, values, bytes));
    return memory;
}

/* Each size ends inside a tile, and K inside a group too. */
enum { M = 37, N = 75, K = 298, GROUPS = (K + GROUP - 1) / GROUP };

int main(void)
{
    static lk_f16 a[M][K];
    static int q[N][K];
    static lk_i4x2 b[N][K / 2];
    static quantisation table[N][GROUPS];
    static float c[M][N];

    /* These are small multiples of powers of two, so that converting them rounds nothing. */
    for (int i = 0; i < M; i++)
        for (int k = 0; k < K; k++)
            a[i][k] = LK_CONVERT(lk_f16, (float)(rand() % 33 - 16) / 16);
    for (int j = 0; j < N; j++) {
        for (int k = 0; k < K; k++)
            q[j][k] = rand() % 16 - 8;
        for (int k = 0; k < K; k += 2)
            b[j][k / 2] = lk_i4x2_pack(q[j][k], q[j][k + 1]);
        for (int g = 0; g < GROUPS; g++) {
            table[j][g].scale = (float)(rand() % 31 + 1) / 64;
            table[j][g].zero = (float)(rand() % 16 - 8);
        }
    }

    lk_device *device;
    check(lk_device_open(NULL, &device));
    lk_stream *stream = lk_default_stream(device);

    lk_gemm_problem problem = LK_GEMM_PROBLEM;
    problem.kernel = &int4_gemm;
    problem.type = LK_F16;
    problem.out_type = LK_F32;
    problem.m = M;
    problem.n = N;
    problem.k = K;
    problem.a = upload(device, a, sizeof a);
    problem.b = upload(device, b, sizeof b);
    problem.c = upload(device, c, sizeof c);
    problem.transpose_b = true; /* a packed B is N x K */
    problem.user[0] = upload(device, table, sizeof table);
    check(lk_gemm(stream, &problem));
    check(lk_download(stream, c, problem.c, sizeof c));

    int right = 0;
    for (int i = 0; i < M; i++)
        for (int j = 0; j < N; j++) {
            double sum = 0;
            for (int k = 0; k < K; k++) {
                quantisation group = table[j][k / GROUP];
                sum += (double)lk_to_f32(a[i][k]) * (q[j][k] - (double)group.zero) * group.scale;
            }
            /* The sums are multiples of 1/1024, which gfx1100's matrix cores miss by a little. */
            right += lk_abs(c[i][j] - sum) < 1.0 / 4096;
        }
    printf("%d of %d values are right on %s\n", right, M * N, lk_device_describe(device)->name);
    lk_device_close(device);
    return right != M * N;
}
