/* Prepares what the runtime and the firmware give a kernel, by "AMDHSA" in LLVM's guide to AMDGPU.
 */
#include "emu/launch.h"

#include "sim/kernels.h"
#include "sim/model/model.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_PRIVATE_BYTES = 128 << 10,
    MOST_ARGUMENT_BYTES = 64 << 10,
    HIDDEN_ARGUMENT_BYTES = 256,
};

/* Those of code object version 5. Our kernels of version 4 take the blocks alone, in their place.
 */
typedef struct hidden_arguments {
    uint32_t blocks[3];
    uint16_t block_threads[3], remainders[3];
    uint64_t reserved[2], offsets[3];
    uint16_t dimensions;
    uint64_t services[6];
    uint32_t launch_shared_bytes;
} hidden_arguments;

static void fill_constants(sim_launch *launch)
{
    enum { APERTURES_IN_QUEUE = 64, FIRST_ABI_WITH_SIZES = 3 };
    const lki_launch *request = launch->common.request;
    const uint16_t *block = launch->host.block;
    uint32_t x = (uint32_t)request->grid.x, y = (uint32_t)request->grid.y,
             z = (uint32_t)request->grid.z;
    char *arguments = launch->constants + ARGUMENT_OFFSET;
    const dispatch_packet packet = {.dimensions = 3,
                                    .block = {block[0], block[1], block[2]},
                                    .grid = {x * block[0], y * block[1], z * block[2]},
                                    .private_bytes = launch->private_bytes,
                                    .shared_bytes = launch->shared_bytes,
                                    .arguments = (uintptr_t)arguments};
    const uint32_t apertures[] = {SHARED_APERTURE, PRIVATE_APERTURE};
    const hidden_arguments hidden = {.blocks = {x, y, z},
                                     .block_threads = {block[0], 1, 1},
                                     .dimensions = 3,
                                     .launch_shared_bytes = request->shared_bytes};
    memcpy(launch->constants, &packet, sizeof packet);
    memcpy(launch->constants + QUEUE_OFFSET + APERTURES_IN_QUEUE, apertures, sizeof apertures);
    memcpy(arguments, request->arguments, request->argument_bytes);
    bool has_sizes = launch->program->object->file[EI_ABIVERSION] >= FIRST_ABI_WITH_SIZES;
    if (!launch->host.interrupt)
        memcpy(arguments + (request->argument_bytes + 7) / 8 * 8, &hidden,
               has_sizes ? sizeof hidden : sizeof hidden.blocks);
}

static lk_status size_launch(sim_launch *launch)
{
    const kernel_descriptor *descriptor = &launch->program->descriptor;
    const lki_launch *request = launch->common.request;
    const lki_arch *arch = launch->common.arch;
    const char *name = request->kernel->name;
    if ((uint64_t)descriptor->shared_bytes + request->shared_bytes > (uint64_t)arch->shared_bytes)
        return INVALID(
            "kernel %s: %u bytes of LDS arrays and %u sized at launch are over the %d that %s has",
            name, descriptor->shared_bytes, request->shared_bytes, arch->shared_bytes, arch->name);
    if (descriptor->private_bytes > MOST_PRIVATE_BYTES ||
        descriptor->argument_bytes > MOST_ARGUMENT_BYTES)
        return INVALID("kernel %s asks for %u bytes of scratch a lane and %u of arguments; the "
                       "limits are %d and %d",
                       name, descriptor->private_bytes, descriptor->argument_bytes,
                       MOST_PRIVATE_BYTES, MOST_ARGUMENT_BYTES);
    launch->shared_bytes = descriptor->shared_bytes + request->shared_bytes;
    launch->private_bytes =
        (descriptor->private_bytes + 15) / 16 * 16 +
        (descriptor->properties & DYNAMIC_STACK_PROPERTY ? DYNAMIC_STACK_BYTES : 0);
    size_t arguments = descriptor->argument_bytes > request->argument_bytes
                           ? descriptor->argument_bytes
                           : request->argument_bytes;
    launch->constant_bytes = ARGUMENT_OFFSET + (arguments / 128 + 1) * 128 + HIDDEN_ARGUMENT_BYTES;
    return LK_OK;
}

void lki_describe_sim_launch(sim_launch *launch, lk_device *device, const lki_launch *request,
                             sim_kernel *kernel)
{
    lki_prepare_launch(&launch->common, device, request, &lki_sim_engine);
    launch->kernel = kernel;
    launch->program = &kernel->program;
}

static void run_grid(sim_launch *launch, lk_stream *stream)
{
    sim_module *module = launch->kernel->module;
    if (module->log)
        pthread_mutex_lock(&module->log_lock);
    lki_run_grid(&launch->common, stream);
    if (module->log) {
        lki_empty_log(launch);
        pthread_mutex_unlock(&module->log_lock);
    }
}

lk_status lki_run_sim_kernel(lk_stream *stream, const lki_launch *request, sim_kernel *kernel,
                             lki_allocation *variables, sim_host *host)
{
    sim_launch launch = {.variables = variables, .host = *host};
    lki_describe_sim_launch(&launch, stream->device, request, kernel);
    if (launch.common.settings.check)
        TRY(lki_prepare_to_check(stream->device, kernel));
    TRY(size_launch(&launch));
    launch.constants = aligned_alloc(128, launch.constant_bytes);
    if (!launch.constants)
        return NO_HOST_MEMORY("a kernel's arguments");
    memset(launch.constants, 0, launch.constant_bytes);
    fill_constants(&launch);
    bool runs;
    lk_status modelled = lki_model_launch(&launch, &runs);
    if (runs && (modelled == LK_OK || modelled == LK_ERROR_UNSUPPORTED))
        run_grid(&launch, stream);
    free(launch.constants);
    host->was_stopped = launch.common.stopped;
    TRY(lki_launch_status(&launch.common));
    return modelled;
}

lk_status lki_sim_launch(lk_stream *stream, const lki_launch *request)
{
    sim_kernel *kernel;
    TRY(lki_find_embedded_kernel(stream->device, request, &kernel));
    const code_object *object = &kernel->module->object;
    lki_allocation variables = {.address = object->image, .bytes = object->image_bytes};
    lk_status status = lki_run_sim_kernel(stream, request, kernel, &variables,
                                          &(sim_host){.block = {(uint16_t)request->threads, 1, 1}});
    free(variables.shadow);
    return status;
}
