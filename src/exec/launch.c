/* Launches: their limits, their arguments, and the calls that make them. */
#include "exec/hostcall.h"
#include "exec/modules.h"
#include "exec/streams.h"

#include <stdlib.h>

static hip_error check_sizes(launch_work launch)
{
    const dim3 grid = launch.grid, block = launch.block;
    const kernel_metadata *metadata = &launch.function->metadata;
    uint64_t threads = (uint64_t)block.x * block.y;
    DEMAND((uint64_t)grid.x * block.x <= UINT32_MAX && (uint64_t)grid.y * block.y <= UINT32_MAX &&
               (uint64_t)grid.z * block.z <= UINT32_MAX && grid.x <= INT32_MAX &&
               grid.y <= INT32_MAX && grid.z <= INT32_MAX,
           hipErrorInvalidConfiguration);
    DEMAND(the.arch->family != LK_FAMILY_RDNA4 || (grid.y <= 1 << 16 && grid.z <= 1 << 16),
           hipErrorInvalidConfiguration);
    DEMAND(grid.x && grid.y && grid.z && threads && block.z && threads <= LK_MAX_BLOCK_THREADS &&
               threads * block.z <= LK_MAX_BLOCK_THREADS,
           hipErrorInvalidValue);
    VALID((uint64_t)metadata->shared_bytes + launch.shared_bytes <=
          (uint64_t)the.arch->shared_bytes);
    if (threads * block.z > metadata->most_threads)
        return explain(hipErrorLaunchFailure,
                       "kernel %s was compiled for blocks of at most %u threads, not %u",
                       launch.function->shown.name, metadata->most_threads,
                       (unsigned)(threads * block.z));
    return hipSuccess;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The others are zero: offsets, remainders, and services that are not offered. */
static hip_error find_hidden_value(const char *kind, launch_work launch, uint64_t *value)
{
    const uint32_t grid[] = {launch.grid.x, launch.grid.y, launch.grid.z};
    const uint32_t block[] = {launch.block.x, launch.block.y, launch.block.z};
    unsigned axis = (unsigned)(kind[strlen(kind) - 1] - 'x') % 3;
    if (starts_with(kind, "block_count_"))
        *value = grid[axis];
    else if (starts_with(kind, "group_size_"))
        *value = block[axis];
    else if (starts_with(kind, "grid_dims"))
        *value = 3;
    else if (starts_with(kind, "dynamic_lds_size"))
        *value = launch.shared_bytes;
    else if (starts_with(kind, "private_base"))
        *value = PRIVATE_APERTURE;
    else if (starts_with(kind, "shared_base"))
        *value = SHARED_APERTURE;
    else if (starts_with(kind, "hostcall_buffer"))
        DEMAND(*value = hostcall_buffer().start, hipErrorOutOfMemory);
    else if (starts_with(kind, "printf_buffer"))
        return explain(hipErrorNotSupported,
                       "kernel %s has a buffered printf: build it with -mprintf-kind=hostcall",
                       launch.function->shown.name);
    return hipSuccess;
}

static hip_error copy_packed_arguments(work *job, void **extra)
{
    enum { BUFFER_POINTER = 1, BUFFER_SIZE = 2, END = 3 };
    VALID((uintptr_t)extra[0] == BUFFER_POINTER && (uintptr_t)extra[2] == BUFFER_SIZE &&
          (uintptr_t)extra[4] == END && extra[3]);
    size_t bytes = *(const size_t *)extra[3];
    VALID(extra[1] || !bytes);
    if (bytes)
        memcpy(job->arguments, extra[1], bytes < job->argument_bytes ? bytes : job->argument_bytes);
    return hipSuccess;
}

static hip_error fill_arguments(work *job, void **parameters, void **extra)
{
    const kernel_metadata *metadata = &job->launch.function->metadata;
    if (extra)
        PASS(copy_packed_arguments(job, extra));
    for (size_t i = 0; i < metadata->argument_count; i++) {
        const kernel_argument *argument = &metadata->arguments[i];
        char *place = job->arguments + argument->offset;
        uint64_t value = 0;
        if (*argument->hidden) {
            PASS(find_hidden_value(argument->hidden, job->launch, &value));
            memcpy(place, &value, argument->bytes < sizeof value ? argument->bytes : sizeof value);
        } else if (!extra) {
            VALID(parameters && parameters[i]);
            memcpy(place, parameters[i], argument->bytes);
        }
    }
    return hipSuccess;
}

hip_error plan_launch(work *job, launch_work launch, void **parameters, void **extra)
{
    DEMAND(is_handle(FUNCTION, launch.function), hipErrorInvalidHandle);
    VALID(!parameters || !extra);
    PASS(check_sizes(launch));
    size_t bytes = launch.function->metadata.argument_bytes;
    *job = (work){.kind = LAUNCH,
                  .launch = launch,
                  .arguments = calloc(bytes + 1, 1),
                  .argument_bytes = bytes};
    DEMAND(job->arguments, hipErrorOutOfMemory);
    hip_error error = fill_arguments(job, parameters, extra);
    if (error)
        free(job->arguments);
    return error;
}

/* As on a GPU, a fault shows only at a later call. */
hip_error run_launch(lk_stream *queue, const work *job)
{
    const launch_work *launch = &job->launch;
    hip_function *function = launch->function;
    DEMAND(is_handle(FUNCTION, function), hipErrorInvalidHandle);
    if (!function->decoded)
        PASS(error_of(lki_find_sim_kernel(function->module->code, the.arch, function->symbol,
                                          &function->decoded)));
    const dim3 block = launch->block;
    const lki_launch request = {.kernel = &function->shown,
                                .build = {.site = function->shown.name},
                                .grid = lk_grid_3d(launch->grid.x, launch->grid.y, launch->grid.z),
                                .threads = (int)(block.x * block.y * block.z),
                                .shared_bytes = launch->shared_bytes,
                                .arguments = job->arguments,
                                .argument_bytes = job->argument_bytes};
    sim_host host = {.block = {(uint16_t)block.x, (uint16_t)block.y, (uint16_t)block.z},
                     .mailbox = hostcall_buffer(),
                     .interrupt = serve_hostcalls};
    lk_status status =
        lki_run_sim_kernel(queue, &request, function->decoded, &function->module->variables, &host);
    if (host.was_stopped) {
        reset_hostcalls();
        the.fault = strstr(lk_last_error(), "trap in kernel") == lk_last_error()
                        ? hipErrorLaunchFailure
                        : hipErrorIllegalAddress;
    }
    return error_of(status);
}

static hip_error launch_between(launch_work launch, void **parameters, void **extra,
                                hip_stream *stream, hip_event *start, hip_event *stop)
{
    work job;
    if (start)
        PASS(hipEventRecord(start, stream));
    PASS(plan_launch(&job, launch, parameters, extra));
    PASS(submit(stream, &job));
    return stop ? hipEventRecord(stop, stream) : hipSuccess;
}

/* The one flag lets the kernel overtake its stream, which it need not do. */
HIP_API hipExtLaunchKernel(const void *stub, dim3 grid, dim3 block, void **parameters,
                           size_t shared_bytes, hip_stream *stream, hip_event *start,
                           hip_event *stop, int flags)
{
    ENTER();
    VALID(shared_bytes <= UINT32_MAX && (unsigned)flags <= 1);
    launch_work launch = {NULL, grid, block, (uint32_t)shared_bytes};
    PASS(find_registered_function(stub, &launch.function));
    return launch_between(launch, parameters, NULL, stream, start, stop);
}

HIP_API hipLaunchKernel(const void *stub, dim3 grid, dim3 block, void **parameters,
                        size_t shared_bytes, hip_stream *stream)
{
    ENTER();
    return hipExtLaunchKernel(stub, grid, block, parameters, shared_bytes, stream, NULL, NULL, 0);
}

HIP_API hipModuleLaunchKernel(hip_function *function, unsigned x, unsigned y, unsigned z,
                              unsigned threads_x, unsigned threads_y, unsigned threads_z,
                              unsigned shared_bytes, hip_stream *stream, void **parameters,
                              void **extra)
{
    ENTER();
    launch_work launch = {function, {x, y, z}, {threads_x, threads_y, threads_z}, shared_bytes};
    return launch_between(launch, parameters, extra, stream, NULL, NULL);
}

/* This one counts its grid in threads. */
HIP_API hipExtModuleLaunchKernel(hip_function *function, uint32_t x, uint32_t y, uint32_t z,
                                 uint32_t threads_x, uint32_t threads_y, uint32_t threads_z,
                                 size_t shared_bytes, hip_stream *stream, void **parameters,
                                 void **extra, hip_event *start, hip_event *stop, uint32_t flags)
{
    ENTER();
    DEMAND(threads_x && threads_y && threads_z, hipErrorInvalidConfiguration);
    VALID(shared_bytes <= UINT32_MAX && flags <= 1);
    if (x % threads_x || y % threads_y || z % threads_z)
        return explain(hipErrorNotSupported,
                       "a grid that ends in part of a block is not supported");
    launch_work launch = {function,
                          {x / threads_x, y / threads_y, z / threads_z},
                          {threads_x, threads_y, threads_z},
                          (uint32_t)shared_bytes};
    return launch_between(launch, parameters, extra, stream, start, stop);
}

/* HIP 5 and 6 declare it with C++'s linkage. */
EXPORTED __typeof__(hipExtModuleLaunchKernel)
    mangled_module_launch __asm__("_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_"
                                  "tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j")
        __attribute__((alias("hipExtModuleLaunchKernel")));

/* <<<...>>> pushes these, and the kernel's stub pops them. Its arguments may launch kernels too. */
enum { MOST_NESTED_LAUNCHES = 16 };
static _Thread_local struct configuration {
    dim3 grid, block;
    size_t shared_bytes;
    hip_stream *stream;
} configurations[MOST_NESTED_LAUNCHES];
static _Thread_local int nesting;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
HIP_API __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, hip_stream *stream)
{
    DEMAND(nesting < MOST_NESTED_LAUNCHES, hipErrorLaunchOutOfResources);
    configurations[nesting++] = (struct configuration){grid, block, shared_bytes, stream};
    return hipSuccess;
}

HIP_API __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                  hip_stream **stream)
{
    DEMAND(nesting > 0, hipErrorMissingConfiguration);
    const struct configuration *top = &configurations[--nesting];
    *grid = top->grid;
    *block = top->block;
    *shared_bytes = top->shared_bytes;
    *stream = top->stream;
    return hipSuccess;
}
/* NOLINTEND(bugprone-reserved-identifier) */
