/* Takes the waves of one block along their paths, executing only a slice of their instructions.
 * Global memory is as it was afterwards. */
#ifndef SIM_MODEL_WALK_H
#define SIM_MODEL_WALK_H

#include "sim/model/slice.h"
#include "sim/wave.h"

/* Each function is optional. */
typedef struct observer {
    void *state;
    void (*begin)(void *state); /* also when the walk has to start again */
    /* Sees each instruction before it takes effect, except in the iterations that are skipped.
     * Returns false to end the wave there. */
    bool (*see)(void *state, sim_wave *wave, int index);
    /* The last `window` instructions that it saw of the wave also stand for `skipped` others. */
    void (*weigh)(void *state, const sim_wave *wave, uint64_t window, uint64_t skipped);
} observer;

typedef struct saved_bytes {
    char *address;
    uint64_t value;
    size_t bytes;
} saved_bytes;

typedef struct walker {
    sim_block *block;
    flow_graph graph;
    slice for_paths, for_addresses;
    struct wave_path *paths;
    saved_bytes *overwritten;
    size_t overwritten_count, overwritten_capacity;
    bool lacks_memory; /* an observer may set this too */

    uint64_t executed;   /* over all walks, as a measure of their cost */
    bool has_read_data;  /* a path or an address has depended on an allocation's contents */
    bool has_cut_a_wait; /* a wave would have waited for another block */
    double length;       /* the mean instructions of the last walk's waves */
} walker;

/* The walker is to be closed even after a failure. */
lk_status lki_open_walker(sim_launch *launch, walker *self);
void lki_close_walker(walker *self);

/* Walks the waves that have a bit in `waves`, or all if they depend on each other. An observer may
 * locate any access. Without one, only the paths are followed. */
lk_status lki_walk_block(walker *self, uint64_t number, uint32_t waves, const observer *watcher);

#endif
