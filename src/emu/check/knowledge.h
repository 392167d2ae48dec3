/* Which accesses are known to lie behind a thread: a graph of releases and joins that shares its
 * parts, so that passing it on costs at most one node however many blocks it speaks of. Nodes are
 * small and counted, since a grid may have a fence in each of a million threads. */
#ifndef EMU_CHECK_KNOWLEDGE_H
#define EMU_CHECK_KNOWLEDGE_H

#include "emu/check/checker.h"

/* A fence's statement of what lies behind it: its thread's accesses before `clock`, its wave's
 * before `wave_clock`, and its block's before `barrier_clock`. A clock of zero states nothing. */
typedef struct __attribute__((packed)) release {
    uint64_t clock : CLOCK_BITS, wave_clock : CLOCK_BITS, barrier_clock : CLOCK_BITS;
    uint64_t thread : THREAD_BITS;
} release;

/* A search walks the graph only as far as it must, and the next with the same root goes on from
 * there, so one block can look at the results of N others in O(N). */
typedef struct knowledge_graph {
    struct node *nodes;
    size_t count, capacity;
    knowledge first_free, root;
    uint32_t search;
    knowledge *unvisited;
    size_t unvisited_count, unvisited_capacity;
    lki_map releases_by_block;
    bool lacks_memory;
} knowledge_graph;

/* A holder is a variable that counts as a reference to its node. */
void lki_hold(knowledge_graph *graph, knowledge *holder, knowledge value);
/* Adds to what the holder knows. */
void lki_learn(knowledge_graph *graph, knowledge *holder, knowledge newer);
/* Gives the holder a new release, with all that `known` knows behind it. */
void lki_hold_release(knowledge_graph *graph, knowledge *holder, release stated, knowledge known);

bool lki_knows_of(knowledge_graph *graph, const checker *self, knowledge root, record earlier);
void lki_free_graph(knowledge_graph *graph);

#endif
