/* Loads each kernel at its first launch on a device, and launches it. */
#include "gpu/gpu.h"

#include "runtime/grow.h"

static gpu_result prepare_function(loaded_kernel *loaded, const unsigned char *code,
                                   int shared_limit)
{
    gpu_result result =
        driver.module_function(&loaded->function, loaded->module, loaded->kernel->name);
    if (result == GPU_SUCCESS)
        result = driver.function_attribute(&loaded->static_shared_bytes, GPU_STATIC_SHARED,
                                           loaded->function);
    if (result == GPU_SUCCESS)
        result = allow_shared(loaded->function, shared_limit - loaded->static_shared_bytes);
    if (result == GPU_SUCCESS)
        result = find_log(loaded->module, code, &loaded->log);
    return result;
}

static lk_status load(lk_device *device, const unsigned char *code, loaded_kernel *loaded)
{
    lk_status status =
        ON_DEVICE(device, "loading", load_module(&loaded->module, code, &loaded->image));
    if (status == LK_OK)
        return ON_DEVICE(device, "finding a kernel in its code object",
                         prepare_function(loaded, code, device->listing->arch->shared_bytes));
    char versions[256];
    explain_load(code, versions, sizeof versions);
    return FAIL(status, "%s for kernel %s: %s", lk_last_error(), loaded->kernel->name, versions);
}

/* Loading allocates, which would spoil a graph that any thread is capturing, but for this mode. */
static lk_status load_beside_captures(lk_device *device, const unsigned char *code,
                                      loaded_kernel *loaded)
{
    const char *name = device->listing->name;
    gpu_capture_mode mode = GPU_CAPTURE_RELAXED;
    TRY(status_of(driver.exchange_capture_mode(&mode), name, "relaxing stream capture"));
    lk_status status = load(device, code, loaded);
    gpu_result restored = driver.exchange_capture_mode(&mode);
    return status == LK_OK ? status_of(restored, name, "restoring stream capture") : status;
}

static void unload(lk_device *device, const loaded_kernel *loaded)
{
    if (loaded->module)
        ON_DEVICE(device, "unloading a kernel", driver.module_unload(loaded->module));
    free(loaded->image);
}

static lk_status find_or_load(lk_device *device, const lki_launch *launch, loaded_kernel *loaded)
{
    gpu_state *state = device->state;
    for (size_t i = 0; i < state->count; i++)
        if (state->kernels[i].kernel == launch->kernel) {
            *loaded = state->kernels[i];
            return LK_OK;
        }
    if (!MAKE_ROOM(state->kernels, state->count, state->capacity))
        return NO_HOST_MEMORY("a kernel");
    *loaded = (loaded_kernel){.kernel = launch->kernel, .code = launch->build.code};
    lk_status status = load_beside_captures(device, launch->build.code, loaded);
    if (status == LK_OK) {
        state->kernels[state->count++] = *loaded;
        state->has_logs = state->has_logs || loaded->log;
    } else {
        unload(device, loaded);
    }
    return status;
}

static void finish_kernels(lk_device *device)
{
    ON_DEVICE(device, "waiting for kernels", driver.synchronize());
    if (OWN(read_logs)(&device->default_stream) == LK_ERROR_KERNEL)
        fprintf(stderr, "==lanekit== ERROR: %s\n", lk_last_error());
}

void OWN(unload_code)(lk_device *device, const unsigned char *code)
{
    gpu_state *state = device->state;
    finish_kernels(device);
    pthread_mutex_lock(&state->lock);
    for (size_t i = state->count; i-- > 0;)
        if (state->kernels[i].code == code) {
            unload(device, &state->kernels[i]);
            state->kernels[i] = state->kernels[--state->count];
        }
    pthread_mutex_unlock(&state->lock);
}

void OWN(unload_kernels)(lk_device *device)
{
    gpu_state *state = device->state;
    if (state->count)
        finish_kernels(device);
    for (size_t i = 0; i < state->count; i++)
        unload(device, &state->kernels[i]);
    free(state->kernels);
}

static lk_status refuse_capture(lk_stream *stream)
{
    gpu_capture_status capture = GPU_NOT_CAPTURING;
    TRY(ON_DEVICE(stream->device, "asking whether a stream is captured",
                  driver.is_capturing(stream->native, &capture)));
    if (capture == GPU_NOT_CAPTURING)
        return LK_OK;
    return FAIL(LK_ERROR_UNSUPPORTED,
                "%s: this HIP runtime cannot capture a module's kernel in a graph; ROCm 5.3 can",
                stream->device->listing->name);
}

static lk_status enqueue(lk_stream *stream, const lki_launch *launch, const loaded_kernel *loaded)
{
    const lki_arch *arch = stream->device->listing->arch;
    if (loaded->static_shared_bytes + (int)launch->shared_bytes > arch->shared_bytes)
        return INVALID(
            "kernel %s: %d bytes of LDS arrays and %u sized at launch are over the %d that %s has",
            launch->kernel->name, loaded->static_shared_bytes, launch->shared_bytes,
            arch->shared_bytes, arch->name);
    return ON_DEVICE(stream->device, launch->kernel->name,
                     launch_function(loaded->function, launch, stream->native));
}

lk_status OWN(launch)(lk_stream *stream, const lki_launch *launch)
{
    gpu_state *state = stream->device->state;
    if (state->cannot_capture && stream->native)
        TRY(refuse_capture(stream));
    loaded_kernel loaded;
    pthread_mutex_lock(&state->lock);
    lk_status status = find_or_load(stream->device, launch, &loaded);
    /* A kernel must not start while its log is being emptied. */
    bool logs = status == LK_OK && loaded.log;
    if (logs)
        status = enqueue(stream, launch, &loaded);
    pthread_mutex_unlock(&state->lock);
    return status != LK_OK || logs ? status : enqueue(stream, launch, &loaded);
}
