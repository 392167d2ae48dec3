/* The memory of a device on the CPU: allocations, copies and fills. */
#include "emu/backend.h"

#include "emu/access_kind.h"
#include "emu/check/check.h"
#include "emu/host/calls.h"
#include "emu/host/guard.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Around each allocation, so that an access that misses it is blamed on it. */
enum { MARGIN = 16 << 10 };

static void forget_contents(lki_allocation *allocation)
{
    free(allocation->written);
    allocation->written = NULL;
    lki_forget_calls(allocation);
}

lk_status lki_cpu_release(lk_device *device, lki_allocation *allocation)
{
    (void)device;
    lki_unguard(allocation);
    forget_contents(allocation);
    munmap(allocation->span, allocation->span_bytes);
    free(allocation->unset_origin);
    return LK_OK;
}

lk_status lki_cpu_allocate(lk_device *device, lki_allocation *allocation, size_t alignment)
{
    allocation->span_bytes = allocation->bytes + alignment + 2 * (size_t)MARGIN;
    allocation->span = mmap(NULL, allocation->span_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (allocation->span == MAP_FAILED)
        return FAIL(LK_ERROR_OUT_OF_MEMORY, "%s cannot allocate %zu bytes", device->listing->name,
                    allocation->bytes);
    allocation->address = lki_align_pointer(allocation->span + MARGIN, alignment);
    if (!lki_is_checking(device))
        return LK_OK;
    allocation->written = calloc(allocation->bytes / 8 + 8, 1);
    if (allocation->written && lki_guard(device, allocation))
        return LK_OK;
    lki_cpu_release(device, allocation);
    return NO_HOST_MEMORY("the checker");
}

bool lki_cpu_quarantine(lk_device *device, lki_allocation *allocation)
{
    if (!lki_is_checking(device))
        return false;
    forget_contents(allocation);
    madvise(allocation->span, allocation->span_bytes, MADV_DONTNEED);
    return true;
}

void lki_share_with_host(lki_allocation *allocation)
{
    forget_contents(allocation);
    lki_unguard(allocation);
}

void lki_stop_checking_memory(lk_device *device)
{
    pthread_mutex_lock(&device->memory_lock);
    for (size_t i = 0; i < device->allocations.count; i++)
        lki_share_with_host(device->allocations.sorted[i]);
    pthread_mutex_unlock(&device->memory_lock);
}

static void move_bytes(const cpu_transfer *what)
{
    if (what->from)
        memmove(what->to, what->from, what->bytes);
    else if (what->pattern_bytes == 1)
        memset(what->to, (int)what->pattern, what->bytes);
    else
        for (size_t at = 0; at < what->bytes; at += what->pattern_bytes)
            memcpy(what->to + at, &what->pattern, what->pattern_bytes);
}

static lki_allocation *add_side(host_call *call, const char *address, size_t bytes, unsigned kind)
{
    lki_allocation *allocation = lki_allocation_at(&call->stream->device->allocations, address);
    if (allocation) {
        size_t offset = (size_t)(address - allocation->address);
        lki_add_access(call, allocation, kind, offset, offset + bytes);
        call->lacks_memory |= !lki_open_guard(allocation);
    }
    return allocation;
}

lk_status lki_cpu_transfer(lk_stream *stream, const cpu_transfer *what)
{
    lk_device *device = stream->device;
    if (!lki_is_checking(device)) {
        move_bytes(what);
        return LK_OK;
    }
    host_call call = {.stream = stream, .name = what->name};
    pthread_mutex_lock(&device->memory_lock);
    lki_allocation *from =
        what->reads_device ? add_side(&call, what->from, what->bytes, ACCESS_READ) : NULL;
    lki_allocation *to =
        what->writes_device ? add_side(&call, what->to, what->bytes, ACCESS_WRITE) : NULL;
    if (!call.lacks_memory) {
        move_bytes(what);
        if (to)
            lki_mark_written(to, what->to, from, what->from, what->bytes);
    }
    if (to)
        lki_close_guard(to);
    if (from)
        lki_close_guard(from);
    lk_status status = lki_check_call(&call);
    pthread_mutex_unlock(&device->memory_lock);
    return status == LK_OK ? lki_report_host_access(device) : status;
}

lk_status lki_cpu_copy(lk_stream *stream, lki_transfer kind, void *to, const void *from,
                       size_t bytes)
{
    static const char *const names[] = {
        [LKI_UPLOAD] = "lk_upload", [LKI_DOWNLOAD] = "lk_download", [LKI_ON_DEVICE] = "lk_memcpy"};
    lk_status status =
        lki_cpu_transfer(stream, &(cpu_transfer){.name = names[kind],
                                                 .to = to,
                                                 .from = from,
                                                 .bytes = bytes,
                                                 .writes_device = kind != LKI_DOWNLOAD,
                                                 .reads_device = kind != LKI_UPLOAD});
    /* On a GPU the host would have waited, so one finding must not lead to more. */
    if (status == LK_ERROR_KERNEL && kind != LKI_ON_DEVICE)
        lki_cpu_stream_synchronize(stream);
    return status;
}

lk_status lki_cpu_fill(lk_stream *stream, void *to, uint8_t byte, size_t bytes)
{
    return lki_cpu_transfer(stream, &(cpu_transfer){.name = "lk_memset",
                                                    .to = to,
                                                    .pattern = byte,
                                                    .pattern_bytes = 1,
                                                    .bytes = bytes,
                                                    .writes_device = true});
}
