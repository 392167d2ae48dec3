#include "sim/model/grid.h"

#include <lanekit/math.h>

#include <math.h>
#include <stdlib.h>

/* A grid whose first probes agree is taken to be even. The other two bound the survey's cost. */
enum { FIRST_PROBES = 16, MOST_LAST_BLOCKS = 8192, MOST_EXECUTED = 4 << 20 };
/* The fewest blocks whose lengths give a mean. With 16, that of a triangular grid is 5% short. */
enum { SAMPLE = 64 };
static const double evenness = 0.1;

/* Steps of the golden ratio spread over a range, and fall into step with no period of a grid. */
static uint64_t spread(uint64_t turn, uint64_t range)
{
    return (uint64_t)(fmod((double)turn * 0.6180339887498949, 1) * (double)range);
}

static lk_status probe(walker *guide, uint64_t block, double *length)
{
    TRY(lki_walk_block(guide, block, 1 | 1U << (guide->block->common.wave_count - 1), NULL));
    *length = guide->length;
    return LK_OK;
}

static lk_status probe_for_evenness(walker *guide, grid_survey *survey)
{
    double least = INFINITY, most = 0, length;
    for (uint64_t i = 0; i < lk_min(survey->blocks, (uint64_t)FIRST_PROBES); i++) {
        uint64_t block = survey->blocks <= FIRST_PROBES ? i : spread(i, survey->blocks);
        TRY(probe(guide, block, &length));
        survey->typical = length > most ? block : survey->typical;
        least = lk_min(least, length);
        most = lk_max(most, length);
    }
    survey->is_even = most - least <= evenness * most;
    return LK_OK;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* Blocks that there is no time to probe are like those that were. */
static lk_status probe_last_blocks(walker *guide, grid_survey *survey, size_t *probed, size_t *step)
{
    size_t count = survey->last_count;
    uint64_t start = guide->executed;
    for (*step = spread(1, count); common_divisor(count, *step) != 1;)
        ++*step;
    for (*probed = 0; *probed < count; ++*probed) {
        if (*probed >= SAMPLE && guide->executed - start > MOST_EXECUTED)
            break;
        size_t place = *probed * *step % count;
        TRY(probe(guide, survey->blocks - count + place, &survey->last[place]));
    }
    for (size_t i = *probed; i < count; i++)
        survey->last[i * *step % count] = survey->last[spread(i, *probed) * *step % count];
    return LK_OK;
}

/* Where the last blocks are not all, the others get a sample of their own. */
static lk_status find_mean(walker *guide, grid_survey *survey)
{
    uint64_t earlier = survey->blocks - survey->last_count;
    double total = 0, length;
    for (size_t i = 0; i < survey->last_count; i++)
        total += survey->last[i];
    for (uint64_t i = 0; earlier && i < SAMPLE; i++) {
        TRY(probe(guide, spread(i, earlier), &length));
        total += length * (double)earlier / SAMPLE;
    }
    survey->mean = total / (double)survey->blocks;
    return LK_OK;
}

/* The typical block is the one in which an average instruction runs. If all run at once, it is the
 * longest, since the launch ends with it. */
static lk_status survey_uneven(walker *guide, occupancy fit, grid_survey *survey)
{
    size_t count = survey->last_count = lk_min(survey->blocks, (uint64_t)MOST_LAST_BLOCKS);
    size_t probed, step;
    if (!(survey->last = calloc(count, sizeof *survey->last)))
        return NO_HOST_MEMORY("the timing model");
    TRY(probe_last_blocks(guide, survey, &probed, &step));
    TRY(find_mean(guide, survey));
    double sum = 0, squares = 0, most = 0, typical;
    for (size_t i = 0; i < count; i++) {
        sum += survey->last[i];
        squares += survey->last[i] * survey->last[i];
        most = lk_max(most, survey->last[i]);
    }
    double wanted = survey->blocks <= (uint64_t)fit.units ? most : squares / sum;
    wanted = lk_max(wanted, survey->mean);
    TRY(probe(guide, survey->typical, &typical));
    for (size_t i = 0; count && i < probed; i++)
        if (fabs(survey->last[i * step % count] - wanted) < fabs(typical - wanted)) {
            survey->typical = survey->blocks - count + i * step % count;
            typical = survey->last[i * step % count];
        }
    survey->mean /= typical;
    for (size_t i = 0; i < count; i++)
        survey->last[i] /= typical;
    return LK_OK;
}

lk_status lki_survey_grid(walker *guide, occupancy fit, grid_survey *survey)
{
    *survey = (grid_survey){.blocks = guide->block->common.launch->clusters, .mean = 1};
    TRY(probe_for_evenness(guide, survey));
    return survey->is_even ? LK_OK : survey_uneven(guide, fit, survey);
}

/* The blocks of a unit progress at one rate, which depends on how many they are. */
typedef struct busy_unit {
    double left[MOST_SIMDS * MOST_SIMD_WAVES]; /* of each block's length, at the time `since` */
    double since, next_end;
    int count;
} busy_unit;

static double cycles_beside(block_times times, int blocks)
{
    return times.crowd == 1
               ? times.crowded
               : times.alone + (times.crowded - times.alone) * (blocks - 1) / (times.crowd - 1);
}

/* Brings the unit up to now, and adds a block unless its length is zero. */
static void update(busy_unit *unit, block_times times, double now, double length)
{
    double progress = unit->count ? (now - unit->since) / cycles_beside(times, unit->count) : 0;
    double least = INFINITY;
    for (int i = unit->count; i-- > 0;)
        if ((unit->left[i] -= progress) < 1e-6)
            unit->left[i] = unit->left[--unit->count];
    if (length)
        unit->left[unit->count++] = length;
    for (int i = 0; i < unit->count; i++)
        least = lk_min(least, unit->left[i]);
    unit->since = now;
    unit->next_end = unit->count ? now + least * cycles_beside(times, unit->count) : INFINITY;
}

/* Blocks are dealt to the chiplets in turn. In each, the emptiest unit takes the next. */
static double pack_chiplet(const grid_survey *survey, size_t next, size_t stride, busy_unit *units,
                           int count, block_times times)
{
    double now = 0;
    for (int i = 0; i < count; i++)
        units[i] = (busy_unit){.next_end = INFINITY};
    for (;;) {
        busy_unit *emptiest = units, *soonest = units;
        for (busy_unit *each = units; each < units + count; each++) {
            emptiest = each->count < emptiest->count ? each : emptiest;
            soonest = each->next_end < soonest->next_end ? each : soonest;
        }
        if (next < survey->last_count && emptiest->count < times.crowd && soonest->next_end > now) {
            update(emptiest, times, now, survey->last[next]);
            next += stride;
        } else if (soonest->count) {
            update(soonest, times, now = soonest->next_end, 0);
        } else {
            return now;
        }
    }
}

lk_status lki_pack_grid(const grid_survey *survey, int units, int chiplets, block_times times,
                        double *cycles)
{
    busy_unit *room = malloc((size_t)units * sizeof *room);
    if (!room)
        return NO_HOST_MEMORY("the timing model");
    double earlier = survey->mean * (double)survey->blocks;
    for (size_t i = 0; i < survey->last_count; i++)
        earlier -= survey->last[i];
    *cycles = 0;
    for (int i = 0; i < chiplets; i++)
        *cycles = lk_max(*cycles, pack_chiplet(survey, (size_t)i, (size_t)chiplets, room,
                                               lk_max(1, (units + i) / chiplets), times));
    *cycles += earlier * times.crowded / (units * times.crowd);
    free(room);
    return LK_OK;
}
