/* A backward analysis of liveness, in which only a needed instruction makes its sources live. */
#include "sim/model/slice.h"

#include "sim/wave.h"

#include <stdlib.h>

enum { WORDS = (FIRST_TEMPORARY + SCALARS + 63) / 64, SCRATCH_SLOTS = 1024, MOST_CUTS = 8 };

/* A write replaces a vector register only in the active lanes. So those that are read under the
 * present EXEC are kept apart from those that are read in any lane. Scalars count as the first. */
typedef struct liveness {
    uint64_t active[WORDS], any[WORDS];
} liveness;

typedef struct analysis {
    const flow_graph *graph;
    slice *cut;
    bool needs_scratch[SCRATCH_SLOTS];
    bool has_changed;
} analysis;

static int first_bit(operand of)
{
    return of.number + (of.kind == VECTOR ? 0 : FIRST_TEMPORARY);
}

/* M0 may move an indexed operand to any later register of its file. */
static int end_bit(operand of)
{
    return !is_register(of) ? 0
           : of.is_indexed  ? end_of_register_file(of)
                            : first_bit(of) + of.count;
}

static bool has_any(const uint64_t *set, operand of)
{
    bool found = false;
    for (int bit = first_bit(of); bit < end_bit(of); bit++)
        found |= set[bit / 64] >> bit % 64 & 1;
    return found;
}

static void add(uint64_t *set, operand of)
{
    for (int bit = first_bit(of); bit < end_bit(of); bit++)
        set[bit / 64] |= UINT64_C(1) << bit % 64;
}

static void drop(uint64_t *set, operand of)
{
    for (int bit = first_bit(of); bit < end_bit(of); bit++)
        set[bit / 64] &= ~(UINT64_C(1) << bit % 64);
}

static bool writes_exec(const instruction *which)
{
    bool found = false;
    for (int i = 0; i < MAX_TARGETS; i++)
        found |= operands_overlap(which->to[i], registers_at(SCALAR, EXEC, 2));
    return found;
}

static bool crosses_lanes(const instruction *which)
{
    return which->traits & (IS_MATRIX | USES_DPP | READS_LANE | WRITES_LANE | SWAPS_LANES) ||
           (which->traits & (IS_LDS | IS_ACCESS)) == IS_LDS ||
           strncmp(which->text, "v_permlane", strlen("v_permlane")) == 0;
}

static bool may_keep_old_bits(const instruction *which, operand target)
{
    return target.kind == VECTOR && (target.halves != BOTH_HALVES || target.is_indexed ||
                                     (crosses_lanes(which) && !(which->traits & IS_MATRIX)));
}

static bool may_reach_lds(const memory_fields *how)
{
    return how->form == LDS || how->form == FLAT;
}

/* The older families keep their scratch in a buffer. */
static bool may_reach_scratch(const analysis *self, const memory_fields *how)
{
    const sim_program *program = self->graph->program;
    return program->descriptor.private_bytes &&
           (how->form == SCRATCH || how->form == FLAT ||
            (how->form == BUFFER && lki_has_buffer_scratch(program->arch)));
}

/* Whether any scratch that the instruction may touch is needed. It can first make all of it so. */
static bool visit_scratch(analysis *self, const instruction *which, bool makes_needed)
{
    const memory_fields *how = &which->memory;
    bool is_fixed = how->form == SCRATCH && !is_register(which->from[LANE_ADDRESS]) &&
                    !is_register(which->from[BASE]);
    unsigned first = is_fixed ? (unsigned)how->offsets[0] / 4 : 0;
    bool found = false;
    for (unsigned i = 0; i < (is_fixed ? (how->bytes + 3U) / 4 : SCRATCH_SLOTS); i++) {
        bool *slot = &self->needs_scratch[(first + i) % SCRATCH_SLOTS];
        self->has_changed |= makes_needed && !*slot;
        found |= *slot |= makes_needed;
    }
    return found;
}

static bool writes_needed_memory(analysis *self, const instruction *which)
{
    const memory_fields *how = &which->memory;
    if (!(which->traits & IS_ACCESS) || how->action == LOAD)
        return false;
    return (self->cut->needs_lds && (may_reach_lds(how) || how->action == LOAD_INTO_LDS)) ||
           (may_reach_scratch(self, how) && visit_scratch(self, which, false));
}

static void need_memory_of(analysis *self, const instruction *which)
{
    if (!(which->traits & IS_ACCESS) || !is_register(which->to[0]))
        return;
    self->has_changed |= may_reach_lds(&which->memory) && !self->cut->needs_lds;
    self->cut->needs_lds |= may_reach_lds(&which->memory);
    if (may_reach_scratch(self, &which->memory))
        visit_scratch(self, which, true);
}

static void drop_targets(liveness *live, const instruction *which, uint8_t *marks)
{
    for (int i = 0; i < MAX_TARGETS; i++) {
        operand target = which->to[i];
        if (may_keep_old_bits(which, target))
            continue;
        drop(live->active, target);
        if (has_any(live->any, target) && !(*marks & HAS_IDLE_LANES)) {
            *marks |= ASSUMES_ALL_LANES;
            drop(live->any, target);
        }
    }
}

static void step_back(analysis *self, liveness *live, int index)
{
    const instruction *which = &self->graph->program->instructions[index];
    uint8_t *marks = &self->cut->marks[index];
    bool changes_lanes = writes_exec(which);
    bool is_needed = (which->flow != GOES_ON && which->flow != WAITS_FOR_COUNTERS) ||
                     changes_lanes || writes_needed_memory(self, which);
    for (int i = 0; i < MAX_TARGETS; i++)
        is_needed |= has_any(live->active, which->to[i]) || has_any(live->any, which->to[i]);
    for (int word = 0; changes_lanes && word < FIRST_TEMPORARY / 64; word++)
        live->any[word] |= live->active[word];
    if (is_needed) {
        *marks |= IS_NEEDED;
        drop_targets(live, which, marks);
        need_memory_of(self, which);
    }
    bool is_located = self->cut->follows_addresses && which->traits & IS_ACCESS;
    for (int i = 0; i < MAX_SOURCES; i++) {
        operand source = which->from[i];
        if (is_needed || (is_located && i != DATA && i != SECOND_DATA))
            add(source.kind == VECTOR && crosses_lanes(which) ? live->any : live->active, source);
        if (is_needed && (source.is_indexed || which->to[0].is_indexed))
            add(live->active, registers_at(SCALAR, M0, 1));
    }
}

static void step_through_block(analysis *self, liveness *at_starts, int number)
{
    const basic_block *block = &self->graph->blocks[number];
    liveness live = {0};
    for (int i = 0; i < 2; i++)
        for (int word = 0; block->next[i] != NONE && word < WORDS; word++) {
            live.active[word] |= at_starts[block->next[i]].active[word];
            live.any[word] |= at_starts[block->next[i]].any[word];
        }
    for (int index = block->end; index-- > block->first;)
        step_back(self, &live, index);
    self->has_changed |= memcmp(&live, &at_starts[number], sizeof live) != 0;
    at_starts[number] = live;
}

static bool mark_needed(const flow_graph *graph, slice *cut)
{
    liveness *at_starts = calloc((size_t)graph->block_count, sizeof *at_starts);
    analysis self = {.graph = graph, .cut = cut, .has_changed = true};
    while (at_starts && self.has_changed) {
        self.has_changed = false;
        for (int number = graph->block_count; number-- > 0;)
            if (graph->blocks[number].is_reached)
                step_through_block(&self, at_starts, number);
    }
    free(at_starts);
    return !self.has_changed;
}

bool lki_cut_slice(const flow_graph *graph, slice *cut)
{
    size_t count = graph->program->count;
    cut->marks = cut->marks ? cut->marks : calloc(count, 1);
    cut->next_needed = cut->next_needed ? cut->next_needed : calloc(count, sizeof(int));
    if (!cut->marks || !cut->next_needed)
        return false;
    /* Where a jump goes is not known beforehand, so then everything is needed. */
    cut->needs_lds = graph->has_jumps;
    for (size_t i = 0; i < count; i++)
        cut->marks[i] = (cut->marks[i] & HAS_IDLE_LANES) | (graph->has_jumps ? IS_NEEDED : 0);
    if (!graph->has_jumps && !mark_needed(graph, cut))
        return false;
    for (int i = (int)count; i-- > 0;) {
        bool is_last = i + 1 == graph->blocks[graph->block_of[i]].end;
        cut->next_needed[i] = is_last || cut->marks[i] & IS_NEEDED ? i : cut->next_needed[i + 1];
    }
    return true;
}

/* Its neighbours under the same EXEC have idle lanes too. After many cuts, all are taken to. */
bool lki_widen_slice(const flow_graph *graph, slice *cut, int culprit)
{
    const instruction *all = graph->program->instructions;
    bool gives_up = ++cut->cuts >= MOST_CUTS;
    int first = culprit, end = culprit + 1;
    while (first > 0 && (gives_up || !writes_exec(&all[first - 1])))
        first--;
    while (end < (int)graph->program->count && (gives_up || !writes_exec(&all[end])))
        end++;
    for (int i = first; i < end; i++)
        cut->marks[i] |= HAS_IDLE_LANES;
    return lki_cut_slice(graph, cut);
}

void lki_free_slice(slice *cut)
{
    free(cut->marks);
    free(cut->next_needed);
}
