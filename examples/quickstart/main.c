#include "reverse.h"

#include <lanekit/lanekit.h>

#include <stdio.h>
#include <stdlib.h>

LK_DECLARE_KERNEL(reverse_tiles);

enum { N = 8 * TILE };

static void check(lk_status status)
{
    if (status != LK_OK) {
        fprintf(stderr, "quickstart: %s\n", lk_last_error());
        exit(1);
    }
}

int main(void)
{
    static float values[N];
    for (int i = 0; i < N; i++)
        values[i] = (float)i;

    lk_device *device;
    void *in, *out;
    check(lk_device_open(NULL, &device));
    check(lk_malloc(device, sizeof values, LK_ALIGN_DEFAULT, &in));
    check(lk_malloc(device, sizeof values, LK_ALIGN_DEFAULT, &out));

    lk_stream *stream = lk_default_stream(device);
    reverse_args args = {in, out, N};
    check(lk_upload(stream, in, values, sizeof values));
    check(lk_launch(stream, &reverse_tiles, lk_grid_1d(N / TILE), &args, sizeof args));
    check(lk_download(stream, values, out, sizeof values));

    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += values[i] != (float)(i ^ (TILE - 1));
    printf("%d of %d values are right on %s\n", N - wrong, N, lk_device_describe(device)->name);
    lk_device_close(device);
    return wrong != 0;
}
