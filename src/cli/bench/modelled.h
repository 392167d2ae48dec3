/* A contest under --model. No kernel computes anything, so the tensors stay as zeros. */
#ifndef CLI_BENCH_MODELLED_H
#define CLI_BENCH_MODELLED_H

#include "cli/bench/contest.h"

outcome model_contest(contest *all);
/* After that: prints where its cycles go, if asked to, and writes the file of --trace. */
outcome explain_first_contender(const contest *all, bool prints);

#endif
