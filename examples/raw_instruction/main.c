/* Runs a kernel of inline assembly, on a GPU or with LANEKIT_DEVICE=sim:gfx942. */
#include "reverse_bits.h"

#include <lanekit/lanekit.h>

#include <stdio.h>
#include <stdlib.h>

LK_DECLARE_KERNEL(reverse_bits);

static void check(lk_status status)
{
    if (status == LK_OK)
        return;
    fprintf(stderr, "raw_instruction: %s\n", lk_last_error());
    exit(1);
}

int main(void)
{
    lk_device *device;
    int threads, right = 0;
    check(lk_device_open(NULL, &device));
    check(lk_kernel_sizes(&reverse_bits, device, &threads, NULL));
    lk_stream *stream = lk_default_stream(device);

    uint32_t words[64];
    for (int i = 0; i < 64; i++)
        words[i] = 1U << i % 32;
    reverse_bits_args args;
    check(lk_malloc(device, sizeof words, LK_ALIGN_DEFAULT, (void **)&args.words));
    check(lk_upload(stream, args.words, words, sizeof words));
    check(lk_launch(stream, &reverse_bits, lk_grid_1d(1), &args, sizeof args));
    check(lk_download(stream, words, args.words, sizeof words));
    lk_device_close(device);

    for (int i = 0; i < threads; i++)
        right += words[i] == 0x80000000U >> i % 32;
    printf("%d of %d words are reversed\n", right, threads);
    return right != threads;
}
