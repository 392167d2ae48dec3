/* Plans and references that several operations share. */
#ifndef OPS_COMMON_COMMAND_SHAPES_H
#define OPS_COMMON_COMMAND_SHAPES_H

#include "cli/operation.h"

/* The plan of an operation along the last axis, whose output is like its input. */
outcome plan_rows(job *call);
/* The same, for i32 and i64 too. */
outcome plan_number_rows(job *call);
/* Refuses integers whose sum along a row, or any running sum, would wrap. */
outcome require_sums_to_fit(const tensor *in, bool running);
/* A sum's error, as a share of its terms' sizes. For integers it is the reference's own. */
double slack_per_term(lk_type type);
peer_problem rows_for_peers(const job *call, peer_operation kind);
void transpose_reference(const job *call, const double *const *inputs, expectation expected);

#endif
