/* The GPU back end, compiled once for HIP and once for CUDA. It opens the vendor's library when a
 * GPU is first asked for, so a program starts on a machine that has none. */
#ifdef LKI_FOR_CUDA
#include "gpu/cuda_driver.h"
#else
#include "gpu/hip_driver.h"
#endif

#include "runtime/grow.h"

#include <dlfcn.h>

typedef struct loaded_kernel {
    const lk_kernel *kernel;
    gpu_module module;
    gpu_function function;
    int static_shared_bytes;
} loaded_kernel;

typedef struct gpu_state {
    gpu_context context;
    pthread_mutex_t lock; /* guards the kernels */
    loaded_kernel *kernels;
    size_t count, capacity;
} gpu_state;

static lk_status status_of(gpu_result result, const char *device, const char *doing)
{
    if (result == GPU_SUCCESS)
        return LK_OK;
    return FAIL(result == GPU_OUT_OF_MEMORY ? LK_ERROR_OUT_OF_MEMORY : LK_ERROR_DRIVER,
                "%s: %s failed with %s", device, doing, result_name(result));
}

/* Makes the call with the device current, and leaves the application's own device as it was. */
#define ON_DEVICE(device, doing, call)                                       \
    __extension__({                                                          \
        gpu_context own = ((gpu_state *)(device)->state)->context, previous; \
        gpu_result result = enter_context(own, &previous);                   \
        if (result == GPU_SUCCESS) {                                         \
            result = (call);                                                 \
            (void)leave_context(own, previous);                              \
        }                                                                    \
        status_of(result, (device)->listing->name, doing);                   \
    })

static lk_status load_driver(void)
{
    enum { CHOICES = sizeof libraries / sizeof *libraries };
    void *library = NULL;
    /* An application's streams belong to the runtime that it has loaded already. */
    for (int i = 0; i < 2 * CHOICES && !library; i++)
        library = dlopen(libraries[i % CHOICES], RTLD_NOW | (i < CHOICES ? RTLD_NOLOAD : 0));
    if (!library)
        return FAIL(LK_ERROR_NO_DEVICE, "cannot load %s: %s", libraries[0], dlerror());
#define CALL_ROW(ours, hip, cuda) {LKI_EXPANDED_TEXT(VENDOR_NAME(hip, cuda)), (void *)&driver.ours},
    static const struct {
        const char *name;
        void *slot;
    } calls[] = {CALLS(CALL_ROW)};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        void *symbol = dlsym(library, calls[i].name);
        if (!symbol)
            return FAIL(LK_ERROR_NO_DEVICE, "%s is too old: it lacks %s", libraries[0],
                        calls[i].name);
        memcpy(calls[i].slot, (void *)&symbol, sizeof symbol);
    }
    return LK_OK;
}

static lk_status count_devices(int *count)
{
    TRY(load_driver());
    /* Without a GPU, HIP's init fails too, but only the count says why. */
    gpu_result started = driver.init(0), counted = driver.device_count(count);
    return status_of(VENDOR_NAME(counted ? counted : started, started ? started : counted),
                     libraries[0], "looking for GPUs");
}

static lk_status describe(lki_listing *listing)
{
    return status_of(read_properties(listing), libraries[0], "reading a GPU's properties");
}

static lk_status open_device(lk_device *device)
{
    gpu_context context;
    TRY(status_of(open_context(device->listing->ordinal, &context), device->listing->name,
                  "opening"));
    gpu_state *state = calloc(1, sizeof *state);
    if (!state) {
        close_context(device->listing->ordinal);
        return NO_HOST_MEMORY("a device");
    }
    state->context = context;
    pthread_mutex_init(&state->lock, NULL);
    device->state = state;
    return LK_OK;
}

static void close_device(lk_device *device)
{
    gpu_state *state = device->state;
    if (state->count)
        ON_DEVICE(device, "waiting for kernels", driver.synchronize());
    for (size_t i = 0; i < state->count; i++)
        ON_DEVICE(device, "unloading a kernel", driver.module_unload(state->kernels[i].module));
    close_context(device->listing->ordinal);
    pthread_mutex_destroy(&state->lock);
    free(state->kernels);
    free(state);
}

static lk_status release(lk_device *device, lki_allocation *allocation)
{
    return ON_DEVICE(device, "freeing memory", driver.release((gpu_pointer)allocation->span));
}

/* Both drivers align to 256 bytes. */
static lk_status allocate(lk_device *device, lki_allocation *allocation, size_t alignment)
{
    char doing[64];
    gpu_pointer span = 0;
    allocation->span_bytes = allocation->bytes + (alignment > 256 ? alignment - 256 : 0);
    snprintf(doing, sizeof doing, "allocating %zu bytes", allocation->bytes);
    TRY(ON_DEVICE(device, doing, driver.allocate(&span, allocation->span_bytes)));
    allocation->span = (char *)span;
    allocation->address = lki_align_pointer(allocation->span, alignment);
    return LK_OK;
}

static lk_status copy(lk_stream *stream, lki_transfer kind, void *to, const void *from,
                      size_t bytes)
{
    gpu_stream queue = stream->native;
    return ON_DEVICE(stream->device, "a copy",
                     kind == LKI_UPLOAD ? driver.upload((gpu_pointer)to, (void *)from, bytes, queue)
                     : kind == LKI_DOWNLOAD
                         ? driver.download(to, (gpu_pointer)from, bytes, queue)
                         : driver.copy((gpu_pointer)to, (gpu_pointer)from, bytes, queue));
}

static lk_status fill(lk_stream *stream, void *to, uint8_t byte, size_t bytes)
{
    return ON_DEVICE(stream->device, "a fill",
                     driver.fill((gpu_pointer)to, byte, bytes, stream->native));
}

static lk_status stream_create(lk_stream *stream)
{
    gpu_stream native = NULL;
    TRY(ON_DEVICE(stream->device, "creating a stream",
                  driver.stream_create(&native, GPU_NON_BLOCKING)));
    stream->native = native;
    return LK_OK;
}

static void stream_destroy(lk_stream *stream)
{
    ON_DEVICE(stream->device, "destroying a stream", driver.stream_destroy(stream->native));
}

static lk_status stream_synchronize(lk_stream *stream)
{
    return ON_DEVICE(stream->device, "waiting for a stream",
                     driver.stream_synchronize(stream->native));
}

static lk_status stream_wait(lk_stream *stream, lk_event *event)
{
    return ON_DEVICE(stream->device, "ordering a stream",
                     driver.stream_wait(stream->native, event->native, 0));
}

static lk_status event_create(lk_event *event)
{
    gpu_event native = NULL;
    TRY(ON_DEVICE(event->device, "creating an event", driver.event_create(&native, 0)));
    event->native = native;
    return LK_OK;
}

static void event_destroy(lk_event *event)
{
    ON_DEVICE(event->device, "destroying an event", driver.event_destroy(event->native));
}

static lk_status event_record(lk_event *event, lk_stream *stream)
{
    return ON_DEVICE(event->device, "recording an event",
                     driver.event_record(event->native, stream->native));
}

static lk_status event_synchronize(lk_event *event)
{
    return ON_DEVICE(event->device, "waiting for an event",
                     driver.event_synchronize(event->native));
}

static lk_status event_seconds(lk_event *start, lk_event *stop, double *seconds)
{
    float milliseconds = 0;
    TRY(ON_DEVICE(start->device, "timing events",
                  driver.event_milliseconds(&milliseconds, start->native, stop->native)));
    *seconds = milliseconds * 1e-3;
    return LK_OK;
}

static gpu_result prepare_function(loaded_kernel *loaded, int shared_limit)
{
    gpu_result result =
        driver.module_function(&loaded->function, loaded->module, loaded->kernel->name);
    if (result == GPU_SUCCESS)
        result = driver.function_attribute(&loaded->static_shared_bytes, GPU_STATIC_SHARED,
                                           loaded->function);
    if (result == GPU_SUCCESS)
        result = allow_shared(loaded->function, shared_limit - loaded->static_shared_bytes);
    return result;
}

static lk_status find_or_load(lk_device *device, const lki_launch *launch, loaded_kernel *loaded)
{
    gpu_state *state = device->state;
    const lki_arch *arch = device->listing->arch;
    for (size_t i = 0; i < state->count; i++)
        if (state->kernels[i].kernel == launch->kernel) {
            *loaded = state->kernels[i];
            return LK_OK;
        }
    if (!launch->build->code)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "kernel %s has no machine code for %s: it was built without %s",
                    launch->kernel->name, arch->name, VENDOR_NAME("clang 22", "nvcc"));
    if (!MAKE_ROOM(state->kernels, state->count, state->capacity))
        return NO_HOST_MEMORY("a kernel");
    loaded->kernel = launch->kernel;
    lk_status status =
        ON_DEVICE(device, "loading", driver.module_load(&loaded->module, launch->build->code));
    if (status != LK_OK) {
        char versions[256];
        explain_load(launch->build->code, versions, sizeof versions);
        return FAIL(status, "%s for kernel %s: %s", lk_last_error(), launch->kernel->name,
                    versions);
    }
    status = ON_DEVICE(device, "finding a kernel in its code object",
                       prepare_function(loaded, arch->shared_bytes));
    if (status == LK_OK)
        state->kernels[state->count++] = *loaded;
    else
        ON_DEVICE(device, "unloading a kernel", driver.module_unload(loaded->module));
    return status;
}

static lk_status launch_kernel(lk_stream *stream, const lki_launch *launch)
{
    lk_device *device = stream->device;
    gpu_state *state = device->state;
    loaded_kernel loaded;
    pthread_mutex_lock(&state->lock);
    lk_status status = find_or_load(device, launch, &loaded);
    pthread_mutex_unlock(&state->lock);
    TRY(status);

    const lki_arch *arch = device->listing->arch;
    if (loaded.static_shared_bytes + (int)launch->shared_bytes > arch->shared_bytes)
        return INVALID(
            "kernel %s: %d bytes of LDS arrays and %u sized at launch are over the %d that %s has",
            launch->kernel->name, loaded.static_shared_bytes, launch->shared_bytes,
            arch->shared_bytes, arch->name);
    size_t size = launch->argument_bytes;
    void *arguments[] = GPU_ARGUMENTS((void *)launch->arguments, &size);
    lk_grid grid = launch->grid;
    return ON_DEVICE(device, launch->kernel->name,
                     driver.launch(loaded.function, (unsigned)grid.x, (unsigned)grid.y,
                                   (unsigned)grid.z, (unsigned)launch->threads, 1, 1,
                                   launch->shared_bytes, stream->native, NULL, arguments));
}

#ifdef LKI_FOR_CUDA
static lk_status encode_tensor_map(lk_device *device, lk_tensor_map *map)
{
    return ON_DEVICE(device, "encoding a tensor map", encode_tiled(map));
}
#endif

const lki_backend BACKEND = {
#ifdef LKI_FOR_CUDA
    .encode_tensor_map = encode_tensor_map,
#endif
    .count = count_devices,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .fill = fill,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_synchronize = stream_synchronize,
    .stream_wait = stream_wait,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_synchronize = event_synchronize,
    .event_seconds = event_seconds,
    .launch = launch_kernel,
};
