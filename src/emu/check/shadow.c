/* Race detection. Each cell of memory keeps its last writer and two of its readers. */
#include "emu/check/checker.h"

#include <stdlib.h>

typedef struct visit {
    emu_block *block;
    checker *checker;
    const region *where;
    record access;
} visit;

void lki_free_pages(shadow_page *pages, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (int plane = 0; plane < PLANES; plane++)
            free(pages[i].planes[plane]);
}

static size_t cells_of(int fineness)
{
    return (size_t)PAGE_BYTES >> COARSEST_GRAIN << fineness;
}

static __attribute__((noinline)) record *new_plane(const visit *at, int fineness)
{
    record *plane = calloc(cells_of(fineness), sizeof *plane);
    if (!plane) {
        lki_out_of_memory(at->block->launch, "the checker");
        lki_abandon();
    }
    at->checker->shadow_bytes += cells_of(fineness) * sizeof *plane;
    return plane;
}

static __attribute__((noinline)) void refine(const visit *at, shadow_page *page, int fineness)
{
    for (int i = 0; i < PLANES; i++) {
        record *coarse = page->planes[i];
        if (!coarse)
            continue;
        page->planes[i] = new_plane(at, fineness);
        for (size_t cell = 0; cell < cells_of(fineness); cell++)
            page->planes[i][cell] = coarse[cell >> (fineness - page->fineness)];
        at->checker->shadow_bytes -= cells_of(page->fineness) * sizeof *coarse;
        free(coarse);
    }
    page->fineness = fineness;
}

static inline bool is_own_block(const visit *at, record earlier)
{
    uint64_t clock = clock_of(earlier);
    return clock >= at->checker->run_start ||
           (clock >= at->block->check->start_clock && lki_block_at_clock(at->checker, clock) == at->block->number);
}

static inline bool is_own_wave(const visit *at, record earlier)
{
    return (thread_of(earlier) ^ thread_of(at->access)) >> at->checker->wave_shift == 0;
}

/* Whether there was no earlier access, or program order or a barrier puts it before this one. */
static inline bool is_behind(const visit *at, record earlier)
{
    const block_check *check = at->block->check;
    uint64_t clock = clock_of(earlier);
    int thread = thread_of(at->access);
    if (earlier == 0 || clock < at->where->since)
        return true;
    return is_own_block(at, earlier) &&
           (clock < check->barrier_clock || thread_of(earlier) == thread ||
            (is_own_wave(at, earlier) && clock < check->wave_clocks[thread >> at->checker->wave_shift]));
}

static const char *name_of(record access, bool earlier)
{
    static const char *const names[2][4] = {
        {"read", "write", "atomic read", "atomic write"},
        {"earlier read", "earlier write", "earlier atomic read", "earlier atomic write"}};
    return names[earlier][kind_of(access) & 3];
}

static __attribute__((noinline, cold)) void consider_race(const visit *at, record earlier, const char *address)
{
    checker *self = at->checker;
    unsigned kinds = kind_of(earlier) | kind_of(at->access);
    bool own_block = is_own_block(at, earlier);
    if (kind_of(earlier) & kind_of(at->access) & ACCESS_ATOMIC && (own_block || !(kinds & ACCESS_BLOCK_SCOPE)))
        return;
    site_state *now = &self->sites[site_of(at->access)], *then = &self->sites[site_of(earlier)];
    if ((now->raced && then->raced && lki_is_known_finding(at->block, now->code, then->code)) ||
        lki_is_ordered_by_fences(at->block, earlier, thread_of(at->access)))
        return;
    lki_is_new_finding(at->block, now->code, then->code);
    now->raced = then->raced = true;

    static const char *const races[2][3] = {
        {"LDS race (read after write)", "LDS race (write after read)", "LDS race (write after write)"},
        {"global race (read after write)", "global race (write after read)", "global race (write after write)"}};
    int sort = !(kind_of(at->access) & ACCESS_WRITE) ? 0 : kind_of(earlier) & ACCESS_WRITE ? 2 : 1;
    emu_place first = lki_here(name_of(at->access, false), now->code, now->text);
    emu_place second = {name_of(earlier, true), then->code, then->text,
                        lki_block_at_clock(self, clock_of(earlier)), thread_of(earlier)};
    char where[512];
    lki_describe_bytes(at->where, address, where, sizeof where);
    lki_report(at->block->launch, races[!at->where->array][sort], &first, &second,
               "both touch %s, with no %s between them", where,
               !own_block ? "fences and device-scope atomics" : is_own_wave(at, earlier) ? "lk_wave_barrier or lk_barrier" : "lk_barrier");
}

static inline void compare(const visit *at, const record *plane, size_t cell, const char *address)
{
    if (plane && ((kind_of(plane[cell]) | kind_of(at->access)) & ACCESS_WRITE) && !is_behind(at, plane[cell]))
        consider_race(at, plane[cell], address);
}

/* Barriers nest, so a writer that is behind two readers as far apart as any is behind them all. */
static inline void add_reader(const visit *at, shadow_page *page, size_t cell)
{
    if (!page->planes[READER])
        page->planes[READER] = new_plane(at, page->fineness);
    record *first = &page->planes[READER][cell];
    if (clock_of(*first) < at->where->since || *first == 0 ||
        (kind_of(*first) == kind_of(at->access) && is_behind(at, *first))) {
        *first = at->access;
        return;
    }
    if (!page->planes[OTHER_READER])
        page->planes[OTHER_READER] = new_plane(at, page->fineness);
    record *second = &page->planes[OTHER_READER][cell];
    bool first_pair_in_one_wave = (thread_of(*first) ^ thread_of(*second)) >> at->checker->wave_shift == 0;
    if (is_behind(at, *second) || !is_own_block(at, *first) ||
        (is_own_block(at, *second) && first_pair_in_one_wave && !is_own_wave(at, *first)))
        *second = at->access;
}

static inline void visit_cell(const visit *at, shadow_page *page, size_t cell, const char *address)
{
    for (int plane = 0; plane < PLANES; plane++)
        compare(at, page->planes[plane], cell, address);
    if (kind_of(at->access) != ACCESS_WRITE) {
        add_reader(at, page, cell);
        return;
    }
    if (!page->planes[WRITER])
        page->planes[WRITER] = new_plane(at, page->fineness);
    page->planes[WRITER][cell] = at->access;
    for (int plane = READER; plane < PLANES; plane++)
        if (page->planes[plane])
            page->planes[plane][cell] = 0;
}

void lki_shadow_access(emu_block *block, const region *where, const char *address, size_t bytes, record access)
{
    const visit at = {block, block->launch->checker, where, access};
    size_t offset = (size_t)(address - where->origin), end = offset + bytes;
    int fineness = COARSEST_GRAIN - lki_lowest_bit(offset | bytes | 1 << COARSEST_GRAIN);
    while (offset < end) {
        shadow_page *page = &where->pages[offset >> PAGE_BITS];
        if (page->fineness < fineness)
            refine(&at, page, fineness);
        int grain = COARSEST_GRAIN - page->fineness;
        visit_cell(&at, page, offset % PAGE_BYTES >> grain, where->origin + offset);
        offset += (size_t)1 << grain;
    }
}
