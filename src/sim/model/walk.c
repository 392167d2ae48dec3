#include "sim/model/walk.h"

#include "emu/launch.h"
#include "runtime/grow.h"
#include "sim/kernels.h"
#include "sim/memory/access.h"
#include "sim/model/taint.h"

#include <lanekit/math.h>

enum { DEEPEST_LOOP = 8, POLLS_OF_A_SPIN = 2, TURNS_BEFORE_A_CUT = 16 };

/* An observer sees a loop's first iterations. The later half of those is the window, which stands
 * for all that follow. */
typedef struct loop_visit {
    int loop;
    uint64_t iterations;
    uint64_t seen_before_window, length_after_window;
} loop_visit;

typedef struct wave_path {
    loop_visit visits[DEEPEST_LOOP];
    int depth;
    int skipping; /* one more than the depth of the loop whose iterations are skipped, or zero */
    uint64_t length, seen, first_lanes;
    uint64_t polled, last_polled; /* hashes of what this iteration and the last have read */
    int repeats, leaving;         /* the loop of a spin that is being cut short, or NONE */
    taint loaded;
} wave_path;

typedef struct walk {
    walker *walker;
    const slice *cut;
    const observer *watcher;
    int culprit;           /* the instruction that the slice was wrong about, or NONE */
    bool has_stored_taint; /* in LDS or in scratch */
} walk;

/* It depends on the code alone, so that all waves skip the same barriers. */
static uint64_t iterations_to_see(const loop *which)
{
    enum { INSTRUCTIONS = 4096, FEWEST = 16, MOST = 128, FOR_AN_OUTER_LOOP = 8 };
    int fitting = lk_min(lk_max(INSTRUCTIONS / which->instructions, FEWEST), MOST);
    return which->has_inner ? FOR_AN_OUTER_LOOP : (uint64_t)fitting / 8 * 8;
}

static void leave_loop(const walk *self, const sim_wave *wave, wave_path *path)
{
    const loop_visit *visit = &path->visits[--path->depth];
    path->leaving = path->leaving == visit->loop ? NONE : path->leaving;
    if (path->skipping != path->depth + 1)
        return;
    path->skipping = 0;
    if (self->watcher && self->watcher->weigh)
        self->watcher->weigh(self->watcher->state, wave, path->seen - visit->seen_before_window,
                             path->length - visit->length_after_window);
}

/* No other block runs, so a wave that waits for one leaves the loops in which it polls. It first
 * gives the waves of its own block their turns. */
static void watch_for_a_spin(const walk *self, sim_wave *wave, wave_path *path, int polling)
{
    const loop *loops = self->walker->graph.loops;
    path->repeats = path->polled && path->polled == path->last_polled ? path->repeats + 1 : 0;
    path->last_polled = path->polled;
    path->polled = 0;
    if (path->repeats < POLLS_OF_A_SPIN)
        return;
    if (self->cut->needs_lds && path->repeats < TURNS_BEFORE_A_CUT) {
        wave->state = YIELDED;
        return;
    }
    while (loops[polling].parent != NONE && loops[loops[polling].parent].only_polls)
        polling = loops[polling].parent;
    path->leaving = polling;
    self->walker->has_cut_a_wait = true;
}

static void enter_block(const walk *self, sim_wave *wave, wave_path *path, int number)
{
    const flow_graph *graph = &self->walker->graph;
    const basic_block *block = &graph->blocks[number];
    if (!block->is_reached) /* A function that is called belongs to its caller's iteration. */
        return;
    while (path->depth && !is_in_loop(graph, number, path->visits[path->depth - 1].loop))
        leave_loop(self, wave, path);
    const loop *own = block->loop == NONE ? NULL : &graph->loops[block->loop];
    if (!own || own->header != number)
        return;
    if (own->only_polls)
        watch_for_a_spin(self, wave, path, block->loop);
    if (!path->depth || path->visits[path->depth - 1].loop != block->loop) {
        if (path->depth < DEEPEST_LOOP)
            path->visits[path->depth++] = (loop_visit){.loop = block->loop};
        return;
    }
    loop_visit *visit = &path->visits[path->depth - 1];
    uint64_t limit = iterations_to_see(own);
    if (++visit->iterations == limit / 2)
        visit->seen_before_window = path->seen;
    if (visit->iterations == limit && !path->skipping) {
        visit->length_after_window = path->length;
        path->skipping = path->depth;
    }
}

static void branch(const walk *self, sim_wave *wave, const wave_path *path, int index)
{
    const flow_graph *graph = &self->walker->graph;
    const instruction *now = wave->current;
    const int *next = graph->blocks[graph->block_of[index]].next;
    bool is_taken = (read_scalar(&wave->value, now->from[0]) != 0) == now->code;
    if (path->leaving != NONE && next[0] != NONE && next[1] != NONE &&
        is_in_loop(graph, next[0], path->leaving) != is_in_loop(graph, next[1], path->leaving))
        is_taken = is_in_loop(graph, next[0], path->leaving);
    if (is_taken && now->immediate < 0)
        lki_sim_stop(wave, "wild jump", "its target is no instruction of the kernel");
    if (is_taken)
        wave->next = wave->program->instructions + now->immediate;
}

static void save(walker *self, char *address, size_t bytes)
{
    if (!MAKE_ROOM(self->overwritten, self->overwritten_count, self->overwritten_capacity)) {
        self->lacks_memory = true;
        lki_sim_leave(self->block->waves);
    }
    saved_bytes *saved = &self->overwritten[self->overwritten_count++];
    *saved = (saved_bytes){.address = address, .bytes = bytes};
    memcpy(&saved->value, address, bytes);
}

static bool reads_a_tensor(const sim_wave *wave, const lane_places *places)
{
    const sim_launch *launch = wave->block->launch;
    const code_object *object = wave->program->object;
    if (!global_lanes(places)) /* It is not known where a scalar buffer load goes. */
        return wave->current->memory.form == SCALAR_FORM;
    uintptr_t address = (uintptr_t)places->at[lki_lowest_bit(global_lanes(places))];
    return address - (uintptr_t)launch->constants >= launch->constant_bytes &&
           address - (uintptr_t)object->image >= object->first_writable;
}

/* Global stores are left out. An atomic is made, since its result is needed, and undone later.
 * Returns whether what it reads may have come from a tensor. */
static bool access_memory(walk *self, sim_wave *wave, wave_path *path)
{
    const instruction *now = wave->current;
    const memory_fields *how = &now->memory;
    lane_places places;
    lki_locate_any(wave, now, &places);
    uint64_t global = global_lanes(&places);
    if (global && (how->action == STORE || (how->action == ATOMIC && !is_register(now->to[0]))))
        return false;
    LKI_EACH_LANE (lane, how->action == ATOMIC ? global : 0)
        save(self->walker, places.at[lane], how->bytes);
    LKI_EACH_LANE (lane, how->is_scoped || how->action == ATOMIC ? places.lanes : 0)
        path->polled = lki_mix(path->polled + (uintptr_t)places.at[lane],
                               lki_hash_bytes(places.at[lane], bytes_of_lane(&places, lane)));
    now->run(wave, now);
    self->has_stored_taint |= how->action == LOAD_INTO_LDS ||
                              is_tainted(&path->loaded, now->from[DATA]) ||
                              is_tainted(&path->loaded, now->from[SECOND_DATA]);
    return places.in_lds || places.in_scratch ? self->has_stored_taint
                                              : reads_a_tensor(wave, &places);
}

static void execute(walk *self, sim_wave *wave, wave_path *path, int index)
{
    const instruction *now = wave->current;
    bool has_all_lanes = active_lanes(wave) == path->first_lanes, loads_taint = false;
    self->walker->executed++;
    if (self->cut->marks[index] & ASSUMES_ALL_LANES && !has_all_lanes) {
        self->culprit = index;
        lki_sim_leave(wave);
    }
    if (now->flow == BRANCHES)
        branch(self, wave, path, index);
    else if (now->traits & IS_ACCESS)
        loads_taint = access_memory(self, wave, path);
    else if (now->flow != CALLS_HOST && (now->flow != MEETS || self->cut->needs_lds))
        now->run(wave, now);
    spread_taint(&path->loaded, now, loads_taint, has_all_lanes);
}

static void walk_wave(walk *self, sim_wave *wave)
{
    const flow_graph *graph = &self->walker->graph;
    const instruction *all = wave->program->instructions;
    const observer *watcher = self->watcher;
    wave_path *path = &self->walker->paths[wave->index];
    wave->block->lane.thread = thread_of_lane(wave, 0);
    while (wave->state == RUNNING) {
        int first = (int)(wave->next - all), number = graph->block_of[first];
        if (graph->blocks[number].first == first)
            enter_block(self, wave, path, number);
        bool is_seen = watcher && !path->skipping;
        int index = is_seen ? first : self->cut->next_needed[first];
        path->length += (uint64_t)(index - first + 1);
        path->seen += is_seen;
        wave->current = all + index;
        wave->next = all + index + 1;
        if (watcher || wave->current->flow != GOES_ON)
            self->walker->has_read_data |= is_steered(&path->loaded, wave->current);
        if (is_seen && !watcher->see(watcher->state, wave, index))
            lki_sim_end_wave(wave);
        else if (self->cut->marks[index] & IS_NEEDED)
            execute(self, wave, path, index);
    }
    while (wave->state == ENDED && path->depth)
        leave_loop(self, wave, path);
}

static void walk_waves(walk *self, uint32_t waves)
{
    sim_block *block = self->walker->block;
    block->live_waves = __builtin_popcount(waves);
    block->arrivals = 0;
    block->barriers = 0;
    LKI_EACH_LANE (i, waves) {
        lki_start_wave(&block->waves[i]);
        self->walker->paths[i] =
            (wave_path){.first_lanes = active_lanes(&block->waves[i]), .leaving = NONE};
    }
    while (block->live_waves) {
        bool ran = false;
        LKI_EACH_LANE (i, waves) {
            sim_wave *wave = &block->waves[i];
            wave->state = wave->state == YIELDED ? RUNNING : wave->state;
            ran |= wave->state == RUNNING;
            walk_wave(self, wave);
        }
        if (!ran)
            lki_sim_stop(block->waves, "deadlock", "no wave will complete the barrier");
    }
    double length = 0;
    LKI_EACH_LANE (i, waves)
        length += (double)self->walker->paths[i].length;
    self->walker->length = length / __builtin_popcount(waves);
}

static void attempt(walk *self, uint32_t waves)
{
    walker *owner = self->walker;
    owner->block->common.abandoned = false;
    if (self->watcher && self->watcher->begin)
        self->watcher->begin(self->watcher->state);
    if (!setjmp(owner->block->way_out))
        walk_waves(self, waves);
    while (owner->overwritten_count) {
        const saved_bytes *saved = &owner->overwritten[--owner->overwritten_count];
        memcpy(saved->address, &saved->value, saved->bytes);
    }
}

lk_status lki_walk_block(walker *self, uint64_t number, uint32_t waves, const observer *watcher)
{
    slice *cut = watcher ? &self->for_addresses : &self->for_paths;
    emu_block *block = &self->block->common;
    uint32_t all = UINT32_MAX >> (32 - block->wave_count);
    block->number = number;
    for (;;) {
        walk one = {.walker = self, .cut = cut, .watcher = watcher, .culprit = NONE};
        attempt(&one, cut->needs_lds ? all : waves & all);
        if (self->lacks_memory ||
            (one.culprit != NONE && !lki_widen_slice(&self->graph, cut, one.culprit)))
            return NO_HOST_MEMORY("the timing model");
        if (one.culprit == NONE)
            return lki_launch_status(block->launch);
    }
}

lk_status lki_open_walker(sim_launch *launch, walker *self)
{
    *self = (walker){.block = (sim_block *)lki_sim_engine.acquire(&launch->common),
                     .paths = calloc(EMU_MAX_WAVES, sizeof *self->paths),
                     .for_addresses.follows_addresses = true};
    return self->block && self->paths && lki_build_flow_graph(launch->program, &self->graph) &&
                   lki_cut_slice(&self->graph, &self->for_paths) &&
                   lki_cut_slice(&self->graph, &self->for_addresses)
               ? LK_OK
               : NO_HOST_MEMORY("the timing model");
}

void lki_close_walker(walker *self)
{
    if (self->block)
        lki_sim_engine.release(&self->block->common);
    lki_free_slice(&self->for_paths);
    lki_free_slice(&self->for_addresses);
    lki_free_flow_graph(&self->graph);
    free(self->paths);
    free(self->overwritten);
}
