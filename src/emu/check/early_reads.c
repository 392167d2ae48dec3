/* Reads of LDS that an asynchronous copy has yet to fill. */
#include "emu/check/checker.h"

static const copy_in_flight *copy_into(const copy_queue *queue, const char *address, size_t bytes)
{
    for (size_t i = 0; i < queue->count; i++) {
        const copy_in_flight *copy = &queue->entries[i];
        if (copy->address < address + bytes && address < copy->address + copy->bytes)
            return copy;
    }
    return NULL;
}

bool lki_report_early_read(emu_block *block, const region *where, const char *address, size_t bytes,
                           unsigned site)
{
    const block_check *check = block->check;
    site_state *reader = &block->launch->checker->sites[site];
    if (!where->array || !check->copy_count)
        return false;
    for (int thread = 0; thread < block->visible.threads; thread++) {
        const copy_in_flight *copy = copy_into(&check->copies[thread], address, bytes);
        if (!copy)
            continue;
        reader->raced = true;
        if (lki_is_new_finding(block, reader->code, copy->code)) {
            char text[512];
            emu_place read = lki_here("read", reader->code, reader->text);
            emu_place start = {"asynchronous copy", copy->code, NULL, block->number, thread};
            lki_describe_bytes(where, address, text, sizeof text);
            lki_report(block->launch, "LDS read before its copy was waited for", &read, &start,
                       "at %s", text);
        }
        return true;
    }
    return false;
}
