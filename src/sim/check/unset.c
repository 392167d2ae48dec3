/* Follows unset bits through the vector registers, and reports those that decide something.
 *
 * A step is tried with each source's unset bits as all zeros and as all ones. The bits of the
 * result that change are unset, which is exact for whatever moves or masks bits, and needs no rule
 * for each instruction. */
#include "sim/alu/step.h"
#include "sim/check/check.h"

void lki_review_rows(sim_wave *wave, operand changed)
{
    for (int i = changed.number; changed.kind == VECTOR && i < changed.number + changed.count;
         i++) {
        uint32_t any = 0;
        for (int first = 0; first < wave->lanes; first += 32)
            for (int lane = 0; lane < 32; lane++)
                any |= wave->check->unset.v[i][first + lane];
        wave->check->row_is_unset[i] = any != 0;
    }
}

bool lki_has_unset_rows(const sim_wave *wave, operand rows)
{
    bool any = false;
    for (int i = 0; rows.kind == VECTOR && i < rows.count; i++)
        any |= wave->check->row_is_unset[rows.number + i];
    return any;
}

void lki_clear_unset_rows(sim_wave *wave, operand rows, uint64_t lanes)
{
    static const row zeros;
    if (!lki_has_unset_rows(wave, rows))
        return;
    for (int i = 0; i < rows.count; i++)
        merge_row(wave->check->unset.v[rows.number + i], zeros, lanes, wave->lanes);
    lki_review_rows(wave, rows);
}

void lki_choose_unset(uint32_t *to, const uint32_t *value, const uint32_t *unset, bool ones,
                      int lanes)
{
    LKI_INDEPENDENT_ITERATIONS
    for (int lane = 0; lane < lanes; lane++)
        to[lane] = (value[lane] & ~unset[lane]) | (unset[lane] & -(uint32_t)ones);
}

static uint64_t unset_lanes(const sim_wave *wave, operand from)
{
    if (from.kind != VECTOR) {
        uint64_t bits = lki_unset_scalar(wave, from);
        return from.kind == LANE_MASK || !bits ? bits : UINT64_MAX;
    }
    uint64_t lanes = 0;
    for (int i = from.number; i < from.number + from.count; i++)
        if (wave->check->row_is_unset[i])
            lanes |= nonzero_lanes(wave->check->unset.v[i], wave->lanes);
    return lanes;
}

/* The unset bits of a step's sources. `which` has a bit for each source that has any. */
typedef struct unset_sources {
    const row *of[STEP_SOURCES];
    unsigned which;
} unset_sources;

static int rows_in(operand source)
{
    return source.kind != LANE_MASK && source.count > 1 ? 2 : 1;
}

static void find_changes(const step *self, const row *const *in, const unset_sources *unset,
                         int lanes, pair *changes)
{
    pair tried[STEP_SOURCES], actual, other;
    self->run(actual.half, in[0], in[1], in[2], in[3], lanes);
    for (unsigned ones = unset->which;; ones = (ones - 1) & unset->which) {
        const row *corner[STEP_SOURCES];
        for (int i = 0; i < STEP_SOURCES; i++) {
            bool is_unset = unset->which >> i & 1;
            for (int r = 0; is_unset && r < rows_in(self->from[i]); r++)
                lki_choose_unset(tried[i].half[r], in[i][r], unset->of[i][r], ones >> i & 1, lanes);
            corner[i] = is_unset ? (const row *)tried[i].half : in[i];
        }
        self->run(other.half, corner[0], corner[1], corner[2], corner[3], lanes);
        for (int r = 0; r < self->rows; r++)
            for (int lane = 0; lane < lanes; lane++)
                changes->half[r][lane] |= other.half[r][lane] ^ actual.half[r][lane];
        if (!ones)
            return;
    }
}

static uint64_t lane_of(const row *rows, operand source, int lane)
{
    return rows[0][lane] | (rows_in(source) > 1 ? (uint64_t)rows[1][lane] << 32 : 0);
}

/* Two trials cannot show that a minimum or a comparison depends on a value that is wholly unset. */
static uint64_t spread_in_lane(const step *self, const row *const *in, const unset_sources *unset,
                               int lane, uint64_t changed)
{
    if (self->spread == UPWARD)
        return changed | -changed;
    uint64_t any = 0;
    for (int i = 0; i < STEP_SOURCES; i++)
        if (unset->which >> i & 1) {
            any |= lane_of(unset->of[i], self->from[i], lane);
            changed |= self->spread != EQUALITY && unset->of[i][0][lane] == UINT32_MAX;
        }
    if (self->spread == EQUALITY && any)
        changed =
            !((lane_of(in[0], self->from[0], lane) ^ lane_of(in[1], self->from[1], lane)) & ~any);
    return !changed ? 0 : self->spread == NARROWED ? 0xFFFF : UINT64_MAX;
}

static void follow_unset_sources(sim_wave *wave, const step *self, const row *const *in,
                                 unsigned which, uint64_t enabled)
{
    pair room[STEP_SOURCES], changes = {0};
    unset_sources unset = {.which = which};
    for (int i = 0; i < self->sources; i++)
        if (which >> i & 1)
            unset.of[i] = rows_of(&wave->check->unset, self->from[i], &room[i], wave->lanes);
    find_changes(self, in, &unset, wave->lanes, &changes);
    LKI_EACH_LANE (lane, self->spread == BITWISE ? 0 : enabled) {
        uint64_t bits =
            spread_in_lane(self, in, &unset, (int)lane,
                           (uint64_t)changes.half[1][lane] << 32 | changes.half[0][lane]);
        changes.half[0][lane] = (uint32_t)bits;
        changes.half[1][lane] = (uint32_t)(bits >> 32);
    }
    if (self->to.kind == SCALAR && self->to.number == SCC)
        changes.half[0][0] &= 1;
    write_rows(&wave->check->unset, self->to, (const row *)changes.half, enabled, wave->lanes);
    lki_review_rows(wave, self->to);
}

void lki_follow_step(sim_wave *wave, const step *self, const row *const *in, uint64_t enabled)
{
    unsigned which = 0;
    for (int i = 0; i < self->sources; i++)
        which |= (unsigned)((unset_lanes(wave, self->from[i]) & enabled) != 0) << i;
    if (which)
        follow_unset_sources(wave, self, in, which, enabled);
    else if (self->to.kind == VECTOR)
        lki_clear_unset_rows(wave, self->to,
                             self->to.number < FIRST_TEMPORARY ? enabled : UINT64_MAX);
    else
        write_scalar(&wave->check->unset, self->to, 0);
}

/* The launch stops, since where the access would go is a matter of chance. */
void lki_check_addresses(sim_wave *wave)
{
    const instruction *self = wave->current;
    uint64_t active = self->traits & IS_SMEM ? 1 : active_lanes(wave), lanes = 0;
    for (int i = 0; i < MAX_SOURCES; i++) {
        operand part = self->from[i];
        for (int r = 0; part.kind == SCALAR && r < part.count; r++)
            lanes |= wave->check->unset.s[part.number + r] ? UINT64_MAX : 0;
    }
    lanes = (lanes | unset_lanes(wave, self->from[LANE_ADDRESS])) & active;
    if (!lanes)
        return;
    wave->block->lane.thread = thread_of_lane(wave, (uint64_t)lki_lowest_bit(lanes));
    lki_sim_stop(wave, "unset bytes in an address",
                 "`%s` takes it from bytes that were never written", self->text);
}

/* A mask with one bit that is known to be set is known not to be zero. */
void lki_check_branch(sim_wave *wave, uint64_t tested, uint64_t unset)
{
    if (unset && !(tested & ~unset))
        lki_sim_stop(wave, "unset bytes in a branch",
                     "`%s` depends on bytes that were never written", wave->current->text);
}

void lki_check_exec(sim_wave *wave, const instruction *writer)
{
    uint64_t lanes = lki_unset_scalar(wave, registers_at(SCALAR, EXEC, 2)) & wave->all_lanes;
    if (!lanes)
        return;
    wave->current = writer;
    wave->block->lane.thread = thread_of_lane(wave, (uint64_t)lki_lowest_bit(lanes));
    lki_sim_stop(wave, "unset bytes in a branch",
                 "`%s` chooses the active lanes by bytes that were never written", writer->text);
}
