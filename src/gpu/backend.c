/* Devices, memory, streams and events on a GPU. */
#include "gpu/gpu.h"

#include <stdlib.h>

static lk_status describe(lki_listing *listing)
{
    return status_of(read_properties(listing), GPU_LIBRARY, "reading a GPU's properties");
}

static lk_status open_device(lk_device *device)
{
    gpu_context context;
    bool cannot_capture;
    TRY(status_of(ask_about_capture(&cannot_capture), device->listing->name, "opening"));
    TRY(status_of(open_context(device->listing->ordinal, &context), device->listing->name,
                  "opening"));
    gpu_state *state = calloc(1, sizeof *state);
    if (!state) {
        close_context(device->listing->ordinal);
        return NO_HOST_MEMORY("a device");
    }
    state->context = context;
    state->cannot_capture = cannot_capture;
    pthread_mutex_init(&state->lock, NULL);
    device->state = state;
    return LK_OK;
}

static void close_device(lk_device *device)
{
    gpu_state *state = device->state;
    OWN(unload_kernels)(device);
    close_context(device->listing->ordinal);
    pthread_mutex_destroy(&state->lock);
    free(state);
}

static gpu_result release_span(lki_allocation *allocation)
{
    gpu_result result = driver.release((gpu_pointer)allocation->span);
    if (result == GPU_SUCCESS)
        allocation->span = NULL;
    return result;
}

static lk_status release(lk_device *device, lki_allocation *allocation)
{
    return ON_DEVICE(device, "freeing memory", release_span(allocation));
}

/* Both drivers align to 256 bytes. */
static lk_status allocate(lk_device *device, lki_allocation *allocation, size_t alignment)
{
    char doing[64];
    gpu_pointer span = 0;
    allocation->span_bytes = allocation->bytes + (alignment > 256 ? alignment - 256 : 0);
    snprintf(doing, sizeof doing, "allocating %zu bytes", allocation->bytes);
    lk_status status = ON_DEVICE(device, doing, driver.allocate(&span, allocation->span_bytes));
    allocation->span = (char *)span;
    if (status == LK_OK)
        allocation->address = lki_align_pointer(allocation->span, alignment);
    else if (span)
        release(device, allocation);
    return status;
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

static void stream_destroy(lk_stream *stream)
{
    ON_DEVICE(stream->device, "destroying a stream", driver.stream_destroy(stream->native));
}

static lk_status stream_create(lk_stream *stream)
{
    gpu_stream native = NULL;
    lk_status status = ON_DEVICE(stream->device, "creating a stream",
                                 driver.stream_create(&native, GPU_NON_BLOCKING));
    stream->native = native;
    if (status != LK_OK && native)
        stream_destroy(stream);
    return status;
}

static lk_status stream_synchronize(lk_stream *stream)
{
    TRY(ON_DEVICE(stream->device, "waiting for a stream",
                  driver.stream_synchronize(stream->native)));
    return OWN(read_logs)(stream);
}

static lk_status stream_wait(lk_stream *stream, lk_event *event)
{
    return ON_DEVICE(stream->device, "ordering a stream",
                     driver.stream_wait(stream->native, event->native, 0));
}

static void event_destroy(lk_event *event)
{
    ON_DEVICE(event->device, "destroying an event", driver.event_destroy(event->native));
}

static lk_status event_create(lk_event *event)
{
    gpu_event native = NULL;
    lk_status status =
        ON_DEVICE(event->device, "creating an event", driver.event_create(&native, 0));
    event->native = native;
    if (status != LK_OK && native)
        event_destroy(event);
    return status;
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

#ifdef LKI_FOR_CUDA
static lk_status encode_tensor_map(lk_device *device, lk_tensor_map *map)
{
    return ON_DEVICE(device, "encoding a tensor map", encode_tiled(map));
}
#endif

const lki_backend OWN(backend) = {
    .prefix = VENDOR_NAME("hip", "cuda"),
    .image = LKI_CODE_OBJECT,
#ifdef LKI_FOR_CUDA
    .encode_tensor_map = encode_tensor_map,
#endif
    .count = OWN(count_devices),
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
    .launch = OWN(launch),
    .unload = OWN(unload_code),
};
