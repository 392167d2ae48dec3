/* A stand-in for the HIP runtime, with one device per AMD architecture and an unsupported sixth. It
 * runs no kernel, but refuses what the real one would, or would get wrong. */
#ifndef TESTS_DOUBLE_H
#define TESTS_DOUBLE_H

typedef struct hip_double_state {
    int current_device;
    int live_objects; /* allocations, streams, events and modules */
    int launches;
    int calls_until_failure; /* if above zero */
    unsigned newest_code_object;
    char last_kernel[128];
    unsigned last_grid[3];
    unsigned char last_arguments[4096];
} hip_double_state;

extern hip_double_state hip_double;

#endif
