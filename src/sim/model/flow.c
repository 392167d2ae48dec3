#include "sim/model/flow.h"

#include <stdlib.h>

static bool ends_block(const instruction *which)
{
    return which->flow == BRANCHES || which->flow == JUMPS || which->flow == ENDS;
}

static void number_blocks(flow_graph *graph)
{
    const sim_program *program = graph->program;
    int *starts = graph->block_of;
    starts[0] = starts[program->entry - program->instructions] = 1;
    for (size_t i = 0; i < program->count; i++) {
        const instruction *at = &program->instructions[i];
        starts[i + 1] |= ends_block(at);
        if (at->flow == BRANCHES && at->immediate >= 0)
            starts[at->immediate] = 1;
        graph->has_jumps |= at->flow == JUMPS;
    }
    for (size_t i = 0; i < program->count; i++) {
        graph->block_count += starts[i];
        graph->block_of[i] = graph->block_count - 1;
    }
}

/* A jump that keeps its return address is a call, and comes back. */
static void link_blocks(flow_graph *graph)
{
    const sim_program *program = graph->program;
    for (int i = 0, first = 0; i < (int)program->count; i++) {
        int number = graph->block_of[i];
        if (i + 1 < (int)program->count && graph->block_of[i + 1] == number)
            continue;
        const instruction *last = &program->instructions[i];
        bool falls = last->flow == BRANCHES ? is_register(last->from[0])
                     : last->flow == JUMPS  ? is_register(last->to[0])
                                            : last->flow != ENDS;
        bool branches = last->flow == BRANCHES && last->immediate >= 0;
        graph->blocks[number] = (basic_block){
            .first = first,
            .end = i + 1,
            .next = {falls ? number + 1 : NONE, branches ? graph->block_of[last->immediate] : NONE},
            .loop = NONE};
        first = i + 1;
    }
}

/* An edge is numbered twice its source block, plus its place in `next`. */
typedef struct search {
    int *entered, *left; /* when the depth-first search did so; zero before */
    int *order;          /* the blocks, as it entered them */
    int *first_edge_in, *next_edge_in, *stack, *visitor;
    int reached;
} search;

static void search_from_entry(flow_graph *graph, search *found)
{
    const sim_program *program = graph->program;
    int clock = 0, depth = 0;
    found->stack[depth++] = graph->block_of[program->entry - program->instructions];
    while (depth) {
        int at = found->stack[depth - 1], unseen = NONE;
        basic_block *block = &graph->blocks[at];
        if (!block->is_reached) {
            block->is_reached = true;
            found->entered[found->order[found->reached++] = at] = ++clock;
            for (int i = 0; i < 2; i++)
                if (block->next[i] != NONE) {
                    found->next_edge_in[2 * at + i] = found->first_edge_in[block->next[i]];
                    found->first_edge_in[block->next[i]] = 2 * at + i + 1;
                }
        }
        for (int i = 0; i < 2; i++)
            if (block->next[i] != NONE && !graph->blocks[block->next[i]].is_reached)
                unseen = block->next[i];
        if (unseen == NONE)
            found->left[found->stack[--depth]] = ++clock;
        else
            found->stack[depth++] = unseen;
    }
}

static bool descends_from(const search *found, int block, int ancestor)
{
    return found->entered[block] >= found->entered[ancestor] &&
           found->left[block] <= found->left[ancestor];
}

/* Lists the header's descendants that lead back to it, after the header itself. Returns how many
 * blocks that makes, or zero if none leads back. */
static int list_body(search *found, int header)
{
    int count = 0;
    bool leads_back = false;
    found->visitor[found->stack[count++] = header] = header + 1;
    for (int i = 0; i < count; i++)
        for (int edge = found->first_edge_in[found->stack[i]]; edge;
             edge = found->next_edge_in[edge - 1]) {
            int from = (edge - 1) / 2;
            if (!descends_from(found, from, header))
                continue;
            leads_back = true;
            if (found->visitor[from] != header + 1)
                found->visitor[found->stack[count++] = from] = header + 1;
        }
    return leads_back ? count : 0;
}

static bool does_more_than_poll(const instruction *which)
{
    return which->traits & IS_MATRIX || (which->traits & IS_ACCESS && !which->memory.is_scoped &&
                                         which->memory.action != ATOMIC);
}

/* An outer loop's header is entered first, so inner loops overwrite its claim on their blocks. */
static void find_loops(flow_graph *graph, search *found)
{
    for (int i = 0; i < found->reached; i++) {
        int header = found->order[i], count = list_body(found, header);
        if (!count)
            continue;
        int parent = graph->blocks[header].loop;
        loop *made = &graph->loops[graph->loop_count];
        *made = (loop){.header = header, .parent = parent, .only_polls = true};
        if (parent != NONE) {
            made->depth = graph->loops[parent].depth + 1;
            graph->loops[parent].has_inner = true;
        }
        for (int member = 0; member < count; member++) {
            basic_block *block = &graph->blocks[found->stack[member]];
            block->loop = graph->loop_count;
            made->instructions += block->end - block->first;
            for (int at = block->first; at < block->end; at++)
                made->only_polls &= !does_more_than_poll(&graph->program->instructions[at]);
        }
        graph->loop_count++;
    }
}

bool lki_build_flow_graph(const sim_program *program, flow_graph *graph)
{
    *graph = (flow_graph){.program = program, .block_of = calloc(program->count + 1, sizeof(int))};
    if (!graph->block_of)
        return false;
    number_blocks(graph);
    size_t count = (size_t)graph->block_count + 1;
    graph->blocks = calloc(count, sizeof *graph->blocks);
    graph->loops = calloc(count, sizeof *graph->loops);
    int *room = calloc(8 * count, sizeof *room);
    bool has_memory = graph->blocks && graph->loops && room;
    if (has_memory) {
        search found = {.entered = room,
                        .left = room + count,
                        .order = room + 2 * count,
                        .first_edge_in = room + 3 * count,
                        .stack = room + 4 * count,
                        .visitor = room + 5 * count,
                        .next_edge_in = room + 6 * count};
        link_blocks(graph);
        search_from_entry(graph, &found);
        find_loops(graph, &found);
    }
    free(room);
    return has_memory;
}

void lki_free_flow_graph(flow_graph *graph)
{
    free(graph->blocks);
    free(graph->loops);
    free(graph->block_of);
}
