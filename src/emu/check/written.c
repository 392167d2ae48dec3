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

void lki_mark_written(const lki_allocation *target, const char *to, const lki_allocation *source,
                      const char *from, size_t bytes)
{
    if (!target->written)
        return;
    size_t first = (size_t)(to - target->address);
    set_bits(target->written, first, first + bytes);
    for (size_t i = 0; source && source->written && i < bytes; i++)
        if (!lki_test_written(source->written, (size_t)(from - source->address) + i, 1, false))
            lki_unmark_written(target->written, first + i);
}

bool lki_is_wholly_unwritten(const region *where, byte_range load)
{
    for (size_t i = 0; i < load.bytes; i++)
        if (lki_region_holds(where, load.start + i, 1) &&
            lki_test_written(where->written, (size_t)(load.start + i - where->origin), 1, false))
            return false;
    return true;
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
