/* The two stages of a contest. Each leaves a contender's failure in its standing and goes on, and
 * fails itself only for bad usage or for want of memory. */
#ifndef CLI_BENCH_MEASURE_H
#define CLI_BENCH_MEASURE_H

#include "cli/bench/contest.h"
#include "cli/compare.h"

/* Runs it once against the reference, and gives that launch's time. */
outcome validate_contender(contest *all, contender *who, expectation wanted, double *seconds);
/* Samples the valid contenders by turns, so that a drift in the clocks falls on all alike. */
outcome time_contenders(contest *all, double budget_seconds);

#endif
