/* The waves issue in the order of time. Of those that could issue at once on a SIMD, the one of the
 * highest priority goes first, and then the oldest. */
#include "sim/model/unit.h"

#include "runtime/grow.h"

#include <lanekit/math.h>

#include <math.h>

enum { CODE_LINE_BYTES = 64 };

typedef struct timed_wave {
    const event *next, *end;
    double at;    /* its cycles are accounted for up to here */
    double ready; /* the same, or infinity while it is at a barrier or has ended */
    port port;    /* of its next instruction */
    int rank;     /* lower goes first */
    int slot, simd, priority;
    uint64_t barriers;
    bool is_at_barrier;
    const event *last;
    time_ring completions[SCALAR_LOADS];
    double scalars_done;
    double written[FIRST_AGPR]; /* when each VGPR is, where the hardware interlocks */
} timed_wave;

typedef struct block_slot {
    int number, live_waves, arrivals;
    uint64_t barriers;
    double end;
} block_slot;

typedef struct simd {
    timed_wave *waves[MOST_SIMD_WAVES];
    int wave_count;
    double free[PORTS];
    double soonest; /* no wave of it can issue before */
} simd;

typedef struct unit {
    const replay *request;
    const timing *times;
    unit_paths paths;
    simd simds[MOST_SIMDS];
    block_slot slots[MOST_TRACKS];
    timed_wave waves[MOST_TRACKS];
    int started_blocks;
    double *fetched; /* when each line of code arrives; zero until it is asked for */
    double end;
    bool lacks_memory;
} unit;

static void add_span(unit *self, track *to, timeline_span made)
{
    unit_profile *profile = self->request->profile;
    timeline_span *last = to->spans && to->count ? &to->spans[to->count - 1] : NULL;
    if (profile->span_count == MOST_SPANS)
        return;
    if (last && last->activity == made.activity && last->end == made.start) {
        last->end = made.end;
    } else if (MAKE_ROOM(to->spans, to->count, to->capacity) && to->spans) {
        to->spans[to->count++] = made;
        profile->span_count++;
    } else {
        self->lacks_memory = true;
    }
}

static inline void spend(unit *self, timed_wave *wave, const event *on, activity how, double until)
{
    unit_profile *profile = self->request->profile;
    if (until <= wave->at)
        return;
    if (profile) {
        profile->cycles[on->index][how] += (until - wave->at) * on->weight;
        /* The timeline shows a run of matrix instructions as one span. */
        bool multiplies = how == ISSUING && self->request->costs[on->index].port == MATRIX_PORT;
        add_span(self, &profile->tracks[wave - self->waves],
                 (timeline_span){(float)wave->at, (float)until, on->index,
                                 (uint8_t)(multiplies ? AWAITING_MATRIX : how)});
    }
    wave->at = until;
}

static void wait_for_operands(unit *self, timed_wave *wave, const instruction *which)
{
    double until = 0;
    for (int i = 0; i < MAX_SOURCES; i++)
        for (int r = 0; which->from[i].kind == VECTOR && r < which->from[i].count; r++)
            until = later(until, wave->written[(which->from[i].number + r) % FIRST_AGPR]);
    spend(self, wave, wave->next, AWAITING_VECTOR, until);
}

/* Takes the wave up to where only its next instruction's port can hold it back. */
static void prepare(unit *self, timed_wave *wave)
{
    const replay *request = self->request;
    while (request->omits_windows && wave->next + 1 < wave->end && wave->next->weight != 1)
        wave->next++;
    const instruction *which = &request->program->instructions[wave->next->index];
    double *fetched = &self->fetched[(which->address - request->program->instructions->address) /
                                     CODE_LINE_BYTES];
    if (!*fetched && !request->around.is_warm)
        *fetched = wave->at + self->times->fetch_cycles;
    spend(self, wave, wave->next, ISSUING, *fetched);
    if (self->times->dependent_cycles)
        wait_for_operands(self, wave, which);
    wave->port = (port)request->costs[wave->next->index].port;
    wave->ready = wave->at;
}

static void set_rank(unit *self, timed_wave *wave)
{
    wave->rank = self->slots[wave->slot].number - (wave->priority << 20);
}

static void wake_simds(unit *self)
{
    for (int i = 0; i < self->request->fit.simds; i++)
        self->simds[i].soonest = 0;
}

static void start_block(unit *self, int slot, double now)
{
    const block_trace *trace = self->request->around.trace;
    self->slots[slot] =
        (block_slot){.number = self->started_blocks++, .live_waves = trace->wave_count};
    for (int i = 0; i < trace->wave_count; i++) {
        timed_wave *wave = &self->waves[slot * trace->wave_count + i];
        *wave = (timed_wave){.next = trace->waves[i].events,
                             .end = trace->waves[i].events + trace->waves[i].count,
                             .at = now + self->times->block_start_cycles,
                             .slot = slot,
                             .simd = wave->simd};
        set_rank(self, wave);
        prepare(self, wave);
    }
    wake_simds(self);
}

static void pass_barrier_if_complete(unit *self, int slot, double now)
{
    block_slot *block = &self->slots[slot];
    int count = self->request->fit.block_waves;
    if (!block->arrivals || block->arrivals < block->live_waves)
        return;
    block->arrivals = 0;
    block->barriers++;
    for (timed_wave *wave = self->waves + slot * count; count--; wave++)
        if (wave->is_at_barrier) {
            wave->is_at_barrier = false;
            spend(self, wave, wave->last, AWAITING_BARRIER, now + self->times->barrier_cycles);
            prepare(self, wave);
        }
    wake_simds(self);
}

static void meet(unit *self, timed_wave *wave, const instruction *which)
{
    block_slot *block = &self->slots[wave->slot];
    if (which->code & SIGNALS) {
        wave->barriers = block->barriers + 1;
        block->arrivals++;
    }
    wave->is_at_barrier = which->code & WAITS && wave->barriers > block->barriers;
    if (wave->is_at_barrier)
        wave->ready = INFINITY;
    else
        prepare(self, wave);
    pass_barrier_if_complete(self, wave->slot, wave->at);
}

/* A block keeps its place until its stores are done. */
static void end_wave(unit *self, timed_wave *wave)
{
    block_slot *block = &self->slots[wave->slot];
    double left = wave->at;
    for (int queue = LOADS; queue <= STORES; queue++)
        spend(self, wave, wave->last, AWAITING_MEMORY, time_before(&wave->completions[queue], 0));
    wave->ready = INFINITY;
    block->end = later(block->end, wave->at);
    self->end = later(self->end, block->end);
    block->live_waves--;
    pass_barrier_if_complete(self, wave->slot, left);
    if (!block->live_waves && self->started_blocks < self->request->blocks)
        start_block(self, wave->slot, block->end);
}

/* Scalar loads complete in any order, so only a wait for zero covers them. */
static void wait_for_counters(unit *self, timed_wave *wave, const uint8_t counts[QUEUES])
{
    for (int queue = LOADS; queue < SCALAR_LOADS; queue++)
        spend(self, wave, wave->last, queue == LDS_OPERATIONS ? AWAITING_LDS : AWAITING_MEMORY,
              time_before(&wave->completions[queue], counts[queue]));
    if (counts[SCALAR_LOADS] == 0)
        spend(self, wave, wave->last, AWAITING_MEMORY, wave->scalars_done);
}

/* A wave stalls rather than overflow a counter. CDNA counts stores with the loads. */
static void count_in(unit *self, timed_wave *wave, queue_kind queue, double done)
{
    bool is_cdna = lki_is_cdna(self->request->program->arch), is_lds = queue == LDS_OPERATIONS;
    time_ring *ring = &wave->completions[queue == STORES && is_cdna ? LOADS : queue];
    push_time(ring, later(done, time_before(ring, 0)));
    spend(self, wave, wave->last, is_lds ? AWAITING_LDS : AWAITING_MEMORY,
          time_before(ring, is_lds && is_cdna ? 15 : 63));
}

static void access_memory(unit *self, timed_wave *wave, const instruction *which, double now)
{
    const event *what = wave->last;
    int pair = wave->simd / 2, halves = self->request->fit.halves;
    if (which->traits & IS_SMEM) {
        bool is_first = self->slots[wave->slot].number < self->request->around.unit_blocks;
        wave->scalars_done =
            later(wave->scalars_done, now + lki_serve_scalar(&self->paths, which, what, is_first));
    } else if (which->traits & IS_LDS || what->bank_cycles) {
        service given = lki_serve_lds(&self->paths, pair, wave->slot % halves, now, which, what);
        for (int i = 2 * pair; i < 2 * pair + 2; i++)
            self->simds[i].free[LDS_PORT] = later(self->simds[i].free[LDS_PORT], given.has_room);
        spend(self, wave, what, AWAITING_LDS, given.sent);
        count_in(self, wave, LDS_OPERATIONS, given.done);
    } else {
        service given = lki_serve_memory(&self->paths, pair % halves, now, which, what);
        for (int i = 0; i < MOST_SIMDS; i++)
            if (i / 2 % halves == pair % halves)
                self->simds[i].free[MEMORY_PORT] =
                    later(self->simds[i].free[MEMORY_PORT], given.has_room);
        bool returns = is_register(which->to[0]) || which->memory.action == LOAD_INTO_LDS;
        count_in(self, wave, returns ? LOADS : STORES, given.done);
    }
}

static void compute(unit *self, timed_wave *wave, const instruction *which, const cost *price,
                    double now)
{
    double *free = self->simds[wave->simd].free, share = wave->last->weight;
    share /= self->request->fit.simds;
    free[VECTOR_PORT] = now + price->vector;
    free[MATRIX_PORT] = later(free[MATRIX_PORT], now + later(price->vector, price->matrix));
    free[EXCLUSIVE_PORT] =
        later(free[EXCLUSIVE_PORT],
              free[MATRIX_PORT] + (price->matrix ? self->times->matrix_drain_cycles : 0));
    self->paths.busy[MATRIX_PIPES] += share * price->matrix;
    self->paths.busy[VECTOR_ALUS] += price->matrix ? 0 : share * price->vector;
    for (int i = 0; price->result && i < MAX_TARGETS; i++)
        for (int r = 0; which->to[i].kind == VECTOR && r < which->to[i].count; r++)
            wave->written[(which->to[i].number + r) % FIRST_AGPR] = now + price->result;
}

static void issue(unit *self, timed_wave *wave, double now)
{
    static const activity waits[PORTS] = {[VECTOR_PORT] = AWAITING_VECTOR,
                                          [EXCLUSIVE_PORT] = AWAITING_VECTOR,
                                          [MATRIX_PORT] = AWAITING_MATRIX,
                                          [LDS_PORT] = AWAITING_LDS,
                                          [MEMORY_PORT] = AWAITING_MEMORY};
    const event *what = wave->last = wave->next++;
    const instruction *which = &self->request->program->instructions[what->index];
    const cost *price = &self->request->costs[what->index];
    spend(self, wave, what, waits[price->port], now);
    spend(self, wave, what, ISSUING, now + price->wave);
    if (price->port != NO_PORT)
        self->simds[wave->simd].free[price->port] = now + self->times->issue_cycles;
    if (price->vector)
        compute(self, wave, which, price, now);
    else if (which->traits & (IS_LDS | IS_ACCESS))
        access_memory(self, wave, which, now);
    else if (which->flow == WAITS_FOR_COUNTERS)
        wait_for_counters(self, wave, which->waits);
    if (price->priority >= 0) {
        wave->priority = (uint8_t)price->priority;
        set_rank(self, wave);
    }
    if (wave->next == wave->end) {
        end_wave(self, wave);
    } else if (which->flow == MEETS) {
        meet(self, wave, which);
    } else {
        if (wave->next->index != what->index + 1)
            spend(self, wave, what, ISSUING, wave->at + self->times->taken_branch_cycles);
        prepare(self, wave);
    }
}

static timed_wave *choose_wave(simd *from)
{
    timed_wave *best = NULL;
    from->soonest = INFINITY;
    for (int i = 0; i < from->wave_count; i++) {
        timed_wave *wave = from->waves[i];
        double time = later(wave->ready, from->free[wave->port]);
        if (time < from->soonest || (best && time == from->soonest && wave->rank < best->rank)) {
            from->soonest = time;
            best = wave;
        }
    }
    return best;
}

/* A SIMD's `soonest` can only have been too early, so it is looked at again before it issues. */
static void run(unit *self)
{
    for (;;) {
        simd *first = self->simds;
        for (simd *other = first + 1; other < self->simds + self->request->fit.simds; other++)
            first = other->soonest < first->soonest ? other : first;
        double expected = first->soonest;
        if (isinf(expected))
            return;
        for (timed_wave *wave; (wave = choose_wave(first)) && first->soonest == expected;)
            issue(self, wave, expected);
    }
}

static void seat_waves(unit *self)
{
    const replay *request = self->request;
    unit_profile *profile = request->profile;
    int count = (int)request->around.unit_blocks * request->fit.block_waves;
    for (int i = 0; i < count; i++) {
        simd *home = &self->simds[self->waves[i].simd = i % request->fit.simds];
        home->waves[home->wave_count++] = &self->waves[i];
    }
    if (!profile)
        return;
    memset(profile->cycles, 0, request->program->count * sizeof *profile->cycles);
    profile->track_count = count;
    profile->block_waves = request->fit.block_waves;
    profile->span_count = 0;
    for (int i = 0; i < count; i++) {
        profile->tracks[i].count = 0;
        profile->tracks[i].simd = self->waves[i].simd;
    }
}

lk_status lki_replay(const replay *request, replay_result *result)
{
    const sim_program *program = request->program;
    size_t code_bytes =
        program->instructions[program->count - 1].address - program->instructions->address;
    unit *self = calloc(1, sizeof *self);
    double *fetched = calloc(code_bytes / CODE_LINE_BYTES + 1, sizeof *fetched);
    bool has_memory = self && fetched;
    if (has_memory) {
        self->request = request;
        self->times = &request->around.part->timing;
        self->fetched = fetched;
        lki_open_paths(&self->paths, &request->around);
        seat_waves(self);
        for (int slot = 0; slot < (int)request->around.unit_blocks; slot++)
            start_block(self, slot, 0);
        run(self);
        result->cycles = self->end;
        memcpy(result->busy, self->paths.busy, sizeof result->busy);
        has_memory = !self->lacks_memory;
    }
    free(self);
    free(fetched);
    return has_memory ? LK_OK : NO_HOST_MEMORY("the timing model");
}
