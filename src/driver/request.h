/* What the driver's command line and environment ask for. */
#ifndef DRIVER_REQUEST_H
#define DRIVER_REQUEST_H

#include "compile/job.h"

typedef struct request {
    compile_job job;
    const char *output, *dependency_file, *targets;
    bool wants_help;
    /* lanekit_add_kernels runs each step on its own, and has settled the builds and compilers. */
    const char *step, *first;
    const char *compiled; /* the builds that have a compiler */
} request;

extern const char driver_usage[];

lk_status read_request(int count, char **arguments, request *asked);
/* Finds the compilers and the headers, and turns the targets into builds. */
lk_status settle_request(request *asked);

#endif
