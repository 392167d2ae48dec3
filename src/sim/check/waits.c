/* The wait counters: which memory instructions may still be in flight, and what uses them early.
 *
 * Where one counter counts two queues, a wait for N leaves at most N in each, so they can be kept
 * apart. Scalar loads complete in any order, so only a wait for zero covers one. */
#include "sim/check/check.h"

static in_flight *entry_at(flight_queue *queue, unsigned index)
{
    return &queue->entries[(queue->first + index) % DEEPEST_QUEUE];
}

static uint8_t *awaited_at(wave_check *check, operand used)
{
    return check->awaited + used.number + (used.kind == VECTOR ? 0 : ROWS);
}

static void count_target(wave_check *check, const in_flight *entry, int change)
{
    operand target = entry->issuer->to[0];
    if (!entry->has_target)
        return;
    check->awaited_count += (unsigned)change;
    for (int i = 0; i < target.count; i++)
        awaited_at(check, target)[i] += (uint8_t)change;
}

static bool is_plain_store(const instruction *which)
{
    return which->traits & IS_VMEM && which->memory.action == STORE && !which->memory.is_scoped;
}

static bool is_load_into_lds(const instruction *which)
{
    return which->traits & IS_ACCESS && which->memory.action == LOAD_INTO_LDS;
}

static void count_entry(wave_check *check, const in_flight *entry, int change)
{
    count_target(check, entry, change);
    check->plain_stores += is_plain_store(entry->issuer) ? (unsigned)change : 0;
    check->loads_into_lds += is_load_into_lds(entry->issuer) ? (unsigned)change : 0;
}

static void complete(sim_wave *wave, flight_queue *queue, unsigned left)
{
    while (queue->count > left) {
        const in_flight *entry = entry_at(queue, 0);
        count_entry(wave->check, entry, -1);
        queue->first = --queue->count ? queue->first + 1 : 0;
        if (wave->program->has_atomics)
            lki_note_completion(wave, entry->issuer);
    }
}

void lki_check_wait(sim_wave *wave, const uint8_t counts[QUEUES])
{
    for (int i = 0; i < QUEUES; i++)
        if (i != SCALAR_LOADS || counts[i] == 0)
            complete(wave, &wave->check->queues[i], counts[i]);
}

/* A wave stalls rather than overflow a counter. */
void lki_issue(sim_wave *wave, queue_kind kind, const lane_places *places)
{
    bool is_cdna = lki_is_cdna(wave->program->arch);
    flight_queue *queue = &wave->check->queues[kind == STORES && is_cdna ? LOADS : kind];
    complete(wave, queue, (kind == LDS_OPERATIONS && is_cdna ? 15 : DEEPEST_QUEUE - 1) - 1);
    in_flight *entry = entry_at(queue, queue->count++);
    entry->issuer = wave->current;
    entry->active = kind == SCALAR_LOADS ? UINT64_MAX : active_lanes(wave);
    entry->has_target = is_register(wave->current->to[0]);
    if (places)
        entry->places = *places;
    else
        entry->places.lanes = 0;
    count_entry(wave->check, entry, 1);
}

static queue_kind queue_of(const instruction *which)
{
    return which->traits & IS_LDS ? LDS_OPERATIONS : is_register(which->to[0]) ? LOADS : STORES;
}

/* A block's waves share one L1, which keeps their global accesses in order, unless RDNA spreads
 * them over both halves of a work-group processor. */
void lki_issue_access(sim_wave *wave, const lane_places *places)
{
    enum { WGP_MODE = 1 << 29 };
    const instruction *self = wave->current;
    bool is_spread =
        !lki_is_cdna(wave->program->arch) && wave->program->descriptor.rsrc1 & WGP_MODE;
    if (places->in_lds || self->traits & IS_LDS)
        lki_issue(wave, LDS_OPERATIONS, places);
    if (self->traits & IS_VMEM)
        lki_issue(wave, queue_of(self),
                  is_spread && is_plain_store(self) && !places->in_lds ? places : NULL);
}

static bool is_awaited(wave_check *check, operand used)
{
    uint8_t any = 0;
    for (int i = 0; i < (is_register(used) ? used.count : 0); i++)
        any |= awaited_at(check, used)[i];
    return any;
}

static uint64_t lanes_used(const sim_wave *wave, const instruction *self, operand used)
{
    bool crosses_lanes = self->traits & (IS_MATRIX | USES_DPP | READS_LANE | WRITES_LANE);
    return used.kind != VECTOR || crosses_lanes ? UINT64_MAX : active_lanes(wave);
}

/* Having reported a load, it takes it to be done, so that one missing wait is one finding. */
static void check_use(sim_wave *wave, const instruction *self, operand used, bool writes)
{
    for (int kind = 0; kind < QUEUES; kind++) {
        flight_queue *queue = &wave->check->queues[kind];
        if (writes && self->traits & (IS_VMEM | IS_LDS) &&
            (kind == (int)queue_of(self) || (self->traits & IS_VMEM && self->memory.form == FLAT)))
            continue;
        for (unsigned i = queue->count; i-- > 0;) {
            const in_flight *entry = entry_at(queue, i);
            operand target = entry->issuer->to[0];
            if (!operands_overlap(target, used) || !(target.halves & used.halves) ||
                !(entry->active & lanes_used(wave, self, used)))
                continue;
            unsigned later = kind == SCALAR_LOADS ? 0 : queue->count - 1 - i;
            lki_sim_report(
                wave, "register used before its wait", entry->issuer,
                "`%s` %s the result of `%s`, which needs a wait for a count of %u or less",
                self->text, writes ? "overwrites" : "reads", entry->issuer->text, later);
            complete(wave, queue, later);
            break;
        }
    }
}

void lki_check_awaited(sim_wave *wave, const instruction *self)
{
    for (int i = 0; i < MAX_SOURCES + MAX_TARGETS; i++) {
        operand used = i < MAX_SOURCES ? self->from[i] : self->to[i - MAX_SOURCES];
        int end = end_of_register_file(used);
        used = with_index(wave, used);
        if (used.is_indexed && used.number + used.count > end)
            continue;
        if (is_awaited(wave->check, used))
            check_use(wave, self, used, i >= MAX_SOURCES);
    }
}

/* The lanes of a load into LDS write one after another. */
static bool touches(const lane_places *load, const char *address, size_t bytes)
{
    int first = lki_lowest_bit(load->lanes), stride = load->bytes > 4 ? 16 : 4;
    ptrdiff_t offset = address - load->at[first] + (ptrdiff_t)first * stride;
    for (ptrdiff_t at = offset; at < offset + (ptrdiff_t)bytes; at += 4)
        if (at >= 0 && at < (ptrdiff_t)MAX_LANES * stride && load->lanes >> at / stride & 1)
            return true;
    return false;
}

/* Other waves meet these loads in the race checker, but to that a wave's own are in order. */
void lki_check_loads_into_lds(sim_wave *wave, const lane_places *places)
{
    flight_queue *queue = &wave->check->queues[LOADS];
    for (unsigned i = queue->count; i-- > 0;) {
        const in_flight *entry = entry_at(queue, i);
        if (!is_load_into_lds(entry->issuer) || !entry->places.lanes)
            continue;
        LKI_EACH_LANE (lane, places->lanes & places->in_lds)
            if (touches(&entry->places, places->at[lane], (size_t)places->bytes)) {
                wave->block->lane.thread = thread_of_lane(wave, lane);
                lki_sim_report(wave, "LDS used before its wait", entry->issuer,
                               "`%s` may still be writing byte %td, and needs a wait for a count "
                               "of %u or less",
                               entry->issuer->text, places->at[lane] - wave->block->lds,
                               queue->count - 1 - i);
                return;
            }
    }
}

void lki_carry_over_barrier(sim_wave *wave)
{
    for (int kind = 0; kind < QUEUES; kind++) {
        flight_queue *queue = &wave->check->queues[kind];
        for (unsigned i = 0; i < queue->count; i++)
            if (entry_at(queue, i)->places.lanes)
                lki_repeat_access(wave, entry_at(queue, i));
    }
}
