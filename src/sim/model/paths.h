/* A unit's paths to LDS and to memory. Both serve instructions in order, so the time at which one
 * completes is known when it is issued. All times are in cycles. */
#ifndef SIM_MODEL_PATHS_H
#define SIM_MODEL_PATHS_H

#include "sim/model/reuse.h"

typedef enum resource {
    MATRIX_PIPES,
    VECTOR_ALUS,
    LDS_BANKS,
    L1_CACHE,
    L2_CACHE,
    FABRIC,
    MEMORY,
    RESOURCES
} resource;

/* What the rest of the device is doing. A unit has its blocks' share of every common bandwidth. */
typedef struct surroundings {
    const gpu_part *part;
    const block_trace *trace;
    const miss_shares *misses;
    double megahertz;
    double unit_blocks, chiplet_blocks, device_blocks; /* that are running */
    int halves;
    bool is_warm; /* earlier blocks have fetched the code and the arguments */
} surroundings;

static inline double later(double a, double b)
{
    return a > b ? a : b;
}

enum { RING = 64 };

/* The times of the latest operations of some kind. */
typedef struct time_ring {
    double at[RING];
    unsigned count;
} time_ring;

static inline void push_time(time_ring *ring, double time)
{
    ring->at[ring->count++ % RING] = time;
}

/* The time of the operation that has so many after it. */
static inline double time_before(const time_ring *ring, unsigned after)
{
    return after < ring->count && after < RING ? ring->at[(ring->count - 1 - after) % RING] : 0;
}

/* A pair of SIMDs' connection to LDS. */
typedef struct lds_bus {
    double out_free, back_free;
    time_ring served;
} lds_bus;

enum { MOST_IN_FLIGHT = 512 };

typedef struct l1_cache {
    double addresses_free, data_free;
    time_ring started;
    struct {
        double done, bytes;
    } in_flight[MOST_IN_FLIGHT];
    unsigned oldest, newest;
    double bytes_in_flight;
} l1_cache;

typedef struct unit_paths {
    const surroundings *around;
    lds_bus buses[2];
    double banks_free[2];
    l1_cache l1[2];
    double cycles_per_byte[RESOURCES], atomic_cycles_per_byte;
    double free[RESOURCES], atomics_free;
    double idle_memory;            /* cycles in which memory could have taken writes */
    double l2_misses, last_misses; /* fractions of a line that are yet to be paid for */
    double busy[RESOURCES];        /* by weight */
} unit_paths;

typedef struct service {
    double sent; /* the wave has handed over its addresses and data */
    double done;
    double has_room; /* the queue can take another instruction */
} service;

void lki_open_paths(unit_paths *paths, const surroundings *around);
service lki_serve_lds(unit_paths *paths, int pair, int half, double now, const instruction *which,
                      const event *what);
service lki_serve_memory(unit_paths *paths, int half, double now, const instruction *which,
                         const event *what);
/* Returns the latency. */
double lki_serve_scalar(const unit_paths *paths, const instruction *which, const event *what,
                        bool is_first_block);

#endif
