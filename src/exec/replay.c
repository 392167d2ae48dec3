/* Runs graphs. A runnable graph is a copy whose nodes each follow those that they depend on. */
#include "exec/capture.h"

#include <stdlib.h>

/* A node waits on the stack until all that it depends on have been copied. */
typedef struct visit {
    const hip_node *node;
    size_t next_dependency;
} visit;

static hip_error copy_node(hip_graph *runnable, const hip_node *node, hip_node **copies)
{
    work job = node->job;
    if (job.arguments) {
        DEMAND(job.arguments = malloc(job.argument_bytes + 1), hipErrorOutOfMemory);
        memcpy(job.arguments, node->job.arguments, job.argument_bytes);
    }
    hip_error error =
        add_work(runnable, &job, node->after.nodes, node->after.count, &copies[node->index]);
    free(job.arguments);
    PASS(error);
    hip_node *copy = copies[node->index];
    copy->added_at = node->added_at;
    for (size_t i = 0; i < node->after.count; i++)
        copy->after.nodes[i] = copies[node->after.nodes[i]->index];
    return hipSuccess;
}

static hip_error copy_in_order(hip_graph *runnable, const hip_graph *graph, hip_node **copies,
                               visit *stack)
{
    for (size_t i = 0; i < graph->all.count; i++) {
        stack[0] = (visit){graph->all.nodes[i], 0};
        for (size_t depth = !copies[i]; depth;) {
            visit *top = &stack[depth - 1];
            if (top->next_dependency == top->node->after.count) {
                PASS(copy_node(runnable, top->node, copies));
                depth--;
                continue;
            }
            const hip_node *earlier = top->node->after.nodes[top->next_dependency++];
            if (copies[earlier->index])
                continue;
            VALID(depth < graph->all.count); /* Only a cycle goes deeper. */
            stack[depth++] = (visit){earlier, 0};
        }
    }
    return hipSuccess;
}

HIP_API hipGraphInstantiateWithFlags(hip_graph **made, hip_graph *graph, unsigned long long flags)
{
    ENTER();
    VALID(made && is_handle(GRAPH, graph) && flags < 16);
    hip_graph *runnable = new_handle(RUNNABLE_GRAPH, sizeof *runnable);
    DEMAND(runnable, hipErrorOutOfMemory);
    hip_node **copies = (hip_node **)calloc(graph->all.count + 1, sizeof *copies);
    visit *stack = calloc(graph->all.count + 1, sizeof *stack);
    hip_error error =
        copies && stack ? copy_in_order(runnable, graph, copies, stack) : fail(hipErrorOutOfMemory);
    free((void *)copies);
    free(stack);
    if (error)
        free_graph(runnable);
    else
        *made = runnable;
    return error;
}

HIP_API hipGraphInstantiate(hip_graph **made, hip_graph *graph, hip_node **failed, char *log,
                            size_t log_bytes)
{
    if (failed)
        *failed = NULL;
    if (log && log_bytes)
        *log = '\0';
    return hipGraphInstantiateWithFlags(made, graph, 0);
}

HIP_API hipGraphExecDestroy(hip_graph *runnable)
{
    ENTER();
    VALID(is_handle(RUNNABLE_GRAPH, runnable));
    free_graph(runnable);
    return hipSuccess;
}

HIP_API hipGraphUpload(hip_graph *runnable, hip_stream *stream)
{
    ENTER();
    VALID(is_handle(RUNNABLE_GRAPH, runnable));
    return find_stream(&stream);
}

/* Under checking, each branch has a stream of its own, so that branches race as they could on a
 * GPU. */
typedef struct finished_node {
    lk_stream *branch; /* NULL once a later node has taken it over */
    lk_event *mark;
} finished_node;

static hip_error run_on_a_branch(const hip_node *node, lk_stream *origin, finished_node *done)
{
    finished_node *own = &done[node->index];
    for (size_t i = 0; i < node->after.count && !own->branch; i++) {
        finished_node *earlier = &done[node->after.nodes[i]->index];
        own->branch = earlier->branch;
        earlier->branch = NULL;
    }
    if (!own->branch) {
        PASS(error_of(lk_stream_create(the.device, &own->branch)));
        PASS(order_after(own->branch, origin));
    }
    for (size_t i = 0; i < node->after.count; i++)
        PASS(error_of(lk_stream_wait(own->branch, done[node->after.nodes[i]->index].mark)));
    lki_emu_device(the.device)->replayed_call = &node->added_at;
    hip_error error = run_work(own->branch, &node->job);
    lki_emu_device(the.device)->replayed_call = NULL;
    PASS(error);
    PASS(error_of(lk_event_create(the.device, &own->mark)));
    return error_of(lk_event_record(own->mark, own->branch));
}

static hip_error run_checked(const node_list *all, lk_stream *origin)
{
    finished_node *done = calloc(all->count + 1, sizeof *done);
    DEMAND(done, hipErrorOutOfMemory);
    hip_error error = hipSuccess;
    for (size_t i = 0; i < all->count && !error; i++)
        error = run_on_a_branch(all->nodes[i], origin, done);
    for (size_t i = 0; i < all->count; i++) {
        if (done[i].branch && !error)
            error = order_after(origin, done[i].branch);
        lk_stream_destroy(done[i].branch);
        lk_event_destroy(done[i].mark);
    }
    free(done);
    return error;
}

HIP_API hipGraphLaunch(hip_graph *runnable, hip_stream *stream)
{
    ENTER();
    VALID(is_handle(RUNNABLE_GRAPH, runnable));
    PASS(find_stream(&stream));
    if (stream->capture)
        return explain(hipErrorNotSupported, "a graph cannot be captured into another");
    PASS(begin_work(stream));
    if (the.checks)
        return run_checked(&runnable->all, stream->queue);
    for (size_t i = 0; i < runnable->all.count; i++)
        PASS(run_work(stream->queue, &runnable->all.nodes[i]->job));
    return hipSuccess;
}
