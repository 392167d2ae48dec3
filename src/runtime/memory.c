/* Allocation, copies and fills. */
#include "runtime/backend.h"
#include "runtime/error.h"

#include <inttypes.h>
#include <stdlib.h>

static bool put_in(lk_device *device, lki_allocation *allocation)
{
    pthread_mutex_lock(&device->memory_lock);
    if (!allocation->number)
        allocation->number = ++device->allocated;
    bool added = lki_allocations_add(&device->allocations, allocation);
    pthread_mutex_unlock(&device->memory_lock);
    return added;
}

lk_status lk_malloc(lk_device *device, size_t bytes, lk_alignment alignment, void **pointer)
{
    REQUIRE(pointer);
    *pointer = NULL;
    REQUIRE(device);
    uint64_t boundary = lk_alignment_bytes(alignment);
    if (!lk_alignment_is_power_of_two(alignment) || boundary > LK_MAX_ALIGNMENT)
        return INVALID("alignment %" PRIu64 " is not a power of two from 1 to 2^30", boundary);
    if (bytes == 0)
        return LK_OK;
    if (bytes > SIZE_MAX / 2)
        return FAIL(LK_ERROR_OUT_OF_MEMORY, "%s cannot allocate %zu bytes", device->listing->name,
                    bytes);
    lki_allocation *allocation = calloc(1, sizeof *allocation);
    if (!allocation)
        return NO_HOST_MEMORY("an allocation's record");
    allocation->bytes = bytes;
    lk_status status = device->backend->allocate(device, allocation, boundary);
    if (status == LK_OK) {
        if (put_in(device, allocation)) {
            *pointer = allocation->address;
            return LK_OK;
        }
        device->backend->release(device, allocation);
        status = NO_HOST_MEMORY("an allocation's record");
    }
    free(allocation);
    return status;
}

/* Takes an allocation out of the table, or puts it in quarantine and takes out the oldest there. */
static lk_status take_out(lk_device *device, void *pointer, lki_allocation **taken)
{
    lki_allocation *allocation = *taken = lki_allocation_at(&device->allocations, pointer);
    if (!allocation || allocation->address != pointer || allocation->freed)
        return INVALID("lk_free: %p is not from lk_malloc on %s, or was freed already", pointer,
                       device->listing->name);
    if (device->backend->quarantine && device->backend->quarantine(device, allocation)) {
        allocation->freed = true;
        lki_allocation **slot = &device->quarantine[device->quarantined++ % LKI_QUARANTINE];
        *taken = *slot;
        *slot = allocation;
    }
    if (*taken)
        lki_allocations_remove(&device->allocations, *taken);
    return LK_OK;
}

/* Outside the lock: a GPU waits for its kernels here, and other threads' calls must not. */
static lk_status release(lk_device *device, lki_allocation *allocation)
{
    lk_status status = device->backend->release(device, allocation);
    if (status == LK_OK || !allocation->span || !put_in(device, allocation))
        free(allocation);
    return status;
}

lk_status lki_free_without_waiting(lk_device *device, void *pointer)
{
    lki_allocation *allocation;
    pthread_mutex_lock(&device->memory_lock);
    lk_status status = take_out(device, pointer, &allocation);
    pthread_mutex_unlock(&device->memory_lock);
    TRY(status);
    return allocation ? release(device, allocation) : LK_OK;
}

lk_status lk_free(lk_device *device, void *pointer)
{
    REQUIRE(device);
    if (!pointer)
        return LK_OK;
    TRY(lki_free_without_waiting(device, pointer));
    return device->backend->after_free ? device->backend->after_free(device) : LK_OK;
}

void lki_release_all_memory(lk_device *device)
{
    for (size_t i = 0; i < device->allocations.count; i++) {
        device->backend->release(device, device->allocations.sorted[i]);
        free(device->allocations.sorted[i]);
    }
    free((void *)device->allocations.sorted);
}

/* A GPU may be given the application's own allocations, of which the runtime knows nothing. */
static lk_status check_range(lk_device *device, const char *role, const void *pointer, size_t bytes)
{
    lk_status status = LK_OK;
    pthread_mutex_lock(&device->memory_lock);
    const lki_allocation *allocation = lki_allocation_at(&device->allocations, pointer);
    if (!allocation || allocation->freed) {
        if (device->backend->runs_on_cpu)
            status = INVALID("the %s %p is not in a live allocation of %s", role, pointer,
                             device->listing->name);
    } else {
        size_t offset = (uintptr_t)pointer - (uintptr_t)allocation->address;
        if (offset > allocation->bytes || bytes > allocation->bytes - offset)
            status =
                INVALID("the %s, %zu bytes at offset %td, is outside its allocation of %zu bytes",
                        role, bytes, (ptrdiff_t)offset, allocation->bytes);
    }
    pthread_mutex_unlock(&device->memory_lock);
    return status;
}

static lk_status copy(lk_stream *stream, lki_transfer kind, void *to, const void *from,
                      size_t bytes)
{
    REQUIRE(stream);
    if (bytes == 0)
        return LK_OK;
    REQUIRE(to);
    REQUIRE(from);
    if (kind != LKI_DOWNLOAD)
        TRY(check_range(stream->device, "destination", to, bytes));
    if (kind != LKI_UPLOAD)
        TRY(check_range(stream->device, "source", from, bytes));
    uintptr_t ahead = (uintptr_t)to - (uintptr_t)from;
    if (kind == LKI_ON_DEVICE && (ahead < bytes || -ahead < bytes))
        return INVALID("the source and the destination of a copy overlap");
    TRY(stream->device->backend->copy(stream, kind, to, from, bytes));
    return kind == LKI_ON_DEVICE ? LK_OK : lk_stream_synchronize(stream);
}

lk_status lk_upload(lk_stream *stream, void *to, const void *from_host, size_t bytes)
{
    return copy(stream, LKI_UPLOAD, to, from_host, bytes);
}

lk_status lk_download(lk_stream *stream, void *to_host, const void *from, size_t bytes)
{
    return copy(stream, LKI_DOWNLOAD, to_host, from, bytes);
}

lk_status lk_memcpy(lk_stream *stream, void *to, const void *from, size_t bytes)
{
    return copy(stream, LKI_ON_DEVICE, to, from, bytes);
}

lk_status lk_memset(lk_stream *stream, void *to, uint8_t byte, size_t bytes)
{
    REQUIRE(stream);
    if (bytes == 0)
        return LK_OK;
    REQUIRE(to);
    TRY(check_range(stream->device, "destination", to, bytes));
    return stream->device->backend->fill(stream, to, byte, bytes);
}
