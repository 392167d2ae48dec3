/* A contest's results, for people and for programs. docs/sweeps.md lists the columns. */
#ifndef CLI_BENCH_RESULTS_H
#define CLI_BENCH_RESULTS_H

#include "cli/bench/contest.h"

#include <stdio.h>

typedef enum result_format { AS_TABLE, AS_CSV, AS_JSON_LINES } result_format;

/* Where and from what the results came. */
typedef struct provenance {
    const lk_device_info *device;
    const char *compiler; /* of the kernels that the device runs */
    const char *commit;
    char hardware[256];
} provenance;

provenance provenance_of(const contest *all);
const char *standing_name(standing of);
/* Per second, or 0 if no time passed. */
double rate_of(double amount, double seconds);
/* Like rate_of(flops), but 0 for a copy, which does none of them. */
double flop_rate_of(const contest *all, const contender *who, double seconds);

void write_table(FILE *to, const contest *all);
void write_rows(FILE *to, const contest *all, result_format format);

#endif
