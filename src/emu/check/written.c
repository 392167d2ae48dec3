/* Reads of memory that was never written. */
#include "emu/check/written.h"

#include "emu/check/checker.h"

#include <stdlib.h>

static void set_bits(uint8_t *bitmap, size_t first, size_t end)
{
    for (; first < end && first % 8; first++)
        lki_test_written(bitmap, first, 1, true);
    memset(bitmap + first / 8, 0xFF, (end - first) / 8);
    for (first += (end - first) / 8 * 8; first < end; first++)
        lki_test_written(bitmap, first, 1, true);
}

void lki_mark_written(lk_device *device, const void *address, const void *like, size_t bytes)
{
    pthread_mutex_lock(&device->memory_lock);
    const lki_allocation *to = lki_allocation_at(&device->allocations, address);
    const lki_allocation *from = like ? lki_allocation_at(&device->allocations, like) : NULL;
    if (to && to->written) {
        size_t first = (size_t)((const char *)address - to->address);
        set_bits(to->written, first, first + bytes);
        for (size_t i = 0; from && from->written && i < bytes; i++)
            if (!lki_test_written(from->written, (size_t)((const char *)like - from->address) + i,
                                  1, false))
                lki_unmark_written(to->written, first + i);
    }
    pthread_mutex_unlock(&device->memory_lock);
}

void lki_mark_all_written(lk_device *device)
{
    pthread_mutex_lock(&device->memory_lock);
    for (size_t i = 0; i < device->allocations.count; i++) {
        free(device->allocations.sorted[i]->written);
        device->allocations.sorted[i]->written = NULL;
    }
    pthread_mutex_unlock(&device->memory_lock);
}

/* The report waits for the launch's end: if the write comes later, the race is the better one. */
void lki_note_unwritten_read(emu_block *block, const region *where, const char *address,
                             unsigned site)
{
    site_state *state = &block->launch->checker->sites[site];
    if (state->unwritten)
        return;
    state->unwritten = malloc(sizeof *state->unwritten);
    if (!state->unwritten) {
        lki_out_of_memory(block->launch, "the checker");
        lki_abandon();
    }
    state->unwritten->place = lki_here("read", state->code, state->text);
    lki_describe_bytes(where, address, state->unwritten->where, sizeof state->unwritten->where);
}

void lki_report_unwritten_reads(checker *self)
{
    for (size_t i = 0; i < self->site_count; i++) {
        const unwritten_read *read = self->sites[i].unwritten;
        if (read && !self->sites[i].raced)
            lki_report(self->launch, "read of memory that was never written", &read->place, NULL,
                       "%s", read->where);
    }
}
