/* Hands the bytes that a launch has touched to the check of races between streams. */
#include "emu/check/checker.h"

typedef struct open_run {
    host_call *call;
    lki_allocation *allocation;
    unsigned kinds; /* a bit for each */
    size_t start;
} open_run;

static void change_kinds(open_run *run, unsigned kinds, size_t offset)
{
    LKI_EACH_LANE (kind, run->kinds)
        lki_add_access(run->call, run->allocation, (unsigned)kind, run->start, offset);
    run->kinds = kinds;
    run->start = offset;
}

void lki_add_footprints(host_call *call, lki_allocation *allocation)
{
    const shadow_page *pages = allocation->shadow;
    open_run run = {.call = call, .allocation = allocation};
    for (size_t offset = 0; offset < allocation->bytes; offset += PAGE_BYTES) {
        const shadow_page *page = &pages[offset >> PAGE_BITS];
        int grain = page->planes[WRITER] || page->planes[READER] ? COARSEST_GRAIN - page->fineness
                                                                 : PAGE_BITS;
        for (size_t cell = 0; cell < (size_t)PAGE_BYTES >> grain; cell++) {
            unsigned kinds = 0;
            for (int i = 0; i < PLANES; i++)
                if (page->planes[i] && page->planes[i][cell])
                    kinds |= 1U << kind_of(page->planes[i][cell]);
            if (kinds != run.kinds)
                change_kinds(&run, kinds, offset + (cell << grain));
        }
    }
    change_kinds(&run, 0, allocation->bytes);
}
