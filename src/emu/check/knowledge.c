#include "emu/check/knowledge.h"

#include "runtime/grow.h"

typedef struct node {
    knowledge older, newer;
    uint32_t references;
    uint32_t search; /* the latest that came by */
    knowledge next;  /* the same block's release that this search found before; or a free node */
    release stated;
} node;

static void retain(knowledge_graph *graph, knowledge value)
{
    if (value)
        graph->nodes[value].references++;
}

static void drop_into(knowledge_graph *graph, knowledge value, knowledge *dead)
{
    if (value && --graph->nodes[value].references == 0) {
        graph->nodes[value].next = *dead;
        *dead = value;
    }
}

/* A chain may be a million nodes long, so the dead ones wait in a list, and not on the stack. */
void lki_hold(knowledge_graph *graph, knowledge *holder, knowledge value)
{
    knowledge dead = 0;
    retain(graph, value);
    drop_into(graph, *holder, &dead);
    *holder = value;
    while (dead) {
        knowledge freed = dead;
        node *gone = &graph->nodes[freed];
        dead = gone->next;
        drop_into(graph, gone->older, &dead);
        drop_into(graph, gone->newer, &dead);
        gone->next = graph->first_free;
        graph->first_free = freed;
    }
}

static void hold_new(knowledge_graph *graph, knowledge *holder, node fields)
{
    knowledge added = graph->first_free;
    if (added) {
        graph->first_free = graph->nodes[added].next;
    } else if (graph->count + 1 < UINT32_MAX &&
               MAKE_ROOM(graph->nodes, graph->count + 1, graph->capacity)) {
        added = (knowledge)++graph->count;
    } else {
        graph->lacks_memory = true;
        return;
    }
    graph->nodes[added] = fields;
    retain(graph, fields.older);
    retain(graph, fields.newer);
    lki_hold(graph, holder, added);
}

void lki_hold_release(knowledge_graph *graph, knowledge *holder, release stated, knowledge known)
{
    hold_new(graph, holder, (node){.older = known, .stated = stated});
}

void lki_learn(knowledge_graph *graph, knowledge *holder, knowledge newer)
{
    knowledge older = *holder;
    if (!newer || older == newer || (older && graph->nodes[older].newer == newer))
        return;
    node added = graph->nodes[newer];
    if (!older || added.older == older)
        lki_hold(graph, holder, newer);
    else if (added.newer)
        hold_new(graph, holder, (node){.older = older, .newer = newer});
    /* A release has a link to spare, so a copy of it serves as the join, and it can be freed. */
    else if (graph->nodes[older].stated.clock != added.stated.clock ||
             graph->nodes[older].newer != added.older)
        hold_new(graph, holder,
                 (node){.older = older, .newer = added.older, .stated = added.stated});
}

static bool covers(const checker *self, release stated, record earlier)
{
    uint64_t clock = clock_of(earlier);
    int apart = thread_of(earlier) ^ (int)stated.thread;
    return clock < stated.barrier_clock ||
           (apart >> self->wave_shift == 0 && clock < stated.wave_clock) ||
           (apart == 0 && clock < stated.clock);
}

static void plan_visit(knowledge_graph *graph, knowledge value)
{
    if (!value || graph->nodes[value].search == graph->search)
        return;
    if (!MAKE_ROOM(graph->unvisited, graph->unvisited_count, graph->unvisited_capacity)) {
        graph->lacks_memory = true;
        return;
    }
    graph->nodes[value].search = graph->search;
    graph->unvisited[graph->unvisited_count++] = value;
}

static void file_release(knowledge_graph *graph, uint64_t block, knowledge value)
{
    void **first = lki_map_slot(&graph->releases_by_block, block + 1);
    if (!first) {
        graph->lacks_memory = true;
        return;
    }
    graph->nodes[value].next = (knowledge)(uintptr_t)*first;
    *first = (void *)(uintptr_t)value;
}

bool lki_knows_of(knowledge_graph *graph, const checker *self, knowledge root, record earlier)
{
    if (root != graph->root) {
        lki_hold(graph, &graph->root, root);
        graph->search++;
        graph->unvisited_count = 0;
        lki_map_clear(&graph->releases_by_block, false);
        plan_visit(graph, root);
    }
    uint64_t writer = lki_block_at_clock(self, clock_of(earlier));
    for (knowledge each = (knowledge)(uintptr_t)lki_map_get(&graph->releases_by_block, writer + 1);
         each; each = graph->nodes[each].next)
        if (covers(self, graph->nodes[each].stated, earlier))
            return true;
    while (graph->unvisited_count) {
        knowledge each = graph->unvisited[--graph->unvisited_count];
        node visited = graph->nodes[each];
        plan_visit(graph, visited.older);
        plan_visit(graph, visited.newer);
        if (!visited.stated.clock)
            continue;
        uint64_t block = lki_block_at_clock(self, visited.stated.clock);
        file_release(graph, block, each);
        if (block == writer && covers(self, visited.stated, earlier))
            return true;
    }
    return false;
}

void lki_free_graph(knowledge_graph *graph)
{
    lki_map_clear(&graph->releases_by_block, false);
    free(graph->unvisited);
    free(graph->nodes);
}
