/* A program's basic blocks and loops. */
#ifndef SIM_MODEL_FLOW_H
#define SIM_MODEL_FLOW_H

#include "sim/load/program.h"

enum { NONE = -1 };

typedef struct basic_block {
    int first, end;  /* indices of instructions */
    int next[2];     /* blocks, or NONE */
    int loop;        /* the innermost that holds it, or NONE */
    bool is_reached; /* from the entry, by branches alone */
} basic_block;

typedef struct loop {
    int header, parent, depth;
    int instructions; /* with those of its inner loops */
    bool has_inner;
    bool only_polls; /* it has no matrix instruction, and only coherent accesses */
} loop;

typedef struct flow_graph {
    const sim_program *program;
    basic_block *blocks;
    loop *loops;
    int *block_of; /* by instruction */
    int block_count, loop_count;
    bool has_jumps;
} flow_graph;

/* Returns false if there is no memory. The graph is to be freed either way. */
bool lki_build_flow_graph(const sim_program *program, flow_graph *graph);
void lki_free_flow_graph(flow_graph *graph);

static inline bool is_in_loop(const flow_graph *graph, int block, int outer)
{
    int inner = graph->blocks[block].loop;
    while (inner != NONE && inner != outer)
        inner = graph->loops[inner].parent;
    return inner == outer;
}

#endif
