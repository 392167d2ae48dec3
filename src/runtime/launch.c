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
    if (kernel->format != LKI_KERNEL_FORMAT)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "kernel %s was built by a lanekit with another format of kernels: rebuild it",
                    kernel->name);
    const lki_arch *arch = device->listing->arch;
    const lki_variant *variant = kernel->builds[arch->id].fast;
    if (!variant)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "kernel %s was not built for %s: LANEKIT_TARGETS lacks it, or its file is "
                    "LK_ONLY_FOR others",
                    kernel->name, arch->name);
    if (threads)
        *threads = variant->threads;
    if (shared_bytes)
        *shared_bytes = variant->launch_shared_bytes;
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
    size_t least_shared;
    TRY(lk_kernel_sizes(kernel, stream->device, &launch.threads, &least_shared));
    const lki_arch *arch = stream->device->listing->arch;
    launch.build = &kernel->builds[arch->id];
    if (argument_bytes != launch.build->fast->argument_bytes)
        return INVALID("kernel %s takes %" PRIu32 " bytes of arguments, not %zu", kernel->name,
                       launch.build->fast->argument_bytes, argument_bytes);
    TRY(check_grid(kernel->name, grid, launch.threads));
    int cluster = launch.build->fast->cluster_blocks;
    if (cluster && grid.x % cluster)
        return INVALID("kernel %s: %" PRId64 " blocks along x are not whole clusters of %d",
                       kernel->name, grid.x, cluster);
    shared_bytes = shared_bytes > least_shared ? shared_bytes : least_shared;
    if (shared_bytes > (size_t)arch->shared_bytes)
        return INVALID("kernel %s at %s: %zu bytes of LDS are over the %d that %s has",
                       kernel->name, launch.build->fast->site, shared_bytes, arch->shared_bytes,
                       arch->name);
    launch.shared_bytes = (uint32_t)shared_bytes;
    return stream->device->backend->launch(stream, &launch);
}

lk_status lk_launch(lk_stream *stream, const lk_kernel *kernel, lk_grid grid, const void *arguments,
                    size_t argument_bytes)
{
    return lk_launch_shared(stream, kernel, grid, 0, arguments, argument_bytes);
}
