/* Checks and runs copies and fills. As in ROCm, the pointers say which way a copy goes. */
#include "emu/backend.h"
#include "exec/memory.h"
#include "exec/work.h"
#include "sim/check/check.h"

static bool is_empty(hip_extent extent)
{
    return !extent.width || !extent.height || !extent.depth;
}

static hip_error check_side(const char *role, const char *start, hip_extent extent,
                            const size_t pitches[2])
{
    size_t rows, slices, bytes;
    VALID(start && !__builtin_mul_overflow(extent.height - 1, pitches[0], &rows) &&
          !__builtin_mul_overflow(extent.depth - 1, pitches[1], &slices) &&
          !__builtin_add_overflow(rows, slices, &bytes) &&
          !__builtin_add_overflow(bytes, extent.width, &bytes));
    DEMAND(extent.width <= pitches[0], hipErrorInvalidPitchValue);
    const lki_allocation *allocation = memory_at(start).allocation;
    if (!allocation)
        return hipSuccess;
    size_t offset = (uintptr_t)start - (uintptr_t)allocation->address;
    if (!allocation->freed && offset <= allocation->bytes && bytes <= allocation->bytes - offset)
        return hipSuccess;
    return explain(hipErrorInvalidValue,
                   "the %s, %zu bytes at offset %td, is %s allocation of %zu bytes", role, bytes,
                   (ptrdiff_t)offset, allocation->freed ? "in a freed" : "outside its",
                   allocation->bytes);
}

static hip_error check_transfer(const transfer_work *transfer)
{
    PASS(check_side("destination", transfer->to, transfer->extent, transfer->to_pitches));
    if (!transfer->pattern_bytes)
        return check_side("source", transfer->from, transfer->extent, transfer->from_pitches);
    VALID(memory_at(transfer->to).allocation);
    return hipSuccess;
}

static hip_error plan(work *job, transfer_work transfer)
{
    transfer.name = the.call;
    *job = (work){.kind = is_empty(transfer.extent) ? NO_WORK : TRANSFER, .transfer = transfer};
    return job->kind == NO_WORK ? hipSuccess : check_transfer(&transfer);
}

static char *corner_of(const hip_copy_side *side)
{
    const hip_pitched *memory = &side->memory;
    return memory->pointer ? (char *)memory->pointer +
                                 (side->z * memory->height + side->y) * memory->pitch + side->x
                           : NULL;
}

hip_error plan_copy_3d(work *job, const hip_copy_3d *copy)
{
    VALID(copy && !copy->to.array && !copy->from.array);
    DEMAND((unsigned)copy->kind <= HIP_COPY_DEFAULT || copy->kind == HIP_COPY_WITHOUT_UNITS,
           hipErrorInvalidMemcpyDirection);
    const hip_pitched *to = &copy->to.memory, *from = &copy->from.memory;
    return plan(job, (transfer_work){.to = corner_of(&copy->to),
                                     .from = corner_of(&copy->from),
                                     .extent = copy->extent,
                                     .to_pitches = {to->pitch, to->pitch * to->height},
                                     .from_pitches = {from->pitch, from->pitch * from->height}});
}

hip_error plan_copy(work *job, void *to, const void *from, size_t bytes, int kind)
{
    return plan_copy_3d(job, &(hip_copy_3d){.from.memory = {(void *)from, bytes, bytes, 1},
                                            .to.memory = {to, bytes, bytes, 1},
                                            .extent = {bytes, 1, 1},
                                            .kind = kind});
}

hip_error plan_fill(work *job, const hip_fill_node *fill)
{
    size_t width;
    VALID(fill &&
          (fill->element_bytes == 1 || fill->element_bytes == 2 || fill->element_bytes == 4) &&
          !__builtin_mul_overflow(fill->width, fill->element_bytes, &width));
    return plan(job, (transfer_work){.to = fill->to,
                                     .extent = {width, fill->height, 1},
                                     .to_pitches = {fill->height > 1 ? fill->pitch : width},
                                     .pattern = fill->value,
                                     .pattern_bytes = fill->element_bytes});
}

hip_error run_transfer(lk_stream *queue, const transfer_work *transfer)
{
    PASS(check_transfer(transfer)); /* A graph's memory may have been freed since. */
    memory_kind to = memory_at(transfer->to).kind, from = memory_at(transfer->from).kind;
    bool downloads = the.checks && from == ON_DEVICE && to != ON_DEVICE && to != VARIABLES;
    for (size_t z = 0; z < transfer->extent.depth; z++)
        for (size_t y = 0; y < transfer->extent.height; y++) {
            cpu_transfer line = {.name = transfer->name,
                                 .to = transfer->to + z * transfer->to_pitches[1] +
                                       y * transfer->to_pitches[0],
                                 .pattern = transfer->pattern,
                                 .pattern_bytes = transfer->pattern_bytes,
                                 .bytes = transfer->extent.width,
                                 .writes_device = to != PAGEABLE,
                                 .reads_device = from != PAGEABLE};
            if (transfer->from)
                line.from =
                    transfer->from + z * transfer->from_pitches[1] + y * transfer->from_pitches[0];
            PASS(error_of(lki_cpu_transfer(queue, &line)));
            /* One report stands for all the rows. */
            downloads = downloads && lki_check_download(the.device, line.from, line.bytes) == LK_OK;
        }
    return hipSuccess;
}
