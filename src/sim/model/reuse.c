/* Walks the start of every block of the first two rounds. The blocks of a round are taken to keep
 * in step, so that a line which several read is fetched once by each chiplet that has one of them.
 */
#include "sim/model/reuse.h"

#include "runtime/grow.h"

#include <lanekit/math.h>

#include <math.h>

enum { ROUNDS = 2, MIB = 1 << 20 };
/* These bound the study's cost: the waves, the loads of each, and the instructions that run. */
enum { MOST_WAVES = 1200, FEWEST_LOADS = 6, MOST_LOADS = 32, MOST_EXECUTED = 4 << 20 };
enum { LOADS_IN_ALL = 12000 };

/* Counts of lines. Those that are `carried` were fetched in the round before. */
typedef struct tally {
    double asked, new_to_l2, carried_in_l2, new_to_device, carried_in_device;
} tally;

typedef struct study {
    walker *guide;
    stream_table *streams;
    /* By wave and instruction: how many times a load is to be sampled, and how many are left. */
    uint8_t *wanted, *left;
    size_t table_bytes;
    int wanted_of_wave[EMU_MAX_WAVES], left_of_wave[EMU_MAX_WAVES], left_of_block;
    uint64_t *found; /* the block's lines, each with its stream in the low byte */
    size_t found_count, found_capacity;
    lki_map readers; /* by line: the last block, above a mask of chiplets for each round */
    tally tallies[ROUNDS][STREAMS];
} study;

static double new_lines_of(const sim_program *program, const block_trace *trace, const event *which)
{
    const memory_fields *how = &program->instructions[which->index].memory;
    if (which->stream < FIRST_DATA_STREAM || how->action == STORE || how->action == ATOMIC)
        return 0;
    int count = 0;
    for (int i = 0; i < which->lines; i++)
        count += isinf(trace->touches[which->first_line + (uint32_t)i].distance) != 0;
    return (double)which->weight * count;
}

/* Picks a wave's loads in proportion to the new lines that they bring, and at least one of each
 * stream that matters. A load in a loop is then sampled in the loop's first iterations. */
static bool choose_loads(study *self, const block_trace *trace, int wave, int count,
                         bool goes_past_loops)
{
    const double negligible = 0.01;
    const sim_program *program = self->guide->graph.program;
    const wave_trace *own = &trace->waves[wave];
    struct {
        double lines;
        int stream;
    } *loads = calloc(program->count, sizeof *loads);
    double total = 0, of_stream[STREAMS] = {0}, credit[STREAMS] = {0};
    for (const event *each = own->events; loads && each < own->events + own->count; each++) {
        if (!goes_past_loops && each > own->events && each[-1].weight > 1 && each->weight == 1)
            break;
        double lines = new_lines_of(program, trace, each);
        loads[each->index].lines += lines;
        loads[each->index].stream = lines ? each->stream : loads[each->index].stream;
        of_stream[each->stream] += lines;
        total += lines;
    }
    for (size_t i = 0; loads && i < program->count; i++) {
        double in_stream = of_stream[loads[i].stream], *owed = &credit[loads[i].stream];
        if (!loads[i].lines || in_stream < negligible * total)
            continue;
        *owed += loads[i].lines / in_stream * ceil(count * in_stream / total);
        uint8_t samples = (uint8_t)lk_min(*owed + 0.5, 2.0);
        *owed -= floor(*owed + 0.5);
        self->wanted[(size_t)wave * program->count + i] = samples;
        self->wanted_of_wave[wave] += samples;
    }
    bool had_memory = loads != NULL;
    free(loads);
    return had_memory;
}

static void begin(void *state)
{
    study *self = state;
    memcpy(self->left, self->wanted, self->table_bytes);
    self->left_of_block = 0;
    for (int i = 0; i < EMU_MAX_WAVES; i++)
        self->left_of_block += self->left_of_wave[i] = self->wanted_of_wave[i];
    self->found_count = 0;
}

static bool see(void *state, sim_wave *wave, int index)
{
    study *self = state;
    uint8_t *left = &self->left[(size_t)wave->index * wave->program->count + (size_t)index];
    if (!*left) /* Another wave may still need what this one puts in LDS. */
        return self->guide->for_addresses.needs_lds ? self->left_of_block
                                                    : self->left_of_wave[wave->index];
    --*left;
    self->left_of_wave[wave->index]--;
    self->left_of_block--;
    lane_places places;
    uint64_t lines[MOST_LINES];
    lki_locate_any(wave, wave->current, &places);
    int count = lki_list_lines(&places, wave->program->arch->cache_line, lines);
    int stream = count ? lki_stream_of(self->streams, wave->block->launch,
                                       places.at[lki_lowest_bit(global_lanes(&places))])
                       : ARGUMENT_STREAM;
    for (int i = 0; i < count; i++) {
        if (!MAKE_ROOM(self->found, self->found_count, self->found_capacity)) {
            self->guide->lacks_memory = true;
            lki_sim_leave(wave);
        }
        self->found[self->found_count++] = lines[i] << 8 | (uint64_t)stream;
    }
    return true;
}

static bool count_lines(study *self, uint64_t block, int round, int chiplet)
{
    const uint64_t all = (1U << MOST_CHIPLETS) - 1, own = UINT64_C(1) << chiplet;
    for (size_t i = 0; i < self->found_count; i++) {
        void **slot = lki_map_slot(&self->readers, self->found[i]);
        if (!slot)
            return false;
        uint64_t known = (uintptr_t)*slot, now = known >> round * MOST_CHIPLETS & all;
        uint64_t before = round ? known & all : 0;
        if (known >> 32 == block + 1)
            continue;
        tally *counts = &self->tallies[round][self->found[i] & 0xFF];
        counts->asked++;
        counts->new_to_l2 += !(now & own);
        counts->carried_in_l2 += !(now & own) && before & own;
        counts->new_to_device += !now;
        counts->carried_in_device += !now && before;
        *slot =
            (void *)(uintptr_t)((block + 1) << 32 | (uint32_t)known | own << round * MOST_CHIPLETS);
    }
    return true;
}

static miss_shares shares_of(const tally *counts, miss_shares staying, miss_shares otherwise)
{
    if (!counts->asked)
        return otherwise;
    double l2 = counts->new_to_l2 - staying.l2 * counts->carried_in_l2;
    double last = counts->new_to_device - staying.last_cache * counts->carried_in_device;
    return (miss_shares){l2 / counts->asked, lk_min(last, l2) / counts->asked};
}

/* What a round leaves in a cache serves the next only if all that it reads and writes fits. */
static void draw_conclusions(const study *self, const gpu_part *part, const block_trace *typical,
                             double round_blocks, double rounds, miss_shares shares[STREAMS])
{
    miss_shares bytes = {0};
    for (int i = FIRST_DATA_STREAM; i < STREAMS; i++) {
        shares[i] = shares_of(&self->tallies[0][i], (miss_shares){0}, (miss_shares){1, 1});
        bytes.l2 += typical->new_bytes[i] * shares[i].l2 * round_blocks / part->chiplets;
        bytes.last_cache += typical->new_bytes[i] * shares[i].last_cache * round_blocks;
    }
    miss_shares staying = {chance_to_stay(bytes.l2, part->timing.l2_mebibytes * MIB),
                           chance_to_stay(bytes.last_cache, part->last_cache_bytes)};
    for (int i = FIRST_DATA_STREAM; i < STREAMS; i++) {
        miss_shares later = shares_of(&self->tallies[1][i], staying, shares[i]);
        shares[i].l2 = (shares[i].l2 + (rounds - 1) * later.l2) / rounds;
        shares[i].last_cache = (shares[i].last_cache + (rounds - 1) * later.last_cache) / rounds;
    }
}

static lk_status walk_rounds(study *self, const gpu_part *part, const block_trace *typical,
                             uint64_t blocks, uint64_t round_blocks)
{
    walker *guide = self->guide;
    uint64_t waves = (uint64_t)guide->block->common.wave_count, start = guide->executed;
    uint32_t sampled = blocks * waves <= MOST_WAVES ? UINT32_MAX
                       : blocks * 2 <= MOST_WAVES   ? 1 | 1U << (waves - 1)
                                                    : 1;
    sampled &= UINT32_MAX >> (32 - waves);
    int loads = LOADS_IN_ALL / (int)blocks / __builtin_popcount(sampled);
    /* A load that follows a long loop takes the whole loop to reach. Unsampled, it always misses.
     */
    bool is_affordable =
        typical->executed / waves * (uint64_t)__builtin_popcount(sampled) * blocks <= MOST_EXECUTED;
    LKI_EACH_LANE (wave, sampled)
        if (!choose_loads(self, typical, (int)wave,
                          lk_min(lk_max(loads, (int)FEWEST_LOADS), (int)MOST_LOADS), is_affordable))
            return NO_HOST_MEMORY("the timing model");
    for (uint64_t i = 0; i < blocks && guide->executed - start < 4 * (uint64_t)MOST_EXECUTED; i++) {
        TRY(lki_walk_block(guide, i, sampled, &(observer){self, begin, see, NULL}));
        if (!count_lines(self, i, (int)(i / round_blocks), (int)(i % (uint64_t)part->chiplets)))
            return NO_HOST_MEMORY("the timing model");
    }
    return LK_OK;
}

lk_status lki_study_reuse(walker *guide, stream_table *streams, const gpu_part *part,
                          const block_trace *typical, uint64_t round_blocks,
                          miss_shares shares[STREAMS])
{
    const sim_program *program = guide->graph.program;
    uint64_t blocks = guide->block->common.launch->clusters;
    round_blocks = lk_min(round_blocks, blocks);
    study self = {.guide = guide,
                  .streams = streams,
                  .table_bytes = (size_t)typical->wave_count * program->count};
    self.wanted = calloc(2, self.table_bytes);
    self.left = self.wanted ? self.wanted + self.table_bytes : NULL;
    lk_status status =
        self.wanted
            ? walk_rounds(&self, part, typical, lk_min(blocks, ROUNDS * round_blocks), round_blocks)
            : NO_HOST_MEMORY("the timing model");
    shares[ARGUMENT_STREAM] = shares[SCRATCH_STREAM] = (miss_shares){0};
    draw_conclusions(&self, part, typical, (double)round_blocks,
                     (double)blocks / (double)round_blocks, shares);
    free(self.wanted);
    free(self.found);
    lki_map_clear(&self.readers, false);
    return status;
}
