/* Race detection. Each cell of memory keeps its last writer and two of its readers. */
#include "emu/check/checker.h"

#include <stdio.h>
#include <string.h>

static inline bool is_own_block(const emu_block *block, const checker *self, record earlier)
{
    uint64_t clock = clock_of(earlier);
    return clock >= self->run_start ||
           (clock >= block->check->start_clock && lki_block_at_clock(self, clock) == block->number);
}

static __attribute__((cold)) void consider_race(emu_block *block, const region *where,
                                                const char *address, record access, record earlier)
{
    checker *self = block->launch->checker;
    bool own_block = is_own_block(block, self, earlier);
    if (are_atomic_together(kind_of(access), kind_of(earlier), own_block) ||
        (self->stored && kind_of(earlier) & ACCESS_WRITE &&
         memcmp(self->stored, address, self->stored_bytes) == 0))
        return;
    site_state *now = &self->sites[site_of(access)], *then = &self->sites[site_of(earlier)];
    if (lki_is_ordered_in_cluster(block, earlier) ||
        lki_is_known_finding(block, now->code, then->code) ||
        lki_is_ordered_by_fences(block, earlier, thread_of(access)))
        return;
    lki_is_new_finding(block, now->code, then->code);
    now->raced = then->raced = true;

    emu_place first = lki_here(name_of_access(kind_of(access), false), now->code, now->text);
    emu_place second = {name_of_access(kind_of(earlier), true), then->code, then->text,
                        lki_block_at_clock(self, clock_of(earlier)), thread_of(earlier)};
    char text[512];
    lki_describe_bytes(where, address, text, sizeof text);
    if (own_block && (now->is_in_flight || then->is_in_flight)) {
        lki_report(block->launch,
                   where->array ? "LDS used before its wait" : "memory used before its wait",
                   &first, &second,
                   "at %s; the earlier access was still in flight at the barrier between them",
                   text);
        return;
    }
    const char *missing = !own_block && where->array            ? "lk_cluster_barrier"
                          : !own_block                          ? "fences and device-scope atomics"
                          : block->launch->engine->runs_in_step ? "barrier"
                          : in_one_wave(self, access, earlier)  ? "lk_wave_barrier or lk_barrier"
                                                                : "lk_barrier";
    char kind[64];
    snprintf(kind, sizeof kind, "%s race (%s)", where->array ? "LDS" : "global",
             name_of_race(kind_of(access), kind_of(earlier)));
    bool crosses_barrier = own_block && clock_of(earlier) < block->check->shared_barrier_clock;
    lki_report(block->launch, kind, &first, &second, "at %s, with no %s between them%s", text,
               missing, crosses_barrier ? "; the barrier that is there orders only LDS" : "");
}

typedef struct visit {
    emu_block *block;
    const checker *checker;
    const block_check *check;
    const region *where;
    uint64_t since; /* older records are none, or of an earlier block's LDS */
    uint64_t barrier_clock;
    record access;
    unsigned kind;
} visit;

/* Whether there was no earlier access, or program order or a barrier puts it before this one. */
static inline bool is_behind(const visit *at, record earlier)
{
    uint64_t clock = clock_of(earlier);
    if (clock < at->since)
        return true;
    return is_own_block(at->block, at->checker, earlier) &&
           (clock < at->barrier_clock || thread_of(earlier ^ at->access) == 0 ||
            (clock < at->check->wave_clocks[thread_of(at->access) >> at->checker->wave_shift] &&
             in_one_wave(at->checker, earlier, at->access)));
}

static inline void compare(const visit *at, const record *plane, size_t cell, const char *address)
{
    if (plane && !is_behind(at, plane[cell]) && ((kind_of(plane[cell]) | at->kind) & ACCESS_WRITE))
        consider_race(at->block, at->where, address, at->access, plane[cell]);
}

static inline record *cell_in(const visit *at, shadow_page *page, int plane, size_t cell)
{
    if (!LKI_LIKELY(page->planes[plane]))
        page->planes[plane] = lki_new_plane(at->block, page->fineness);
    return &page->planes[plane][cell];
}

/* Barriers nest, so a writer that is behind two readers as far apart as any is behind them all. */
static inline void add_reader(const visit *at, shadow_page *page, size_t cell)
{
    record *first = cell_in(at, page, READER, cell);
    if (is_behind(at, *first) && (kind_of(*first) == at->kind || clock_of(*first) < at->since)) {
        *first = at->access;
        return;
    }
    record *second = cell_in(at, page, OTHER_READER, cell);
    if (is_behind(at, *second) || !is_own_block(at->block, at->checker, *first) ||
        (in_one_wave(at->checker, *first, *second) &&
         !in_one_wave(at->checker, *first, at->access) &&
         is_own_block(at->block, at->checker, *second)))
        *second = at->access;
}

static inline void visit_cell(const visit *at, shadow_page *page, size_t cell, const char *address)
{
    compare(at, page->planes[WRITER], cell, address);
    if (at->kind & ACCESS_ATOMIC)
        page->has_atomics = true;
    if (at->kind & (ACCESS_WRITE | ACCESS_ATOMIC) || page->has_atomics) {
        compare(at, page->planes[READER], cell, address);
        compare(at, page->planes[OTHER_READER], cell, address);
    }
    if ((at->kind & (ACCESS_WRITE | ACCESS_ATOMIC)) != ACCESS_WRITE) {
        add_reader(at, page, cell);
        return;
    }
    *cell_in(at, page, WRITER, cell) = at->access;
    if (page->planes[READER])
        page->planes[READER][cell] = 0;
    if (page->planes[OTHER_READER])
        page->planes[OTHER_READER][cell] = 0;
}

void lki_shadow_access(emu_block *block, const region *where, const char *address, size_t bytes,
                       record access)
{
    const checker *self = block->launch->checker;
    const block_check *check = block->check;
    const visit at = {.block = block,
                      .checker = self,
                      .check = check,
                      .where = where,
                      .since = where->array ? check->start_clock : 1,
                      .barrier_clock =
                          where->array ? check->shared_barrier_clock : check->barrier_clock,
                      .access = access,
                      .kind = kind_of(access)};
    size_t offset = (size_t)(address - where->origin), end = offset + bytes;
    int fineness = COARSEST_GRAIN - lki_lowest_bit(offset | bytes | 1 << COARSEST_GRAIN);
    do {
        shadow_page *page = &where->pages[offset >> PAGE_BITS];
        if (!LKI_LIKELY(page->fineness >= fineness))
            lki_refine_page(block, page, fineness);
        int grain = COARSEST_GRAIN - page->fineness;
        visit_cell(&at, page, offset % PAGE_BYTES >> grain, address);
        offset += (size_t)1 << grain;
    } while (!LKI_LIKELY(offset >= end));
}

record lki_last_writer(const region *where, const char *address)
{
    size_t offset = (size_t)(address - where->origin);
    const shadow_page *page = &where->pages[offset >> PAGE_BITS];
    const record *writers = page->planes[WRITER];
    return writers ? writers[offset % PAGE_BYTES >> (COARSEST_GRAIN - page->fineness)] : 0;
}
