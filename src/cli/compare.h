/* Holds a job's output against its operation's reference. */
#ifndef CLI_COMPARE_H
#define CLI_COMPARE_H

#include "cli/operation.h"

typedef struct comparison {
    double error;  /* the largest absolute one */
    double share;  /* the largest of error / tolerance; over 1 is wrong */
    int64_t index; /* where that share is */
    double got, expected;
} comparison;

/* Worked out once, an expectation serves for any number of outputs. */
outcome work_out_expectation(const job *call, expectation *expected);
comparison compare_with(const tensor *output, expectation expected);
void free_expectation(expectation expected);

/* All three, for one output. */
outcome compare_output(const job *call, comparison *found);

#endif
