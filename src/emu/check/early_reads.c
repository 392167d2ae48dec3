/* Reads of LDS that an asynchronous copy has yet to fill. */
#include "emu/check/checker.h"

bool lki_report_early_read(emu_block *block, const region *where, const char *address, size_t bytes,
                           unsigned site)
{
    const block_check *check = block->check;
    site_state *reader = &block->launch->checker->sites[site];
    for (const copy_in_flight *copy = check->copies;
         where->array && copy < check->copies + check->copy_count; copy++) {
        if (copy->address >= address + bytes || address >= copy->address + copy->bytes)
            continue;
        reader->raced = true;
        if (lki_is_new_finding(block, reader->code, copy->code)) {
            char text[512];
            emu_place read = lki_here("read", reader->code, reader->text);
            emu_place start = {"asynchronous copy", copy->code, NULL, block->number, copy->thread};
            lki_describe_bytes(where, address, text, sizeof text);
            lki_report(block->launch, "LDS read before its copy was waited for", &read, &start,
                       "at %s", text);
        }
        return true;
    }
    return false;
}
