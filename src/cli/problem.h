/* How the command fails. */
#ifndef CLI_PROBLEM_H
#define CLI_PROBLEM_H

#include <lanekit/status.h>

/* The exit status. */
typedef enum outcome { DONE = 0, WRONG = 1, REFUSED = 2 } outcome;

__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
#define REFUSE(...) (complain(__VA_ARGS__), REFUSED)

/* Prints the library's message if the status is a failure. */
outcome outcome_of(lk_status status);

#define STEP(call)                \
    do {                          \
        outcome stepped = (call); \
        if (stepped != DONE)      \
            return stepped;       \
    } while (0)
#define CALL(call) STEP(outcome_of(call))

#endif
