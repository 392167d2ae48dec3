/* Runs one bug by name under the checker. Exits 1 on a finding. */
#include "host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define BUGS(X)                                                                             \
    X(read_after_write) X(write_after_read) X(write_after_write) X(race_in_a_wave)          \
    X(race_in_a_block) X(race_between_blocks) X(narrow_scope)                               \
    X(outside_allocation) X(outside_lds_array) X(oversized_buffer) X(broken_promise)        \
    X(use_after_free) X(host_pointer) X(misaligned_vector) X(unwritten_lds)                 \
    X(unwritten_memory) X(uneven_descriptor) X(early_read)                                  \
    X(divergent_barrier) X(divergent_wave) X(inactive_source) X(partial_wave)               \
    X(too_much_lds) X(stack_overflow) X(deadlock) X(failed_assertion)                       \
    X(signed_overflow) X(narrow_mask) X(missing_lane) X(outside_local_array)                \
    X(uncleared_sums) X(small_scratch) X(too_few_threads) X(large_array)                    \
    X(early_tile_read) X(endless_wait) X(cluster_race) X(cluster_exit)
#define DECLARE(name) LK_DECLARE_KERNEL(name); LK_DECLARE_KERNEL(name##_fixed);
#define LIST(name) &name, &name##_fixed,
/* clang-format on */

BUGS(DECLARE)
static const lk_kernel *const kernels[] = {BUGS(LIST) NULL};

void check(lk_status status)
{
    if (status != LK_OK) {
        fprintf(stderr, "bugs: %s\n", lk_last_error());
        exit(status == LK_ERROR_KERNEL ? 1 : 2);
    }
}

static void *allocate(lk_device *device, bool zeroed)
{
    void *memory;
    check(lk_malloc(device, N * sizeof(float), LK_ALIGN_DEFAULT, &memory));
    if (zeroed)
        check(lk_memset(lk_default_stream(device), memory, 0, N * sizeof(float)));
    return memory;
}

static void run_on_host(const host_bug *bug, lk_device *device, const float *in, float *out)
{
    host_setting setting = {.in = in, .out = out};
    check(lk_stream_synchronize(lk_default_stream(device)));
    check(lk_stream_create(device, &setting.first));
    check(lk_stream_create(device, &setting.second));
    check(lk_event_create(device, &setting.event));
    check(bug->run(&setting));
    lk_event_destroy(setting.event);
    lk_stream_destroy(setting.first);
    lk_stream_destroy(setting.second);
}

int main(int argc, char **argv)
{
    const lk_kernel *const *kernel = kernels;
    while (*kernel && (argc != 2 || strcmp(argv[1], lk_kernel_name(*kernel)) != 0))
        kernel++;
    const host_bug *bug = host_bugs;
    while (bug->name && (argc != 2 || strcmp(argv[1], bug->name) != 0))
        bug++;
    if (!*kernel && !bug->name) {
        fputs("usage: bugs NAME, with one of:\n", stderr);
        for (kernel = kernels; *kernel; kernel++)
            puts(lk_kernel_name(*kernel));
        for (bug = host_bugs; bug->name; bug++)
            puts(bug->name);
        return 2;
    }

    lk_device *device;
    check(lk_device_open(getenv("LANEKIT_DEVICE") ? NULL : "emu:gfx942", &device));
    check(lk_emulator_check(device, true));
    float on_the_host[N] = {0};
    void *freed = allocate(device, true);
    check(lk_free(device, freed));
    bug_args args = {.freed = freed, .host = on_the_host};
    check(lk_tensor_map_parse("f32 dims=256 box=256", &args.map));
    args.in = args.map.base = allocate(device, true);
    args.out = allocate(device, false);
    args.flags = allocate(device, true);
    check(lk_tensor_map_encode(device, &args.map));
    if (bug->name)
        run_on_host(bug, device, args.in, args.out);
    else
        check(
            lk_launch(lk_default_stream(device), *kernel, lk_grid_1d(BLOCKS), &args, sizeof args));
    lk_device_close(device);
    return 0;
}
