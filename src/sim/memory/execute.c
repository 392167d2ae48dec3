/* Loads, stores and atomics. Each takes effect when it is issued, which is one legal timing; the
 * checker holds it to be in flight until a wait covers it. */
#include "emu/models/models.h"
#include "sim/check/check.h"
#include "sim/memory/access.h"

/* A spin may be on any load or store, but one that is coherent is most likely part of one. */
static bool is_watched(const sim_wave *wave, const instruction *self, const lane_places *places)
{
    return (wave->watch.is_on || self->memory.is_scoped) && places->lanes &&
           (self->memory.action == STORE || !places->in_scratch);
}

static uint64_t hash_of_memory(const lane_places *places)
{
    uint64_t hash = 0;
    LKI_EACH_LANE (lane, places->lanes)
        hash = lki_mix(hash + (uintptr_t)places->at[lane],
                       lki_hash_bytes(places->at[lane], bytes_of_lane(places, lane)));
    return hash;
}

static void load_part(sim_wave *wave, const instruction *self, lane_places *places, operand to)
{
    static char zeros[WIDEST_ACCESS];
    char shortened[MAX_LANES][WIDEST_ACCESS];
    uint64_t active = active_lanes(wave);
    if (self->memory.transposed_bits && active && active != wave->all_lanes)
        lki_sim_stop(wave, "transposing read in a partial wave", "lane %d is not active",
                     lki_lowest_bit(~active));
    if (wave->check)
        lki_check_load(wave, places, to);
    if (is_watched(wave, self, places))
        lki_watch_access(wave, hash_of_memory(places), false);
    LKI_EACH_LANE (lane, active & ~places->lanes)
        places->at[lane] = zeros;
    LKI_EACH_LANE (lane, places->cut_short)
        places->at[lane] = memcpy(memset(shortened[lane], 0, WIDEST_ACCESS), places->at[lane],
                                  places->valid[lane]);
    lki_fill_registers(wave, &self->memory, &wave->value.v[to.number], places->at, active);
}

static void locate_parts(sim_wave *wave, const instruction *self, lane_places places[2])
{
    if (wave->check)
        lki_check_addresses(wave);
    lki_locate(wave, self, 0, &places[0]);
    if (self->memory.parts > 1)
        lki_locate(wave, self, 1, &places[1]);
    if (wave->check)
        lki_issue_access(wave, places);
}

void lki_run_load(sim_wave *wave, const instruction *self)
{
    lane_places places[2];
    locate_parts(wave, self, places);
    int words = (self->memory.bytes + 3) / 4;
    for (int part = 0; part < self->memory.parts; part++)
        load_part(wave, self, &places[part],
                  registers_at(VECTOR, self->to[0].number + part * words, words));
}

/* The checker sees each lane's store just before it is made, and so what it will overwrite. */
static void store_by_lanes(sim_wave *wave, const memory_fields *how, const lane_places *places,
                           operand from)
{
    lane_bytes data;
    lki_empty_registers(how, point_at_own(&data), &wave->value.v[from.number], places->lanes);
    if (wave->check)
        lki_check_store(wave, how, places, from);
    LKI_EACH_LANE (lane, places->lanes) {
        if (wave->check)
            lki_check_lane_store(wave, places, lane, data.of[lane]);
        memcpy(places->at[lane], data.of[lane], bytes_of_lane(places, lane));
    }
}

static void store_part(sim_wave *wave, const memory_fields *how, const lane_places *places,
                       operand from)
{
    bool watched = is_watched(wave, wave->current, places);
    uint64_t before = watched ? hash_of_memory(places) : 0;
    if (wave->check || places->cut_short)
        store_by_lanes(wave, how, places, from);
    else
        lki_empty_registers(how, places->at, &wave->value.v[from.number], places->lanes);
    if (watched)
        lki_watch_access(wave, before, hash_of_memory(places) != before);
}

void lki_run_store(sim_wave *wave, const instruction *self)
{
    lane_places places[2];
    locate_parts(wave, self, places);
    for (int part = 0; part < self->memory.parts; part++)
        store_part(wave, &self->memory, &places[part], self->from[DATA + part]);
}

void lki_run_load_into_lds(sim_wave *wave, const instruction *self)
{
    lane_places from, to;
    if (wave->check)
        lki_check_addresses(wave);
    lki_locate(wave, self, 0, &from);
    lki_locate_in_lds(wave, self, &to);
    operand passing = registers_at(VECTOR, FIRST_TEMPORARY, to.bytes / 4);
    load_part(wave, self, &from, passing);
    store_part(wave, &(memory_fields){.bytes = (uint8_t)to.bytes}, &to, passing);
    if (wave->check)
        lki_issue(wave, LOADS, &to);
}

static uint64_t lane_value(const sim_wave *wave, operand from, uint64_t lane)
{
    const row *rows = &wave->value.v[from.number];
    return from.kind != VECTOR
               ? read_scalar(&wave->value, from)
               : rows[0][lane] | (from.count > 1 ? (uint64_t)rows[1][lane] << 32 : 0);
}

static void apply_atomics(sim_wave *wave, const instruction *self, const lane_places *places,
                          lane_bytes *found)
{
    const memory_fields *how = &self->memory;
    uint64_t hash = 0;
    bool changed = false;
    LKI_EACH_LANE (lane, places->lanes) {
        wave->block->lane.thread = thread_of_lane(wave, lane);
        if ((uintptr_t)places->at[lane] % how->bytes)
            lki_sim_stop(wave, "misaligned access", "an atomic needs a multiple of %d bytes",
                         how->bytes);
    }
    if (wave->check)
        lki_check_atomics(wave, places);
    LKI_EACH_LANE (lane, places->lanes) {
        lki_atomic atomic = {.address = places->at[lane],
                             .operand = lane_value(wave, self->from[DATA], lane),
                             .expected = lane_value(wave, self->from[SECOND_DATA], lane),
                             .op = (lki_atomic_op)how->atomic_op,
                             .type = (lk_type)how->atomic_type,
                             .bytes = how->bytes,
                             .space =
                                 places->in_lds >> lane & 1 ? LK_SPACE_SHARED : LK_SPACE_GLOBAL};
        uint64_t old = lki_apply_atomic(wave->program->arch, &atomic, &changed);
        memcpy(found->of[lane], &old, sizeof old);
        hash = lki_mix(lki_mix(hash + (uintptr_t)atomic.address, old), atomic.operand);
    }
    if (places->lanes)
        lki_watch_access(wave, hash, changed);
}

void lki_run_atomic_access(sim_wave *wave, const instruction *self)
{
    lane_places places[2];
    lane_bytes found = {0};
    locate_parts(wave, self, places);
    apply_atomics(wave, self, places, &found);
    if (self->to[0].kind == VECTOR)
        lki_fill_registers(wave, &self->memory, &wave->value.v[self->to[0].number],
                           point_at_own(&found), active_lanes(wave));
}

/* The data goes by way of a vector register, so that the checker follows it as any lane's. */
static void store_scalars(sim_wave *wave, const instruction *self, const lane_places *places)
{
    operand data = self->from[DATA], passing = registers_at(VECTOR, FIRST_TEMPORARY, data.count);
    for (int i = 0; i < data.count; i++) {
        wave->value.v[passing.number + i][0] = wave->value.s[data.number + i];
        if (wave->check)
            wave->check->unset.v[passing.number + i][0] = wave->check->unset.s[data.number + i];
    }
    if (wave->check)
        lki_review_rows(wave, passing);
    store_part(wave, &self->memory, places, passing);
}

/* A scalar store or atomic is that of lane 0, whatever EXEC holds. */
void lki_run_scalar_write(sim_wave *wave, const instruction *self)
{
    if (wave->check) {
        lki_check_addresses(wave);
        lki_issue(wave, SCALAR_LOADS, NULL);
    }
    lane_places places;
    lki_locate_any(wave, self, &places);
    if (self->memory.action == STORE) {
        store_scalars(wave, self, &places);
        return;
    }
    lane_bytes found;
    apply_atomics(wave, self, &places, &found);
    if (is_register(self->to[0]))
        memcpy(&wave->value.s[self->to[0].number], found.of[0], self->memory.bytes);
}

void lki_run_scalar_load(sim_wave *wave, const instruction *self)
{
    const memory_fields *how = &self->memory;
    const uint32_t *base = &wave->value.s[self->from[BASE].number];
    if (wave->check)
        lki_check_addresses(wave);
    uint64_t address = scalar_address(wave, self);
    uint64_t offset = address - ((uint64_t)(base[1] & 0xFFFF) << 32 | base[0]);
    size_t bytes = how->bytes, unit = bytes < 4 ? bytes : 4;
    if (how->has_offset && offset + bytes > base[2])
        bytes = offset < base[2] ? (base[2] - offset) / unit * unit : 0;
    /* The hardware ignores the address's low bits. */
    const char *from = (const char *)(uintptr_t)(address & -unit);
    uint32_t words[16] = {0};
    if (wave->check)
        bytes = lki_check_scalar_load(wave, (const char *)(uintptr_t)address, bytes);
    else if (bytes)
        lki_require_global(wave, from, bytes, false);
    if (bytes)
        memcpy(words, from, bytes);
    if (how->is_signed)
        words[0] = (uint32_t)(unit == 1 ? (int8_t)words[0] : (int16_t)words[0]);
    memcpy(&wave->value.s[self->to[0].number], words, 4 * (size_t)self->to[0].count);
    if (wave->watch.is_on)
        lki_watch_access(wave, lki_mix(address, lki_hash_bytes(words, bytes)), false);
}
