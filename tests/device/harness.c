#include "harness.h"

#include "runtime/arch.h"

#include <math.h>
#include <stdio.h>

lk_device *device;
int wave_size;
bool checking, emulating, simulating;

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

bool arch_is_like(const char *name)
{
    return lki_arch_named(lk_device_describe(device)->arch)->family == lki_arch_named(name)->family;
}

void assert_whole(float got, int expected)
{
    if (!(fabsf(got - (float)expected) <= (arch_is_like("gfx1100") ? 0.05F : 0)))
        fail_msg("%.9g is not %d", got, expected);
}

int64_t pick(int64_t least, int64_t most)
{
    static uint64_t drawn;
    return least + (int64_t)(lk_random(2026, drawn++) % (uint64_t)(most - least + 1));
}

void *on_device(const void *host, size_t bytes)
{
    void *memory;
    OK(lk_malloc(device, bytes, LK_ALIGN_DEFAULT, &memory));
    OK(host ? lk_upload(lk_default_stream(device), memory, host, bytes)
            : lk_memset(lk_default_stream(device), memory, 0, bytes));
    return memory;
}

void fetch(void *host, const void *from, size_t bytes)
{
    OK(lk_download(lk_default_stream(device), host, from, bytes));
}

lk_status try_launch(const lk_kernel *kernel, int64_t blocks, test_args args)
{
    return lk_launch(lk_default_stream(device), kernel, lk_grid_1d(blocks), &args, sizeof args);
}

void run(const lk_kernel *kernel, int64_t blocks, void *out, size_t out_bytes, test_args args)
{
    args.out = on_device(out, out_bytes);
    OK(try_launch(kernel, blocks, args));
    fetch(out, args.out, out_bytes);
}

int run_on_device(int argc, char **argv, const struct CMUnitTest *tests, size_t count)
{
    const char *name = argc > 1 ? argv[1] : "emu:gfx942";
    if (strcmp(name, "gpu") == 0) {
        /* Under `lanekit exec` it is a simulated one, behind the HIP back end. */
        if (strncmp(lk_device_at(0)->name, "emu:", 4) == 0)
            return 77;
        name = lk_device_at(0)->name;
    }
    emulating = strncmp(name, "emu:", 4) == 0;
    simulating = strncmp(name, "sim:", 4) == 0;
    int failures = 0;
    for (int round = 0; round < (emulating || simulating ? 3 : 1); round++) {
        checking = round > 0;
        if (lk_device_open(name, &device) != LK_OK ||
            (checking && lk_emulator_check(device, true) != LK_OK) ||
            (round == 2 && lk_emulator_seed(device, 7) != LK_OK)) {
            puts(lk_last_error());
            return 1;
        }
        wave_size = lk_device_describe(device)->wave_size;
        failures += _cmocka_run_group_tests(name, tests, count, NULL, NULL);
        lk_device_close(device);
    }
    return failures != 0;
}
