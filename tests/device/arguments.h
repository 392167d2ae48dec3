/* The arguments of every test kernel, each of which says what it makes of them. */
#ifndef TESTS_ARGUMENTS_H
#define TESTS_ARGUMENTS_H

#include <lanekit/types.h>

typedef struct test_args {
    void *out;
    const void *in;
    void *extra;
    int64_t n;
    int mode;
} test_args;

#endif
