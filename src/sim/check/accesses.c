/* Hands a wave's accesses to the race checker that the emulator uses.
 *
 * A wave's lanes run in step, so each of its instructions is behind its next. Machine code does not
 * say which plain loads and stores were atomic in the source, so those that might be do not race
 * with atomics. */
#include "emu/check/checker.h"
#include "sim/check/check.h"

static emu_block *block_of(const sim_wave *wave)
{
    return &wave->block->common;
}

static checker *checker_of(const sim_wave *wave)
{
    return wave->block->common.launch->checker;
}

span lki_checked_allocation(sim_wave *wave, const char *address, size_t bytes, bool writes)
{
    const region *where = lki_find_allocation(
        block_of(wave), address, bytes, writes ? "write" : "read", code_of(wave, wave->current));
    return (span){(uintptr_t)where->start, where->bytes};
}

const region *lki_global_region(sim_wave *wave, const char *address, size_t bytes)
{
    const region *cached = checker_of(wave)->regions;
    for (int i = 0; i < REGION_CACHE; i++)
        if (lki_region_holds(&cached[i], address, bytes))
            return &cached[i];
    sim_launch *launch = wave->block->launch;
    const code_object *object = wave->program->object;
    size_t in_image = (uintptr_t)address - (uintptr_t)object->image;
    if (in_image < object->image_bytes)
        return in_image < object->first_writable
                   ? NULL
                   : lki_keep_region(block_of(wave), launch->variables);
    if ((uintptr_t)address - (uintptr_t)launch->constants < launch->constant_bytes ||
        (uintptr_t)address - launch->host.mailbox.start < launch->host.mailbox.bytes)
        return NULL;
    return lki_find_allocation(block_of(wave), address, bytes, "access",
                               code_of(wave, wave->current));
}

static void record_lane(sim_wave *wave, const lane_places *places, uint64_t lane, ptrdiff_t shift)
{
    if (places->in_scratch >> lane & 1)
        return;
    emu_block *block = block_of(wave);
    const char *address = places->at[lane] + shift;
    size_t bytes = bytes_of_lane(places, lane);
    int thread = wave->block->lane.thread = thread_of_lane(wave, lane);
    const region *where = places->in_lds >> lane & 1 ? wave->block->lds_region
                                                     : lki_global_region(wave, address, bytes);
    if (where && (!shift || lki_region_holds(where, address, bytes)))
        lki_shadow_access(block, where, address, bytes,
                          wave->check->access | record_of(0, thread, 0, 0));
}

static bool marks_atomic_stores(const lki_arch *arch)
{
    return arch->store_bits[1] != 0;
}

static unsigned kind_of_access(const sim_wave *wave, const instruction *which,
                               const lane_places *places, bool writes)
{
    const memory_fields *how = &which->memory;
    unsigned kind = writes ? ACCESS_WRITE : ACCESS_READ;
    if (how->action == LOAD_INTO_LDS && writes)
        return kind;
    if (how->is_scoped || how->action == ATOMIC)
        return kind | ACCESS_ATOMIC | (how->scope == LK_SCOPE_BLOCK ? ACCESS_BLOCK_SCOPE : 0);
    bool might_be = wave->program->has_atomics && (how->bytes == 4 || how->bytes == 8) &&
                    how->parts == 1 && how->form != BUFFER &&
                    (!writes || places->in_lds || !marks_atomic_stores(wave->program->arch));
    return might_be ? kind | ACCESS_PERHAPS_ATOMIC : kind;
}

static unsigned begin_access(sim_wave *wave, const char *code, unsigned kind)
{
    checker *self = checker_of(wave);
    unsigned site = lki_site_number(self, code, false);
    block_of(wave)->check->wave_clocks[wave->index] = ++self->clock;
    wave->check->access = record_of(self->clock, 0, kind, site);
    return site;
}

/* The hardware takes any alignment, slowly. Only kernels that lanekit builds promise better. */
static void check_alignment(sim_wave *wave, const lane_places *places)
{
    uintptr_t needed = places->bytes < 4 ? (uintptr_t)places->bytes : 4;
    if (!block_of(wave)->launch->request->build.headers)
        return;
    LKI_EACH_LANE (lane, places->lanes)
        if ((uintptr_t)places->at[lane] & (needed - 1)) {
            wave->block->lane.thread = thread_of_lane(wave, lane);
            lki_sim_report(wave, "misaligned access", NULL,
                           "`%s` needs a multiple of %zu bytes, and is %zu past one",
                           wave->current->text, (size_t)needed,
                           (size_t)((uintptr_t)places->at[lane] & (needed - 1)));
            return;
        }
}

static unsigned begin_lanes(sim_wave *wave, const lane_places *places, bool writes)
{
    const instruction *self = wave->current;
    check_alignment(wave, places);
    if (wave->check->loads_into_lds && self->memory.action != LOAD_INTO_LDS)
        lki_check_loads_into_lds(wave, places);
    unsigned kind = kind_of_access(wave, self, places, writes);
    begin_access(wave, code_of(wave, self), kind);
    return kind;
}

void lki_check_load(sim_wave *wave, const lane_places *places, operand to)
{
    const memory_fields *how = &wave->current->memory;
    unsigned kind = begin_lanes(wave, places, false);
    LKI_EACH_LANE (lane, places->lanes)
        record_lane(wave, places, lane, 0);
    if (kind & ACCESS_ATOMIC)
        lki_order_accesses(wave, places, LKI_ATOMIC_LOAD, (lk_scope)how->scope);
    lki_load_unset(wave, how, places, to);
}

void lki_check_store(sim_wave *wave, const memory_fields *how, const lane_places *places,
                     operand from)
{
    unsigned kind = begin_lanes(wave, places, true);
    if (kind != ACCESS_WRITE)
        lki_order_accesses(wave, places, LKI_ATOMIC_STORE,
                           kind & ACCESS_ATOMIC ? (lk_scope)how->scope : LK_SCOPE_DEVICE);
    lki_store_unset(wave, how, places, from);
}

void lki_check_lane_store(sim_wave *wave, const lane_places *places, uint64_t lane,
                          const char *data)
{
    checker *self = checker_of(wave);
    self->stored = data;
    self->stored_bytes = bytes_of_lane(places, lane);
    record_lane(wave, places, lane, 0);
    self->stored = NULL;
}

void lki_check_atomics(sim_wave *wave, const lane_places *places)
{
    begin_lanes(wave, places, true);
    LKI_EACH_LANE (lane, places->lanes)
        record_lane(wave, places, lane, 0);
    lki_order_accesses(wave, places, LKI_ATOMIC_ADD, (lk_scope)wave->current->memory.scope);
    lki_update_unset(wave, places);
}

/* The access counts once more after the barrier, under a site that is one byte into its
 * instruction. */
void lki_repeat_access(sim_wave *wave, const in_flight *pending)
{
    const memory_fields *how = &pending->issuer->memory;
    const lane_places *places = &pending->places;
    checker *self = checker_of(wave);
    unsigned kind = kind_of_access(wave, pending->issuer, places, how->action != LOAD);
    unsigned site = begin_access(wave, code_of(wave, pending->issuer) + 1, kind);
    self->sites[site].is_in_flight = true;
    for (int part = 0; part < how->parts; part++)
        LKI_EACH_LANE (lane, places->lanes) {
            ptrdiff_t shift = how->offsets[part] - how->offsets[0];
            self->stored = places->at[lane] + shift;
            self->stored_bytes = 0;
            record_lane(wave, places, lane, shift);
        }
    self->stored = NULL;
}

/* No fence invalidates the scalar cache, so it may keep what a vector store has since replaced. */
static void check_staleness(sim_wave *wave, const region *where, const char *address, unsigned site)
{
    checker *self = checker_of(wave);
    record writer = lki_last_writer(where, address);
    const site_state *then = &self->sites[site_of(writer)];
    if (clock_of(writer) <= wave->check->scalar_cache_clock || self->sites[site].raced ||
        !lki_is_new_finding(block_of(wave), self->sites[site].code, then->code))
        return;
    char text[512];
    emu_place load = lki_here("scalar load", self->sites[site].code, NULL);
    emu_place store = {"earlier write", then->code, NULL,
                       lki_block_at_clock(self, clock_of(writer)), thread_of(writer)};
    lki_describe_bytes(where, address, text, sizeof text);
    lki_report(self->launch, "stale scalar load", &load, &store,
               "`%s` reads %s through the scalar cache, which no fence invalidates",
               wave->current->text, text);
}

/* Compilers widen a scalar load up to its alignment, so what lies past the end is only unset. */
size_t lki_check_scalar_load(sim_wave *wave, const char *address, size_t bytes)
{
    const instruction *self = wave->current;
    lki_issue(wave, SCALAR_LOADS, NULL);
    if ((uintptr_t)address % (self->memory.bytes < 4 ? self->memory.bytes : 4))
        lki_sim_stop(wave, "misaligned access", "`%s` ignores the low bits of %p", self->text,
                     (const void *)address);
    size_t found = bytes;
    const region *where = NULL;
    if (bytes) {
        lki_require_global(wave, address, 1, false);
        where = lki_global_region(wave, address, 1);
        size_t room = where ? where->bytes - (size_t)(address - where->start) : bytes;
        found = room < bytes && (uintptr_t)address % bytes == 0 ? room : bytes;
        lki_require_global(wave, address, found, false);
        where = lki_global_region(wave, address, found);
    }
    if (where) {
        lane_places none = {0};
        unsigned site =
            begin_access(wave, code_of(wave, self), kind_of_access(wave, self, &none, false));
        for (size_t at = 0; at < found; at += 4) {
            lki_shadow_access(block_of(wave), where, address + at, found - at < 4 ? found - at : 4,
                              wave->check->access | record_of(0, thread_of_lane(wave, 0), 0, 0));
            if (!self->memory.is_scoped)
                check_staleness(wave, where, address + at, site);
        }
    }
    lki_load_unset_scalars(wave, address, found, bytes - found);
    return found;
}
