/* The same kernels as kernels.cl. */
#include "workload.h"

#include <lanekit/device.h>

LK_KERNEL(saxpy, workload_args, args, THREADS)
{
    int at = lk_block_id(LK_X) * THREADS + lk_thread_id();
    if (at < args.n)
        args.c[at] = 2 * args.a[at] + args.b[at];
}

LK_KERNEL(tree_sum, workload_args, args, THREADS)
{
    LK_SHARED_ARRAY(float, sums, THREADS);
    int thread = lk_thread_id(), block = lk_block_id(LK_X);
    sums[thread] = args.a[block * THREADS + thread];
    lk_barrier();
    for (int step = THREADS / 2; step > 0; step /= 2) {
        if (thread < step)
            sums[thread] += sums[thread + step];
        lk_barrier();
    }
    if (thread == 0)
        args.c[block] = sums[0];
}

LK_KERNEL(transpose, workload_args, args, THREADS)
{
    LK_SHARED_ARRAY(float, tile, 32 * 33);
    int x = lk_thread_id() % 32, y = lk_thread_id() / 32, n = args.n;
    int left = lk_block_id(LK_X) % (n / 32) * 32, top = lk_block_id(LK_X) / (n / 32) * 32;
    for (int i = 0; i < 32; i += 8)
        tile[(y + i) * 33 + x] = args.a[(top + y + i) * n + left + x];
    lk_barrier();
    for (int i = 0; i < 32; i += 8)
        args.c[(left + y + i) * n + top + x] = tile[x * 33 + y + i];
}

LK_KERNEL(sgemm, workload_args, args, THREADS)
{
    LK_SHARED_ARRAY(float, a, 256);
    LK_SHARED_ARRAY(float, b, 256);
    int x = lk_thread_id() % 16, y = lk_thread_id() / 16, n = args.n;
    int column = lk_block_id(LK_X) % (n / 16) * 16 + x, row = lk_block_id(LK_X) / (n / 16) * 16 + y;
    float sum = 0;
    for (int first = 0; first < n; first += 16) {
        a[y * 16 + x] = args.a[row * n + first + x];
        b[y * 16 + x] = args.b[(first + y) * n + column];
        lk_barrier();
        for (int k = 0; k < 16; k++)
            sum += a[y * 16 + k] * b[k * 16 + x];
        lk_barrier();
    }
    args.c[row * n + column] = sum;
}

LK_KERNEL(wave_sum, workload_args, args, THREADS)
{
    int at = lk_block_id(LK_X) * THREADS + lk_thread_id();
    float sum = lk_reduce(LK_WAVE, lk_add, args.a[at]);
    if (lk_lane_id() == 0)
        args.c[at / LK_WAVE_SIZE] = sum;
}
