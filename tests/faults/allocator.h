/* Stands between lanekit and the C library, through the linker's --wrap. */
#ifndef TESTS_ALLOCATOR_H
#define TESTS_ALLOCATOR_H

#include <stdbool.h>

/* Makes the n-th request for memory, a mapping or a thread fail, counted from 1. */
void fail_request(int n);
/* Returns whether that request has come, and lets all further ones succeed. */
bool stop_failing(void);
int live_allocations(void);

#endif
