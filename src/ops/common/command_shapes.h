/* Plans and references that several operations share. */
#ifndef OPS_COMMON_COMMAND_SHAPES_H
#define OPS_COMMON_COMMAND_SHAPES_H

#include "cli/operation.h"

/* The plan of an operation along the last axis, whose output is like its input. */
outcome plan_rows(job *call);
peer_problem rows_for_peers(const job *call, peer_operation kind);
void transpose_reference(const job *call, const double *const *inputs, expectation expected);

#endif
