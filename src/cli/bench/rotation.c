#include "cli/bench/rotation.h"

#include "runtime/arch.h"

enum { MIB = 1 << 20, TENSOR_ALIGNMENT = 256 };

size_t cache_bytes_of(const lk_device_info *info)
{
    if (info->emulated) /* whose time is that of interpreting, far more than of memory */
        return MIB;
    /* A driver reports only L2, which on most of AMD's GPUs has the Infinity Cache behind it. */
    return (size_t)lki_arch_named(info->arch)->cache_mebibytes * MIB;
}

static outcome fill(const rotation *turns)
{
    lk_stream *stream = lk_default_stream(turns->device);
    CALL(lk_memset(stream, turns->memory, 0, turns->stride));
    for (int i = 0; i < MAX_TENSORS; i++)
        if (turns->bytes[i])
            CALL(lk_memcpy(stream, turns->memory + turns->offsets[i], turns->originals.at[i],
                           turns->bytes[i]));
    size_t total = (size_t)turns->copies * turns->stride;
    for (size_t filled = turns->stride; filled < total; filled *= 2)
        CALL(lk_memcpy(stream, turns->memory + filled, turns->memory,
                       filled < total - filled ? filled : total - filled));
    return DONE;
}

outcome start_rotation(rotation *turns, lk_device *device, size_t cache_bytes)
{
    turns->device = device;
    turns->copies = 1;
    for (int i = 0; i < MAX_TENSORS; i++) {
        turns->offsets[i] = turns->stride;
        turns->stride += (turns->bytes[i] + TENSOR_ALIGNMENT - 1) & -(size_t)TENSOR_ALIGNMENT;
    }
    if (turns->stride == 0 || turns->stride >= 2 * cache_bytes)
        return DONE;
    turns->copies = (int64_t)((2 * cache_bytes - 1) / turns->stride + 1);
    CALL(lk_malloc(device, (size_t)turns->copies * turns->stride, LK_ALIGN_DEFAULT,
                   (void **)&turns->memory));
    return fill(turns);
}

tensor_set next_tensors(rotation *turns)
{
    if (!turns->memory)
        return turns->originals;
    char *copy = turns->memory + (size_t)(turns->next++ % turns->copies) * turns->stride;
    tensor_set tensors;
    for (int i = 0; i < MAX_TENSORS; i++)
        tensors.at[i] = turns->bytes[i] ? copy + turns->offsets[i] : NULL;
    return tensors;
}

void end_rotation(rotation *turns)
{
    if (turns->memory)
        lk_free(turns->device, turns->memory);
}
