/* The checks that every launch passes, on every back end. */
#include "runtime/backend.h"
#include "runtime/error.h"

#include <inttypes.h>

const char *lk_kernel_name(const lk_kernel *kernel)
{
    return kernel ? kernel->name : NULL;
}

lk_status lk_kernel_sizes(const lk_kernel *kernel, const lk_device *device, int *threads,
                          size_t *shared_bytes)
{
    REQUIRE(kernel);
    REQUIRE(device);
    lki_found_build build;
    TRY(lki_find_build(kernel, device->listing->arch, &build));
    if (threads)
        *threads = (int)build.facts[LKI_FACT_THREADS];
    if (shared_bytes)
        *shared_bytes = build.facts[LKI_FACT_LAUNCH_SHARED_BYTES];
    return LK_OK;
}

static lk_status check_image(const lk_device *device, const lki_launch *launch)
{
    const lki_arch *arch = device->listing->arch;
    const lki_found_build *build = &launch->build;
    if (device->backend->image == LKI_CODE_OBJECT && !build->code)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "kernel %s has no machine code for %s: it was built without %s, or "
                    "LANEKIT_IMAGES leaves that out",
                    launch->kernel->name, arch->name,
                    lki_is_amd(arch) ? "clang 22 or a hipcc that knows it" : "nvcc");
    if (device->backend->image == LKI_HOST_IMAGE && !build->fast && !build->checked)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "kernel %s was built without the emulator, by LK_WITHOUT_EMULATOR or "
                    "LANEKIT_IMAGES: run it on %s%s",
                    launch->kernel->name, lki_is_amd(arch) ? "sim:" : "an ", arch->name);
    return LK_OK;
}

/* Some HIP releases truncate a larger grid without a word. */
static lk_status check_grid(const char *kernel, lk_grid grid, int threads)
{
    int64_t most_x = threads == 1 ? INT32_MAX : UINT32_MAX / (uint32_t)threads;
    if (grid.x < 1 || grid.y < 1 || grid.z < 1 || grid.x > most_x || grid.y > LK_MAX_GRID_YZ ||
        grid.z > LK_MAX_GRID_YZ)
        return INVALID("kernel %s: a grid of %" PRId64 " x %" PRId64 " x %" PRId64
                       " blocks of %d threads is "
                       "outside 1..%" PRId64 " x 1..65535 x 1..65535",
                       kernel, grid.x, grid.y, grid.z, threads, most_x);
    return LK_OK;
}

lk_status lk_launch_shared(lk_stream *stream, const lk_kernel *kernel, lk_grid grid,
                           size_t shared_bytes, const void *arguments, size_t argument_bytes)
{
    REQUIRE(stream);
    REQUIRE(arguments);
    lki_launch launch = {
        .kernel = kernel, .grid = grid, .arguments = arguments, .argument_bytes = argument_bytes};
    const lki_arch *arch = stream->device->listing->arch;
    REQUIRE(kernel);
    TRY(lki_find_build(kernel, arch, &launch.build));
    TRY(check_image(stream->device, &launch));
    const uint64_t *facts = launch.build.facts;
    launch.threads = (int)facts[LKI_FACT_THREADS];
    size_t least_shared = facts[LKI_FACT_LAUNCH_SHARED_BYTES];
    /* Metadata does not count the padding at the end of the caller's struct. */
    if (facts[LKI_FACT_LOADED_BYTES] && argument_bytes > facts[LKI_FACT_ARGUMENT_BYTES] &&
        argument_bytes - facts[LKI_FACT_ARGUMENT_BYTES] < 16)
        launch.argument_bytes = facts[LKI_FACT_ARGUMENT_BYTES];
    uint64_t own_bytes = facts[LKI_FACT_BYTES_WITHOUT_GRID] ? facts[LKI_FACT_BYTES_WITHOUT_GRID]
                                                            : facts[LKI_FACT_ARGUMENT_BYTES];
    if (launch.argument_bytes != own_bytes &&
        launch.argument_bytes != facts[LKI_FACT_ARGUMENT_BYTES])
        return INVALID("kernel %s takes %" PRIu64 " bytes of arguments, not %zu", kernel->name,
                       own_bytes, argument_bytes);
    TRY(check_grid(kernel->name, grid, launch.threads));
    int cluster = (int)facts[LKI_FACT_CLUSTER_BLOCKS];
    if (cluster && grid.x % cluster)
        return INVALID("kernel %s: %" PRId64 " blocks along x are not whole clusters of %d",
                       kernel->name, grid.x, cluster);
    shared_bytes = shared_bytes > least_shared ? shared_bytes : least_shared;
    if (shared_bytes > (size_t)arch->shared_bytes)
        return INVALID("kernel %s at %s: %zu bytes of LDS are over the %d that %s has",
                       kernel->name, launch.build.site, shared_bytes, arch->shared_bytes,
                       arch->name);
    launch.shared_bytes = (uint32_t)shared_bytes;
    return stream->device->backend->launch(stream, &launch);
}

lk_status lk_launch(lk_stream *stream, const lk_kernel *kernel, lk_grid grid, const void *arguments,
                    size_t argument_bytes)
{
    return lk_launch_shared(stream, kernel, grid, 0, arguments, argument_bytes);
}
