/* A stand-in for the HIP runtime, with one device per AMD architecture and an unsupported sixth. It
 * runs no kernel, but refuses what the real one would, or would get wrong. */
#ifndef TESTS_DOUBLE_H
#define TESTS_DOUBLE_H

#include <stdbool.h>

typedef struct hip_double_state {
    int runtime_version;
    unsigned newest_code_object;
    _Atomic int calls_until_failure; /* if above zero */
    _Atomic int live_objects;        /* allocations, streams, events and modules */
    _Atomic int launches, copies, allocations, waits;
    /* While a stream is captured, allocating, loading or waiting spoils the graph. */
    void *captured_stream;
    bool capture_is_spoilt;
    int captured;
} hip_double_state;

typedef struct hip_double_thread {
    int current_device, capture_mode;
    const char *failed_call;
    char last_kernel[128];
    unsigned last_grid[3];
    unsigned char last_arguments[4096];
    void *last_variable; /* of the module whose kernel was launched */
} hip_double_thread;

extern hip_double_state hip_double;
extern _Thread_local hip_double_thread hip_thread;

#endif
