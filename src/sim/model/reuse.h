/* How much of what a block reads was fetched by another, given the order of the blocks. */
#ifndef SIM_MODEL_REUSE_H
#define SIM_MODEL_REUSE_H

#include "sim/model/part.h"
#include "sim/model/trace.h"

/* Of the lines that are new to a block, the shares that miss L2 and that also miss the last cache.
 */
typedef struct miss_shares {
    double l2, last_cache;
} miss_shares;

/* A round is the blocks that the device holds at once. `typical` says how much a block reads. */
lk_status lki_study_reuse(walker *guide, stream_table *streams, const gpu_part *part,
                          const block_trace *typical, uint64_t round_blocks,
                          miss_shares shares[STREAMS]);

/* How likely a line is to be in a cache still, after so many other bytes have passed through it.
 * Sets fill unevenly, so the chance falls around the capacity and not at it. */
static inline double chance_to_stay(double bytes_since, double capacity)
{
    return bytes_since <= capacity / 2    ? 1
           : bytes_since < 1.5 * capacity ? 1.5 - bytes_since / capacity
                                          : 0;
}

#endif
