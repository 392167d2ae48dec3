/* What a random kernel is given. */
#include <stdint.h>

enum {
    KERNELS = 4,
    BLOCKS = 3,
    MOST_THREADS = 256,
    INPUT_BYTES = 4096,
    REGION_BYTES = 256, /* of `regions`, for each thread */
    RESULTS = 8,        /* for each thread */
    COUNTERS = 16,
};

typedef struct random_args {
    const char *in;
    char *regions;
    uint32_t *results;
    uint64_t *counters;
    uint32_t uniform[4];
} random_args;
