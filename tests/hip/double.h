/* Goes wrong on demand, in front of the runtime of `lanekit exec`, which does the rest. It passes
 * that runtime's device off as a real GPU, and adds a second that lanekit must never work on. */
#ifndef TESTS_DOUBLE_H
#define TESTS_DOUBLE_H

#include <stdbool.h>

enum { WORKING_DEVICE, APPLICATIONS_DEVICE, DEVICE_COUNT };

typedef struct hip_double_state {
    int runtime_version;
    bool refuses_code;
    bool drops_kernels;              /* as it does if HIP_DOUBLE_DROPS_KERNELS is set */
    _Atomic int calls_until_failure; /* if above zero */
    _Atomic int live_objects;        /* allocations, streams, events and modules */
} hip_double_state;

typedef struct hip_double_thread {
    int current_device;
    const char *failed_call;
    unsigned last_grid[3];
    const void *last_image;
} hip_double_thread;

extern hip_double_state hip_double;
extern _Thread_local hip_double_thread hip_thread;

#endif
