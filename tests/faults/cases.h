/* The command's operations as test cases, so that a new operation is covered as soon as it is
 * listed. */
#ifndef TESTS_CASES_H
#define TESTS_CASES_H

#include "cli/job.h"

typedef struct test_case {
    job call;
    options given;
    char line[256];
} test_case;

/* Reads one of the operation's cases, and works out its shapes and workspace. It makes only the
 * inputs that a shape follows from, which free_job frees. */
outcome plan_case(test_case *planned, lk_device *on, const operation *op, const char *text);
/* Reads one of the operation's cases, and puts its inputs on the device. free_job undoes this. */
outcome prepare_case(test_case *prepared, lk_device *on, const operation *op, const char *text);
/* Launches on the stream, and holds the output against the operation's reference. */
outcome run_case(test_case *prepared, lk_stream *stream);

/* Of those that have an output; if any needs workspace, of those. */
const char *cheapest_case(lk_device *on, const operation *op);

#endif
