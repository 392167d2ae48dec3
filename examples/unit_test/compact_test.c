/* usage: compact_test rank|compact. LANEKIT_DEVICE and LANEKIT_CHECK say where and how it runs. */
#include "compact.h"

#include <lanekit/lanekit.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

LK_DECLARE_KERNEL(rank_probe);
LK_DECLARE_KERNEL(compact);

enum { BLOCKS = 3, N = BLOCKS * THREADS - 7 };
static int in[N], out[N], counts[BLOCKS];

/* A finding of the checker, or a failed LK_ASSERT, is a failed launch. */
static void check(lk_status status)
{
    if (status != LK_OK) {
        fprintf(stderr, "%s\n", lk_last_error());
        exit(1);
    }
}

static void expect(int got, int expected, const char *what, int index)
{
    if (got != expected) {
        fprintf(stderr, "%s[%d] is %d, and should be %d\n", what, index, got, expected);
        exit(1);
    }
}

static int *allocate(lk_device *device, size_t bytes)
{
    void *memory;
    check(lk_malloc(device, bytes, LK_ALIGN_DEFAULT, &memory));
    return memory;
}

static void run(lk_device *device, const lk_kernel *kernel, int blocks)
{
    lk_stream *stream = lk_default_stream(device);
    int *input = allocate(device, sizeof in);
    compact_args args = {input, allocate(device, sizeof out), allocate(device, sizeof counts), N};
    check(lk_upload(stream, input, in, sizeof in));
    check(lk_launch(stream, kernel, lk_grid_1d(blocks), &args, sizeof args));
    check(lk_download(stream, out, args.out, sizeof out));
    check(lk_download(stream, counts, args.counts, sizeof counts));
}

static void test_rank(lk_device *device)
{
    run(device, &rank_probe, 1);
    for (int i = 0, kept = 0; i < THREADS; kept += in[i++] > 0) {
        kept = i % lk_device_describe(device)->wave_size ? kept : 0;
        expect(out[i], kept, "rank", i);
    }
}

static void test_compact(lk_device *device)
{
    run(device, &compact, BLOCKS);
    for (int block = 0; block < BLOCKS; block++) {
        int first = block * THREADS, next = first;
        for (int i = first; i < first + THREADS && i < N; i++)
            if (in[i] > 0) {
                expect(out[next], in[i], "out", next);
                next++;
            }
        expect(counts[block], next - first, "counts", block);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2 || (strcmp(argv[1], "rank") != 0 && strcmp(argv[1], "compact") != 0)) {
        fputs("usage: compact_test rank|compact\n", stderr);
        return 2;
    }
    for (int i = 0; i < N; i++)
        in[i] = i % 3 ? i : -i;
    lk_device *device;
    check(lk_device_open(NULL, &device));
    (strcmp(argv[1], "rank") == 0 ? test_rank : test_compact)(device);
    lk_device_close(device);
    return 0;
}
