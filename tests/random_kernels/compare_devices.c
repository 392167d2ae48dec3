/* compare_devices ARCH: runs each random kernel on emu: and on sim:, checked and not, and compares
 * every byte that it may write. */
#include "random_kernel.h"

#include <lanekit/lanekit.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

LK_DECLARE_KERNEL(random_0);
LK_DECLARE_KERNEL(random_1);
LK_DECLARE_KERNEL(random_2);
LK_DECLARE_KERNEL(random_3);

typedef struct memory {
    uint64_t counters[COUNTERS];
    uint32_t results[BLOCKS * MOST_THREADS * RESULTS];
    char regions[BLOCKS * MOST_THREADS * REGION_BYTES];
    uint32_t in[INPUT_BYTES / 4];
} memory;

static void check(lk_status status)
{
    if (status != LK_OK) {
        fprintf(stderr, "compare_devices: %s\n", lk_last_error());
        exit(1);
    }
}

static void run(lk_device *device, const lk_kernel *kernel, uint64_t seed, memory *host)
{
    memset(host, 0, sizeof *host);
    /* No element of any type is a NaN, whose payload a device may change. */
    for (uint64_t i = 0; i < INPUT_BYTES / 4; i++)
        host->in[i] = lk_random(seed, i) & 0xBBFFBBFF;
    memory *there;
    lk_stream *stream = lk_default_stream(device);
    check(lk_malloc(device, sizeof *host, LK_ALIGN_DEFAULT, (void **)&there));
    check(lk_upload(stream, there, host, sizeof *host));
    random_args args = {
        (const char *)there->in, there->regions, there->results, there->counters, {0}};
    for (uint64_t i = 0; i < 4; i++)
        args.uniform[i] = lk_random(~seed, i);
    check(lk_launch(stream, kernel, lk_grid_1d(BLOCKS), &args, sizeof args));
    check(lk_download(stream, host, there, sizeof *host));
    check(lk_free(device, there));
}

static lk_device *open_device(const char *kind, const char *arch, bool checks)
{
    char name[64];
    lk_device *device;
    snprintf(name, sizeof name, "%s:%s", kind, arch);
    check(lk_device_open(name, &device));
    check(lk_emulator_check(device, checks));
    return device;
}

int main(int argc, char **argv)
{
    enum { INPUTS = 4 };
    if (argc != 2)
        return 2;
    const lk_kernel *const kernels[KERNELS] = {&random_0, &random_1, &random_2, &random_3};
    lk_device *devices[] = {open_device("emu", argv[1], true), open_device("emu", argv[1], false),
                            open_device("sim", argv[1], false), open_device("sim", argv[1], true)};
    static memory expected, got;
    for (uint64_t turn = 0; turn < KERNELS * INPUTS; turn++) {
        const lk_kernel *kernel = kernels[turn / INPUTS];
        run(devices[0], kernel, turn, &expected);
        for (int i = 1; i < 4; i++) {
            run(devices[i], kernel, turn, &got);
            if (memcmp(&got, &expected, sizeof got) == 0)
                continue;
            size_t at = 0;
            while (((char *)&got)[at] == ((char *)&expected)[at])
                at++;
            fprintf(stderr,
                    "%s on %s differs from the checked emulator at byte %zu, with input %d\n",
                    lk_kernel_name(kernel), lk_device_describe(devices[i])->name, at,
                    (int)(turn % INPUTS));
            return 1;
        }
    }
    for (int i = 0; i < 4; i++)
        lk_device_close(devices[i]);
    printf("%d kernels agree\n", KERNELS);
    return 0;
}
