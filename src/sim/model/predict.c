/* Traces a typical block, replays it on one unit, and extends the result to the whole grid. */
#include "sim/model/predict.h"

#include "sim/model/grid.h"

#include <lanekit/math.h>

#include <math.h>
#include <stdlib.h>

const char *const lki_limit_names[LIMITS] = {[MATRIX_PIPES] = "matrix", [VECTOR_ALUS] = "vector",
                                             [LDS_BANKS] = "lds",       [L1_CACHE] = "l1",
                                             [L2_CACHE] = "l2",         [FABRIC] = "fabric",
                                             [MEMORY] = "memory",       [BY_LATENCY] = "latency",
                                             [BY_BLOCKS] = "blocks",    [BY_LAUNCH] = "launch"};

typedef struct analysis {
    const gpu_part *part;
    occupancy fit;
    walker guide;
    grid_survey survey;
    stream_table streams;
    block_trace trace;
    miss_shares misses[STREAMS];
    cost *costs;
    double power; /* of the typical block */
    double megahertz;
} analysis;

/* So many blocks at once on the unit, among so many on the device. */
static replay plan_replay(const analysis *self, int unit_blocks, double device_blocks)
{
    device_blocks = lk_max(device_blocks, (double)unit_blocks);
    double chiplet_blocks = lk_max(ceil(device_blocks / self->part->chiplets), (double)unit_blocks);
    return (replay){.around = {.part = self->part,
                               .trace = &self->trace,
                               .misses = self->misses,
                               .megahertz = self->megahertz,
                               .unit_blocks = unit_blocks,
                               .chiplet_blocks = chiplet_blocks,
                               .device_blocks = device_blocks,
                               .halves = self->fit.halves},
                    .program = self->guide.graph.program,
                    .costs = self->costs,
                    .fit = self->fit,
                    .blocks = unit_blocks};
}

static double busiest(const replay_result *result)
{
    double most = 0;
    for (int i = 0; i < RESOURCES; i++)
        most = lk_max(most, result->busy[i]);
    return most;
}

/* The time with the loops' windows, less that without, is what their iterations cost. */
static lk_status time_whole(replay request, replay_result *result)
{
    const block_trace *trace = request.around.trace;
    TRY(lki_replay(&request, result));
    if (trace->weighed > trace->recorded) {
        replay_result without;
        request.omits_windows = true;
        request.profile = NULL;
        TRY(lki_replay(&request, &without));
        result->cycles += lk_max(0.0, result->cycles - without.cycles) *
                          (trace->weighed - trace->recorded) /
                          (trace->recorded - trace->outside_windows);
    }
    result->cycles = lk_max(result->cycles, busiest(result));
    return LK_OK;
}

/* The first round starts cold and all at once. In later ones a block overlaps its neighbours. */
static lk_status time_later_rounds(const analysis *self, replay request, const replay_result *first,
                                   double rounds, double *cycles)
{
    enum { EVENTS = 100000, MOST_ROUNDS = 8 };
    double affordable = EVENTS / (self->trace.recorded * request.blocks);
    int replayed = (int)lk_max(2.0, lk_min(lk_min(affordable, rounds), (double)MOST_ROUNDS));
    replay_result several;
    request.blocks *= replayed;
    TRY(time_whole(request, &several));
    *cycles = lk_max((several.cycles - first->cycles) / (replayed - 1), busiest(first));
    return LK_OK;
}

static lk_status time_few(const analysis *self, double blocks, double *cycles)
{
    replay request = plan_replay(self, (int)ceil(blocks / self->fit.units), blocks);
    replay_result result;
    request.around.is_warm = true;
    TRY(time_whole(request, &result));
    *cycles = result.cycles;
    return LK_OK;
}

static lk_status time_grid(const analysis *self, replay request, const replay_result *first,
                           double *cycles)
{
    const grid_survey *survey = &self->survey;
    uint64_t round_blocks = (uint64_t)self->fit.units * (uint64_t)request.blocks;
    uint64_t rounds = survey->blocks / round_blocks, rest = survey->blocks % round_blocks;
    double later = first->cycles, few = 0;
    if (rounds > 1)
        TRY(time_later_rounds(self, request, first, (double)rounds, &later));
    if (survey->is_even) {
        if (rounds && rest)
            TRY(time_few(self, (double)rest, &few));
        *cycles = first->cycles + (rounds ? (double)(rounds - 1) * later : 0) + few;
        return LK_OK;
    }
    if (request.blocks > 1)
        TRY(time_few(self, self->fit.units, &few));
    TRY(lki_pack_grid(survey, self->fit.units, self->part->chiplets,
                      (block_times){lk_min(few, later), later, request.blocks}, cycles));
    *cycles += lk_max(0.0, first->cycles - later);
    return LK_OK;
}

static double launch_cycles(const analysis *self)
{
    return self->part->timing.launch_nanoseconds * self->megahertz / 1000;
}

/* The power limit is the usual product's, however many compute units there are. */
static double sustained_clock(const analysis *self, double cycles)
{
    const gpu_part *part = self->part;
    double pipes = (double)part->arch->compute_units * self->fit.simds / self->fit.halves;
    double load = self->power * self->survey.mean * (double)self->survey.blocks / (pipes * cycles);
    return lk_max(part->megahertz - part->timing.droop_megahertz * load, part->megahertz / 3);
}

static replay plan_first_round(const analysis *self, unit_profile *profile)
{
    const grid_survey *survey = &self->survey;
    double blocks = (double)survey->blocks, room = (double)self->fit.units * self->fit.blocks;
    int unit_blocks = (int)ceil(lk_min(blocks, room) / self->fit.units);
    replay request =
        plan_replay(self, unit_blocks, blocks > room ? room : blocks * lk_min(survey->mean, 1.0));
    request.profile = profile;
    return request;
}

static void name_limit(const analysis *self, const replay_result *first, prediction *made)
{
    const double saturated = 0.6;
    int most = 0;
    for (int i = 0; i < RESOURCES; i++)
        most = first->busy[i] > first->busy[most] ? i : most;
    bool is_saturated = first->busy[most] >= saturated * first->cycles;
    bool is_sparse = self->survey.blocks * 2 <= (uint64_t)self->fit.units;
    made->limit = launch_cycles(self) * 2 > made->cycles ? BY_LAUNCH
                  : made->use[most] >= saturated         ? most
                  : is_sparse                            ? BY_BLOCKS
                  : is_saturated                         ? most
                                                         : BY_LATENCY;
}

/* Memory keeps its own time, so the cycles depend on the clock, as the clock does on them. */
static lk_status settle_clock(analysis *self, unit_profile *profile, replay *request,
                              replay_result *first)
{
    enum { TRIES = 4 };
    const double close_enough = 0.02;
    double rounds = ceil((double)self->survey.blocks * self->survey.mean /
                         ((double)self->fit.units * self->fit.blocks));
    self->megahertz = self->part->megahertz;
    for (int i = 1;; i++) {
        *request = plan_first_round(self, profile);
        TRY(time_whole(*request, first));
        double clock = sustained_clock(self, rounds * first->cycles + launch_cycles(self));
        if (i == TRIES || fabs(clock / self->megahertz - 1) < close_enough)
            return LK_OK;
        self->megahertz = clock;
    }
}

static lk_status time_launch(analysis *self, unit_profile *profile, prediction *made)
{
    const gpu_part *part = self->part;
    replay request;
    replay_result first;
    TRY(settle_clock(self, profile, &request, &first));
    TRY(time_grid(self, request, &first, &made->cycles));
    double blocks = (double)self->survey.blocks, all[RESOURCES];
    made->cycles = lk_max(made->cycles, ceil(blocks / part->chiplets) * self->fit.block_waves *
                                            part->timing.dispatch_cycles);
    for (int i = 0; i < RESOURCES; i++) {
        const surroundings *around = &request.around;
        double sharers = i <= L1_CACHE ? around->unit_blocks * self->fit.units
                         : i < MEMORY  ? around->chiplet_blocks * part->chiplets
                                       : around->device_blocks;
        all[i] = first.busy[i] * blocks * self->survey.mean / sharers;
        made->cycles = lk_max(made->cycles, all[i]);
    }
    made->cycles += launch_cycles(self);
    /* The whole grid may load the pipes otherwise than its first round. Memory cannot speed up. */
    made->megahertz = sustained_clock(self, made->cycles);
    made->cycles = ceil(lk_max(made->cycles, all[MEMORY] * made->megahertz / self->megahertz));
    for (int i = 0; i < RESOURCES; i++)
        made->use[i] = all[i] / made->cycles;
    made->unit_blocks = request.blocks;
    made->halves = self->fit.halves;
    name_limit(self, &first, made);
    return LK_OK;
}

static void price_instructions(analysis *self, prediction *made)
{
    const sim_program *program = self->guide.graph.program;
    const block_trace *trace = &self->trace;
    for (size_t i = 0; i < program->count; i++)
        self->costs[i] = lki_cost_of(self->part, &program->instructions[i]);
    for (const wave_trace *own = trace->waves; own < trace->waves + trace->wave_count; own++)
        for (const event *each = own->events; each < own->events + own->count; each++)
            self->power += (double)each->weight * self->costs[each->index].power;
    made->is_calibrated = self->part->is_calibrated && (lki_is_cdna(program->arch) || !self->power);
}

static lk_status analyse(analysis *self, sim_launch *launch, prediction *made,
                         unit_profile *profile)
{
    if (!self->fit.blocks)
        return INVALID("kernel %s: the registers of its %d waves do not fit one compute unit",
                       launch->common.request->kernel->name, self->fit.block_waves);
    self->costs = calloc(launch->program->count, sizeof *self->costs);
    profile->cycles = calloc(launch->program->count, sizeof *profile->cycles);
    if (!self->costs || !profile->cycles)
        return NO_HOST_MEMORY("the timing model");
    TRY(lki_open_walker(launch, &self->guide));
    TRY(lki_survey_grid(&self->guide, self->fit, &self->survey));
    TRY(lki_trace_block(&self->guide, &self->streams, self->survey.typical, &self->trace));
    TRY(lki_study_reuse(&self->guide, &self->streams, self->part, &self->trace,
                        (uint64_t)self->fit.units * (uint64_t)self->fit.blocks, self->misses));
    *made = (prediction){.is_shortened = self->trace.weighed > self->trace.recorded,
                         .has_read_data = self->guide.has_read_data,
                         .has_cut_a_wait = self->guide.has_cut_a_wait};
    price_instructions(self, made);
    return time_launch(self, profile, made);
}

lk_status lki_predict(const gpu_part *part, sim_launch *launch, prediction *made,
                      unit_profile *profile)
{
    analysis self = {.part = part, .fit = lki_occupancy_of(part, launch)};
    lk_status status = analyse(&self, launch, made, profile);
    lki_close_walker(&self.guide);
    lki_free_trace(&self.trace);
    free(self.survey.last);
    free(self.costs);
    return status;
}

void lki_free_profile(unit_profile *profile)
{
    free(profile->cycles);
    for (int i = 0; i < MOST_TRACKS; i++)
        free(profile->tracks[i].spans);
    *profile = (unit_profile){0};
}
