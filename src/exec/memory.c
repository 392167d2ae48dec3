#include "exec/memory.h"

#include "emu/backend.h"
#include "emu/host/calls.h"
#include "exec/capture.h"

#include <stdlib.h>

enum { KIND_BITS = 8, ALIGNMENT = 256, PAGE_ALIGNMENT = 4096, ATTACH_GLOBAL = 1, ATTACH_HOST = 2 };

/* Each allocation's kind and flags, by its record. */
static lki_map kinds;

found_memory memory_at(const void *address)
{
    lki_allocation *allocation = lki_allocation_at(&the.device->allocations, address);
    uintptr_t both = allocation ? (uintptr_t)lki_map_get(&kinds, (uintptr_t)allocation) : 0;
    return (found_memory){(memory_kind)(both % (1 << KIND_BITS)), allocation,
                          (unsigned)(both >> KIND_BITS)};
}

static bool is_live_at(found_memory found, const void *address)
{
    return found.allocation && !found.allocation->freed &&
           (uintptr_t)address - (uintptr_t)found.allocation->address < found.allocation->bytes;
}

static hip_error note_kind(const lki_allocation *allocation, memory_kind kind, unsigned flags)
{
    void **slot = lki_map_slot(&kinds, (uintptr_t)allocation);
    DEMAND(slot, hipErrorOutOfMemory);
    *slot = (void *)((uintptr_t)flags << KIND_BITS | kind);
    return hipSuccess;
}

hip_error allocate(void **pointer, size_t bytes, size_t alignment, memory_kind kind, unsigned flags)
{
    VALID(pointer);
    *pointer = NULL;
    DEMAND(bytes <= the.device->listing->info.memory_bytes, hipErrorOutOfMemory);
    PASS(error_of(lk_malloc(the.device, bytes, lk_alignment_custom(alignment), pointer)));
    if (!*pointer)
        return hipSuccess;
    lki_allocation *allocation = memory_at(*pointer).allocation;
    if (kind != ON_DEVICE)
        lki_share_with_host(allocation);
    return note_kind(allocation, kind, flags);
}

hip_error adopt_memory(lki_allocation *record, memory_kind kind, unsigned flags)
{
    record->span = record->address;
    record->span_bytes = record->bytes;
    PASS(note_kind(record, kind, flags));
    DEMAND(lki_allocations_add(&the.device->allocations, record), hipErrorOutOfMemory);
    return hipSuccess;
}

void disown_memory(lki_allocation *record)
{
    lki_allocations_remove(&the.device->allocations, record);
    lki_forget_calls(record);
}

static bool was_allocated(found_memory found)
{
    return (found.kind == ON_DEVICE || found.kind == PINNED || found.kind == MANAGED) &&
           !found.allocation->freed && !(found.flags & IS_MANAGED_VARIABLE);
}

static hip_error release(void *pointer)
{
    found_memory found = memory_at(pointer);
    VALID(was_allocated(found) && found.allocation->address == pointer);
    return error_of(lki_free_without_waiting(the.device, pointer));
}

/* Freeing may take another entry out of the table, which can only bring this one round again. */
void reset_memory(void)
{
    const lki_allocations *table = &the.device->allocations;
    for (size_t i = table->count; i > 0; i = i <= table->count ? i - 1 : table->count)
        if (i <= table->count && was_allocated(memory_at(table->sorted[i - 1]->address)))
            release(table->sorted[i - 1]->address);
}

HIP_API hipExtMallocWithFlags(void **pointer, size_t bytes, unsigned flags)
{
    ENTER();
    PASS(refuse_during_strict_capture());
    return allocate(pointer, bytes, ALIGNMENT, ON_DEVICE, flags % IS_MANAGED_VARIABLE);
}

HIP_API hipMalloc(void **pointer, size_t bytes)
{
    return hipExtMallocWithFlags(pointer, bytes, 0);
}

HIP_API hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    ENTER();
    size_t bytes;
    VALID(pitch);
    *pitch = (width + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    DEMAND(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &bytes), hipErrorOutOfMemory);
    return hipMalloc(pointer, bytes);
}

HIP_API hipMalloc3D(hip_pitched *made, hip_extent extent)
{
    ENTER();
    size_t rows;
    VALID(made && !__builtin_mul_overflow(extent.height, extent.depth, &rows));
    *made = (hip_pitched){.width = extent.width, .height = extent.height};
    return hipMallocPitch(&made->pointer, &made->pitch, extent.width, rows);
}

HIP_API hipHostMalloc(void **pointer, size_t bytes, unsigned flags)
{
    ENTER();
    PASS(refuse_during_strict_capture());
    return allocate(pointer, bytes, PAGE_ALIGNMENT, PINNED, flags & ~(unsigned)IS_MANAGED_VARIABLE);
}

HIP_API hipHostAlloc(void **pointer, size_t bytes, unsigned flags)
    __attribute__((alias("hipHostMalloc")));

HIP_API hipMallocHost(void **pointer, size_t bytes)
{
    return hipHostMalloc(pointer, bytes, 0);
}

HIP_API hipMemAllocHost(void **pointer, size_t bytes) __attribute__((alias("hipMallocHost")));

HIP_API hipMallocManaged(void **pointer, size_t bytes, unsigned flags)
{
    ENTER();
    VALID(bytes && (flags == ATTACH_GLOBAL || flags == ATTACH_HOST));
    PASS(refuse_during_strict_capture());
    return allocate(pointer, bytes, PAGE_ALIGNMENT, MANAGED, flags);
}

HIP_API hipFree(void *pointer)
{
    ENTER();
    PASS(refuse_during_strict_capture());
    if (!pointer)
        return hipSuccess;
    PASS(release(pointer));
    return error_of(lki_cpu_synchronize(the.device));
}

HIP_API hipHostFree(void *pointer) __attribute__((alias("hipFree")));
HIP_API hipFreeHost(void *pointer) __attribute__((alias("hipFree")));

static hip_error refuse_captured(hip_stream *stream)
{
    PASS(find_stream(&stream));
    return stream->capture
               ? explain(hipErrorNotSupported, "graphs that allocate or free are not supported")
               : hipSuccess;
}

HIP_API hipMallocAsync(void **pointer, size_t bytes, hip_stream *stream)
{
    ENTER();
    PASS(refuse_captured(stream));
    return allocate(pointer, bytes, ALIGNMENT, ON_DEVICE, 0);
}

HIP_API hipFreeAsync(void *pointer, hip_stream *stream)
{
    ENTER();
    PASS(refuse_captured(stream));
    return release(pointer);
}

HIP_API hipHostRegister(void *pointer, size_t bytes, unsigned flags)
{
    ENTER();
    VALID(pointer && bytes && flags < IS_MANAGED_VARIABLE);
    const lki_allocations *table = &the.device->allocations;
    for (size_t i = 0; i < table->count; i++)
        DEMAND((uintptr_t)table->sorted[i]->span - (uintptr_t)pointer >= bytes,
               hipErrorHostMemoryAlreadyRegistered);
    DEMAND(!memory_at(pointer).allocation, hipErrorHostMemoryAlreadyRegistered);
    lki_allocation *record = malloc(sizeof *record);
    DEMAND(record, hipErrorOutOfMemory);
    *record =
        (lki_allocation){.address = pointer, .bytes = bytes, .number = ++the.device->allocated};
    hip_error error = adopt_memory(record, REGISTERED, flags);
    if (error)
        free(record);
    return error;
}

HIP_API hipHostUnregister(void *pointer)
{
    ENTER();
    VALID(pointer);
    found_memory found = memory_at(pointer);
    DEMAND(found.kind == REGISTERED && found.allocation->address == pointer,
           hipErrorHostMemoryNotRegistered);
    disown_memory(found.allocation);
    free(found.allocation);
    return error_of(lki_cpu_synchronize(the.device));
}

HIP_API hipHostGetFlags(unsigned *flags, void *pointer)
{
    ENTER();
    found_memory found = memory_at(pointer);
    VALID(flags && found.kind >= PINNED && is_live_at(found, pointer));
    *flags = found.flags;
    return hipSuccess;
}

HIP_API hipHostGetDevicePointer(void **on_device, void *pointer, unsigned flags)
{
    ENTER();
    VALID(on_device && !flags);
    PASS(hipHostGetFlags(&flags, pointer));
    *on_device = pointer;
    return hipSuccess;
}

/* Memory never moves here, so advice only has to be sound. */
HIP_API hipMemAdvise(const void *pointer, size_t bytes, int advice, int device)
{
    ENTER();
    VALID(pointer && bytes && advice > 0);
    DEMAND(device == 0 || device == -1, hipErrorInvalidDevice);
    return hipSuccess;
}

HIP_API hipMemPrefetchAsync(const void *pointer, size_t bytes, int device, hip_stream *stream)
{
    ENTER();
    PASS(hipMemAdvise(pointer, bytes, 1, device));
    return find_stream(&stream);
}

HIP_API hipStreamAttachMemAsync(hip_stream *stream, void *pointer, size_t bytes, unsigned flags)
{
    ENTER();
    (void)bytes;
    VALID(flags && memory_at(pointer).kind >= PINNED);
    return find_stream(&stream);
}

HIP_API hipMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    ENTER();
    const lki_allocations *table = &the.device->allocations;
    size_t total = the.device->listing->info.memory_bytes, used = 0;
    for (size_t i = 0; i < table->count; i++)
        used += table->sorted[i]->freed ? 0 : table->sorted[i]->bytes;
    if (free_bytes)
        *free_bytes = used < total ? total - used : 0;
    if (total_bytes)
        *total_bytes = total;
    return hipSuccess;
}

HIP_API hipMemGetAddressRange(void **start, size_t *bytes, void *pointer)
{
    ENTER();
    found_memory found = memory_at(pointer);
    DEMAND(is_live_at(found, pointer), hipErrorNotFound);
    if (start)
        *start = found.allocation->address;
    if (bytes)
        *bytes = found.allocation->bytes;
    return hipSuccess;
}

typedef struct pointer_attributes {
    int type, device;
    const void *on_device, *on_host;
    int is_managed;
    unsigned flags;
} pointer_attributes;

/* HIP 6 numbered the types anew, and stopped refusing pageable memory. */
HIP_API hipPointerGetAttributes(pointer_attributes *attributes, const void *pointer)
{
    enum { HOST = 1, DEVICE = 2, MANAGED_TYPE = 3, NO_DEVICE = -2 };
    ENTER();
    found_memory found = memory_at(pointer);
    bool is_live = is_live_at(found, pointer), is_old = the.major_version < 6;
    VALID(attributes && pointer && (is_live || !is_old));
    int type = found.kind == MANAGED && !is_old ? MANAGED_TYPE
               : found.kind >= PINNED           ? HOST
                                                : DEVICE;
    *attributes = (pointer_attributes){.device = NO_DEVICE};
    if (is_live)
        *attributes = (pointer_attributes){
            type - is_old,         0,          pointer, found.kind >= PINNED ? pointer : NULL,
            found.kind == MANAGED, found.flags};
    return hipSuccess;
}

HIP_API hipPointerGetAttribute(void *value, int attribute, void *pointer)
{
    enum {
        MEMORY_TYPE = 2,
        DEVICE_POINTER = 3,
        HOST_POINTER = 4,
        IS_MANAGED = 8,
        DEVICE_ORDINAL = 9
    };
    ENTER();
    pointer_attributes all;
    PASS(hipPointerGetAttributes(&all, pointer));
    VALID(value && all.on_device);
    switch (attribute) {
    case MEMORY_TYPE: *(int *)value = all.type; return hipSuccess;
    case DEVICE_POINTER: *(const void **)value = all.on_device; return hipSuccess;
    case HOST_POINTER: VALID(*(const void **)value = all.on_host); return hipSuccess;
    case IS_MANAGED: *(int *)value = all.is_managed; return hipSuccess;
    case DEVICE_ORDINAL: *(int *)value = all.device; return hipSuccess;
    default: return explain(hipErrorNotSupported, "attribute %d is not supported", attribute);
    }
}
