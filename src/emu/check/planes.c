/* The shadow's memory, cut from slabs that last until the launch ends. */
#include "emu/check/checker.h"

#include <sys/mman.h>

/* Page faults would cost more than the checks, so a large shadow asks for huge pages. */
enum { SMALL_SLAB = 256 << 10, HUGE_PAGE = 2 << 20, LARGE_SLAB = 4 * HUGE_PAGE };

typedef struct slab {
    struct slab *previous;
    size_t bytes;
    char *free;
} slab;

static size_t cells_of(int fineness)
{
    return (size_t)PAGE_BYTES >> COARSEST_GRAIN << fineness;
}

static void add_slab(emu_block *block, checker *self)
{
    size_t bytes = self->slab ? LARGE_SLAB : SMALL_SLAB;
    slab *added = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (added == MAP_FAILED) {
        lki_out_of_memory(block->launch, "the checker");
        lki_abandon();
    }
    if (self->slab)
        madvise(added, bytes, MADV_HUGEPAGE);
    *added = (slab){self->slab, bytes,
                    lki_align_pointer((char *)(added + 1), self->slab ? HUGE_PAGE : 64)};
    self->slab = added;
}

record *lki_new_plane(emu_block *block, int fineness)
{
    checker *self = block->launch->checker;
    /* An extra line keeps the planes of a column of pages out of one cache set. */
    size_t bytes = cells_of(fineness) * sizeof(record) + 64;
    if (!self->slab || self->slab->free + bytes > (char *)self->slab + self->slab->bytes)
        add_slab(block, self);
    self->shadow_bytes += bytes;
    self->slab->free += bytes;
    return (record *)(self->slab->free - bytes);
}

void lki_refine_page(emu_block *block, shadow_page *page, int fineness)
{
    for (int i = 0; i < PLANES; i++) {
        const record *coarse = page->planes[i];
        if (!coarse)
            continue;
        page->planes[i] = lki_new_plane(block, fineness);
        for (size_t cell = 0; cell < cells_of(fineness); cell++)
            page->planes[i][cell] = coarse[cell >> (fineness - page->fineness)];
    }
    page->fineness = fineness;
}

void lki_free_planes(checker *self)
{
    while (self->slab) {
        slab *last = self->slab;
        self->slab = last->previous;
        munmap(last, last->bytes);
    }
}
