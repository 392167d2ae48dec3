#include "bugs.h"

#include <lanekit/lanekit.h>

typedef struct host_setting {
    lk_stream *first, *second;
    lk_event *event;
    const float *in; /* N values on the device */
    float *out;
} host_setting;

typedef struct host_bug {
    const char *name;
    lk_status (*run)(const host_setting *given);
} host_bug;

/* The last has no name. */
extern const host_bug host_bugs[];

/* Ends the program on a failure. */
void check(lk_status status);
