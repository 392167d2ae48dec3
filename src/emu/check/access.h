/* Every access of a checked kernel passes through here, before it is made. */
#ifndef EMU_CHECK_ACCESS_H
#define EMU_CHECK_ACCESS_H

#include "emu/check/checker.h"
#include "emu/check/written.h"

#define HOT static inline __attribute__((always_inline))

/* A plain access of any size. */
void lki_check_range(const void *address, size_t bytes, unsigned kind, const void *code);
__attribute__((cold)) void lki_report_misaligned(emu_block *block, const char *address,
                                                 size_t alignment, const void *code);

/* True only where shadow.c's is_behind is. */
HOT bool is_plainly_behind(const checker *self, const horizon *past, record earlier, record access)
{
    uint64_t clock = clock_of(earlier);
    return clock < past->since || (clock >= self->run_start && (clock < past->barrier_clock ||
                                                                thread_of(earlier ^ access) == 0));
}

HOT bool record_write(const checker *self, const horizon *past, const shadow_page *page,
                      size_t cell, record access)
{
    record *const *planes = page->planes;
    if (!planes[WRITER] ||
        (planes[READER] && !is_plainly_behind(self, past, planes[READER][cell], access)) ||
        (planes[OTHER_READER] &&
         !is_plainly_behind(self, past, planes[OTHER_READER][cell], access)))
        return false;
    planes[WRITER][cell] = access;
    if (planes[READER])
        planes[READER][cell] = 0;
    if (planes[OTHER_READER])
        planes[OTHER_READER][cell] = 0;
    return true;
}

HOT bool record_read(const checker *self, const horizon *past, const shadow_page *page, size_t cell,
                     record access)
{
    record *first = page->planes[READER], *second = page->planes[OTHER_READER];
    if (first && is_plainly_behind(self, past, first[cell], access)) {
        first[cell] = access;
        return true;
    }
    if (!first || !second || !past->only_barriers_order)
        return false;
    if (is_plainly_behind(self, past, second[cell], access) ||
        clock_of(first[cell]) < self->run_start ||
        (in_one_wave(self, first[cell], second[cell]) && !in_one_wave(self, first[cell], access) &&
         clock_of(second[cell]) >= self->run_start))
        second[cell] = access;
    return true;
}

/* The usual access, with no call: one cell of the region that its site last touched, and nothing to
 * report. Returns false to leave the access to lki_check_range. `bytes` is a power of two. */
HOT bool lki_check_quickly(const char *address, size_t bytes, unsigned kind, const void *code)
{
    const emu_block *block = lki_running_block();
    if ((uintptr_t)address - (uintptr_t)block->visible.arguments < block->private_bytes)
        return true;
    checker *self = block->launch->checker;
    const site_entry *entry = &self->site_cache[(uintptr_t)code % SITE_CACHE];
    size_t offset = (uintptr_t)address - entry->origin;
    if (entry->code != code || offset - entry->first >= entry->starts || offset % bytes ||
        --self->unwatched < 0)
        return false;
    const shadow_page *page = &entry->pages[offset >> PAGE_BITS];
    size_t cell = offset % PAGE_BYTES / bytes;
    record access = entry->site | record_of(self->clock, lk_emu_running.lane->thread, kind, 0);
    const horizon *past = entry->is_shared ? &self->shared : &self->global;
    if (page->fineness != COARSEST_GRAIN - lki_lowest_bit(bytes) || page->has_atomics ||
        (page->planes[WRITER] &&
         !is_plainly_behind(self, past, page->planes[WRITER][cell], access)) ||
        (entry->written && !lki_test_written(entry->written, offset, bytes, kind == ACCESS_WRITE) &&
         kind == ACCESS_READ))
        return false;
    return kind == ACCESS_WRITE ? record_write(self, past, page, cell, access)
                                : record_read(self, past, page, cell, access);
}

#endif
