/* Builds graphs node by node. */
#include "exec/graph.h"

#include "emu/locations.h"
#include "exec/modules.h"
#include "runtime/grow.h"

bool has_node(const node_list *list, const hip_node *node)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->nodes[i] == node)
            return true;
    return false;
}

hip_error add_nodes(node_list *list, hip_node *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        DEMAND(MAKE_ROOM(list->nodes, list->count, list->capacity), hipErrorOutOfMemory);
        if (!has_node(list, nodes[i]))
            list->nodes[list->count++] = nodes[i];
    }
    return hipSuccess;
}

static void free_node(hip_node *node)
{
    free(node->job.arguments);
    free((void *)node->after.nodes);
    free_handle(node);
}

hip_error add_work(hip_graph *graph, work *job, hip_node *const *after, size_t count,
                   hip_node **added)
{
    DEMAND(MAKE_ROOM(graph->all.nodes, graph->all.count, graph->all.capacity), hipErrorOutOfMemory);
    hip_node *node = new_handle(NODE, sizeof *node);
    DEMAND(node, hipErrorOutOfMemory);
    hip_error error = add_nodes(&node->after, after, count);
    if (error) {
        free_node(node);
        return error;
    }
    node->graph = graph;
    node->job = *job;
    node->index = graph->all.count++;
    if (the.checks)
        lki_capture_frames(&node->added_at, NULL);
    job->arguments = NULL;
    *added = graph->all.nodes[node->index] = node;
    return hipSuccess;
}

void free_graph(hip_graph *graph)
{
    for (size_t i = 0; i < graph->all.count; i++)
        free_node(graph->all.nodes[i]);
    free((void *)graph->all.nodes);
    free_handle(graph);
}

HIP_API hipGraphCreate(hip_graph **graph, unsigned flags)
{
    ENTER();
    VALID(graph && !flags);
    DEMAND(*graph = new_handle(GRAPH, sizeof **graph), hipErrorOutOfMemory);
    return hipSuccess;
}

HIP_API hipGraphDestroy(hip_graph *graph)
{
    ENTER();
    VALID(is_handle(GRAPH, graph));
    free_graph(graph);
    return hipSuccess;
}

static bool are_nodes_of(const hip_graph *graph, hip_node *const *nodes, size_t count)
{
    bool are = is_handle(GRAPH, graph) && (nodes || !count);
    for (size_t i = 0; are && i < count; i++)
        are = is_handle(NODE, nodes[i]) && nodes[i]->graph == graph;
    return are;
}

static hip_error add_checked(hip_node **node, hip_graph *graph, hip_node *const *after,
                             size_t count, work *job)
{
    hip_error error = node && are_nodes_of(graph, after, count)
                          ? add_work(graph, job, after, count, node)
                          : fail(hipErrorInvalidValue);
    free(job->arguments);
    return error;
}

HIP_API hipGraphAddEmptyNode(hip_node **node, hip_graph *graph, hip_node *const *after,
                             size_t count)
{
    ENTER();
    return add_checked(node, graph, after, count, &(work){0});
}

HIP_API hipGraphAddKernelNode(hip_node **node, hip_graph *graph, hip_node *const *after,
                              size_t count, const hip_kernel_node *kernel)
{
    ENTER();
    VALID(kernel);
    launch_work launch = {(hip_function *)kernel->function, kernel->grid, kernel->block,
                          kernel->shared_bytes};
    if (!is_handle(FUNCTION, kernel->function))
        PASS(find_registered_function(kernel->function, &launch.function));
    work job;
    PASS(plan_launch(&job, launch, kernel->parameters, kernel->extra));
    return add_checked(node, graph, after, count, &job);
}

HIP_API hipGraphAddMemcpyNode(hip_node **node, hip_graph *graph, hip_node *const *after,
                              size_t count, const hip_copy_3d *copy)
{
    ENTER();
    work job;
    PASS(plan_copy_3d(&job, copy));
    return add_checked(node, graph, after, count, &job);
}

HIP_API hipGraphAddMemcpyNode1D(hip_node **node, hip_graph *graph, hip_node *const *after,
                                size_t count, void *to, const void *from, size_t bytes, int kind)
{
    ENTER();
    work job;
    PASS(plan_copy(&job, to, from, bytes, kind));
    return add_checked(node, graph, after, count, &job);
}

HIP_API hipGraphAddMemsetNode(hip_node **node, hip_graph *graph, hip_node *const *after,
                              size_t count, const hip_fill_node *fill)
{
    ENTER();
    work job;
    PASS(plan_fill(&job, fill));
    return add_checked(node, graph, after, count, &job);
}

HIP_API hipGraphAddHostNode(hip_node **node, hip_graph *graph, hip_node *const *after, size_t count,
                            const hip_host_node *host)
{
    ENTER();
    VALID(host && host->function);
    return add_checked(
        node, graph, after, count,
        &(work){.kind = HOST_CALL, .host = {.function = host->function, .data = host->data}});
}

HIP_API hipGraphAddDependencies(hip_graph *graph, hip_node *const *from, hip_node *const *to,
                                size_t count)
{
    ENTER();
    VALID(are_nodes_of(graph, from, count) && are_nodes_of(graph, to, count));
    for (size_t i = 0; i < count; i++) {
        VALID(from[i] != to[i] && !has_node(&to[i]->after, from[i]));
        PASS(add_nodes(&to[i]->after, &from[i], 1));
    }
    return hipSuccess;
}

HIP_API hipGraphGetNodes(hip_graph *graph, hip_node **nodes, size_t *count)
{
    ENTER();
    VALID(is_handle(GRAPH, graph) && count);
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < graph->all.count ? graph->all.nodes[i] : NULL;
    *count = nodes && *count < graph->all.count ? *count : graph->all.count;
    return hipSuccess;
}
