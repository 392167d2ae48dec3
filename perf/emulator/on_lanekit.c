#include "workload.h"

#include <lanekit/lanekit.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

LK_DECLARE_KERNEL(saxpy);
LK_DECLARE_KERNEL(tree_sum);
LK_DECLARE_KERNEL(transpose);
LK_DECLARE_KERNEL(sgemm);
LK_DECLARE_KERNEL(wave_sum);

static lk_device *device;
static const lk_kernel *kernel;
static workload_args args;

static void check(lk_status status)
{
    if (status != LK_OK) {
        fprintf(stderr, "%s\n", lk_last_error());
        exit(1);
    }
}

static float *upload(const float *host, size_t elements)
{
    void *memory;
    check(lk_malloc(device, elements * sizeof *host, LK_ALIGN_DEFAULT, &memory));
    check(lk_upload(lk_default_stream(device), memory, host, elements * sizeof *host));
    return memory;
}

void prepare(const workload *work)
{
    const lk_kernel *const kernels[] = {&saxpy, &tree_sum, &transpose, &sgemm, &wave_sum, NULL};
    for (int i = 0; kernels[i]; i++)
        if (strcmp(lk_kernel_name(kernels[i]), work->kernel) == 0)
            kernel = kernels[i];
    check(lk_device_open("emu:gfx942", &device));
    args =
        (workload_args){upload(work->host.a, work->elements), upload(work->host.b, work->elements),
                        upload(work->host.c, work->elements), work->host.n};
}

void run_once(const workload *work)
{
    check(
        lk_launch(lk_default_stream(device), kernel, lk_grid_1d(work->blocks), &args, sizeof args));
}

size_t finish(const workload *work)
{
    size_t shadow;
    check(lk_download(lk_default_stream(device), work->host.c, args.c,
                      work->elements * sizeof(float)));
    check(lk_emulator_shadow_bytes(device, &shadow));
    lk_device_close(device);
    return shadow;
}
