/* Times of one contender, and when there are enough of them. */
#ifndef CLI_BENCH_SAMPLES_H
#define CLI_BENCH_SAMPLES_H

#include <stdbool.h>

enum { MOST_SAMPLES = 1001 };

typedef struct samples {
    double seconds[MOST_SAMPLES]; /* of one launch, in ascending order */
    int count;
    int launches; /* in each sample */
    double spent;
    int warm_up_rounds;
} samples;

typedef struct summary {
    double median;
    double low, high; /* its 95% confidence interval; from under six samples, their range */
    double spread;    /* the interquartile range, as a share of the median */
    bool stable;      /* that interval lies within 1% of the median, and the spread within 10% */
} summary;

/* A warm-up brings the clocks up, and finds how many launches make a sample. Time `launches` of
 * them until the second call, which takes the seconds of each, gives true. */
samples start_warming_up(void);
bool is_warm_after(samples *taken, double seconds, double budget_seconds);

void add_sample(samples *taken, double seconds);
/* Needs a sample. */
summary summarise(const samples *taken);
bool has_enough(const samples *taken, double budget_seconds);

#endif
