/* What the commands on a layer's small steps share. */
#ifndef OPS_COMMON_COMMAND_LAYERS_H
#define OPS_COMMON_COMMAND_LAYERS_H

#include "cli/operation.h"

extern const option interleaved_option, which_result_option;

/* These leave their result alone if the option is absent. In a pair, one number stands for both
 * directions. */
outcome read_count(const options *given, const option *which, int64_t *count);
outcome read_pair(const options *given, const option *which, int64_t pair[2]);

/* For plans: the input is f32, f16 or bf16, with at least that many axes. */
outcome require_floats(const job *call, const tensor *input, int least_rank);
/* For plans: an input of integers becomes `type`. One that was not given is left alone. */
outcome plan_indices(tensor *input, lk_type type);
/* Allocates a generated input, and fills it with seeded numbers from 0 to under `end`. */
outcome draw_indices(tensor *input, int64_t end);
/* Puts every fifth index out of range: in rotation at -1, at `end`, and at the type's limits. */
void spoil_indices(tensor *input, int64_t end);

/* A command has one output. Of an operation's several results, --result picks that one, and the
 * others go to the job's workspace. */
enum { MAX_RESULTS = 3 };

typedef struct results {
    const char *names[MAX_RESULTS];
    tensor tensors[MAX_RESULTS];
} results;

/* Returns the first result without --result, and -1 for a name that is none of them. */
int chosen_result(const job *call, const results *all);
/* For plans: makes the chosen result the job's output. */
outcome plan_result(job *call, const results *all);
size_t spare_result_bytes(const job *call, const results *all);
/* Returns NULL until the job has its memory. */
void *address_of_result(const job *call, const results *all, int which);

#endif
