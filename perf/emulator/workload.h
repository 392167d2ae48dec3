/* One kernel of the emulator benchmark. Blocks have 256 threads, in a one-dimensional grid. */
#ifndef PERF_WORKLOAD_H
#define PERF_WORKLOAD_H

#include <stddef.h>

enum { THREADS = 256 };

typedef struct {
    const float *a, *b;
    float *c;
    int n;
} workload_args;

typedef struct {
    const char *kernel;
    int blocks;
    size_t elements; /* of each array */
    workload_args host;
} workload;

/* A runner, which is lanekit or OpenCL. Each exits on failure. */
void prepare(const workload *work);
void run_once(const workload *work);
/* Fetches c, and returns the bytes of shadow memory that the last run took, if it knows. */
size_t finish(const workload *work);

#endif
