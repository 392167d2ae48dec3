/* Graphs of work. */
#ifndef EXEC_GRAPH_H
#define EXEC_GRAPH_H

#include "exec/work.h"

typedef struct node_list {
    hip_node **nodes;
    size_t count, capacity;
} node_list;

struct hip_node {
    hip_graph *graph;
    work job;
    host_frames added_at; /* for reports */
    node_list after;
    size_t index; /* among its graph's nodes */
};

struct hip_graph {
    node_list all;
};

bool has_node(const node_list *list, const hip_node *node);
/* Adds those that the list lacks. */
hip_error add_nodes(node_list *list, hip_node *const *nodes, size_t count);
/* Takes over the work's arguments if it succeeds. */
hip_error add_work(hip_graph *graph, work *job, hip_node *const *after, size_t count,
                   hip_node **added);
void free_graph(hip_graph *graph);

HIP_API hipGraphCreate(hip_graph **graph, unsigned flags);

#endif
