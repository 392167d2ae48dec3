/* The instructions that the model has to execute: those on which a branch, EXEC or an address
 * depends. The rest, such as a GEMM's arithmetic, only take time. */
#ifndef SIM_MODEL_SLICE_H
#define SIM_MODEL_SLICE_H

#include "sim/model/flow.h"

enum {
    IS_NEEDED = 1 << 0,
    /* The slice holds only if this instruction writes every lane. */
    ASSUMES_ALL_LANES = 1 << 1,
    /* It has been seen not to. Only this mark survives a new cut. */
    HAS_IDLE_LANES = 1 << 2,
};

typedef struct slice {
    bool follows_addresses; /* otherwise it is enough for the branches */
    bool needs_lds;         /* so all waves of a block must run, and meet at its barriers */
    uint8_t *marks;         /* by instruction */
    int *next_needed;       /* in the same basic block, whose last instruction counts as needed */
    int cuts;
} slice;

/* Both return false if there is no memory. */
bool lki_cut_slice(const flow_graph *graph, slice *cut);
/* For when an instruction that ASSUMES_ALL_LANES finds some idle. */
bool lki_widen_slice(const flow_graph *graph, slice *cut, int culprit);
void lki_free_slice(slice *cut);

#endif
