#include "cli/bench/samples.h"

#include <math.h>

enum { LEAST_SAMPLES = 5, LEAST_STABLE_SAMPLES = 10 };
static const double stable_within = 0.01, most_stable_spread = 0.1;
/* Early samples can agree with each other, and not with those after the clocks have settled. */
static const double least_share_of_budget = 0.2;

samples start_warming_up(void)
{
    return (samples){.launches = 1};
}

bool is_warm_after(samples *taken, double seconds, double budget_seconds)
{
    enum { MOST_LAUNCHES = 1024 };
    /* A sample repeats the launch for this long, so that the events' own cost is lost in it. */
    const double sample_seconds = 1e-3, warm_up_share = 0.2;
    bool is_short = seconds * taken->launches < sample_seconds && taken->launches < MOST_LAUNCHES;
    taken->spent += seconds * taken->launches;
    taken->launches *= is_short ? 2 : 1;
    if (++taken->warm_up_rounds < MOST_SAMPLES &&
        (is_short || taken->spent < warm_up_share * budget_seconds))
        return false;
    taken->spent = 0;
    return true;
}

void add_sample(samples *taken, double seconds)
{
    int at = taken->count++;
    for (; at > 0 && taken->seconds[at - 1] > seconds; at--)
        taken->seconds[at] = taken->seconds[at - 1];
    taken->seconds[at] = seconds;
    taken->spent += seconds * taken->launches;
}

static double quantile(const samples *taken, double share)
{
    double position = share * (taken->count - 1);
    double below = taken->seconds[(int)floor(position)],
           above = taken->seconds[(int)ceil(position)];
    return below + (above - below) * (position - floor(position));
}

/* The samples below the true median are binomial, whatever the distribution of times. This is how
 * many can be dropped from each end while either side errs at most 2.5% of the time. */
static int outside_interval(int count)
{
    double chance = ldexp(1, -count), tail = chance;
    int dropped = 0;
    for (; tail <= 0.025; dropped++) {
        chance *= (double)(count - dropped) / (dropped + 1);
        tail += chance;
    }
    return dropped > 0 ? dropped - 1 : 0;
}

summary summarise(const samples *taken)
{
    int outside = outside_interval(taken->count);
    summary found = {.median = quantile(taken, 0.5),
                     .low = taken->seconds[outside],
                     .high = taken->seconds[taken->count - 1 - outside]};
    if (found.median > 0)
        found.spread = (quantile(taken, 0.75) - quantile(taken, 0.25)) / found.median;
    found.stable =
        taken->count >= LEAST_STABLE_SAMPLES && found.spread <= most_stable_spread &&
        fmax(found.high - found.median, found.median - found.low) <= stable_within * found.median;
    return found;
}

bool has_enough(const samples *taken, double budget_seconds)
{
    if (taken->count < LEAST_SAMPLES)
        return false;
    return taken->count == MOST_SAMPLES || taken->spent >= budget_seconds ||
           (taken->spent >= least_share_of_budget * budget_seconds && summarise(taken).stable);
}
