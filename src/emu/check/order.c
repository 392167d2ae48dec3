/* The order that fences and atomics give.
 *
 * A fence makes a release: a statement of which accesses lie behind it. An atomic write hands the
 * thread's latest release to its address, an atomic read picks up what is there, and the next fence
 * makes it known. Knowledge is a graph of releases and joins that shares its parts, so passing it
 * on costs one node however many blocks it speaks of. */
#include "emu/check/checker.h"

#include "runtime/grow.h"

typedef struct knowledge {
    struct knowledge *older, *newer;
    bool is_release;
    int thread;
    uint64_t block, clock, barrier_clock, wave_clock;
    uint64_t search;              /* the latest that came by */
    struct knowledge *same_block; /* found by that search */
    struct knowledge *allocated_before;
} knowledge;

enum { WITHIN_BLOCK, BEYOND_BLOCK };

/* What the atomic writes to one address have released. */
typedef struct channel {
    knowledge *held[2];
    uint64_t block; /* to which held[WITHIN_BLOCK] applies */
} channel;

/* A search walks the graph only as far as it must, and the next with the same root goes on from
 * there, so one block can look at the results of N others in O(N). */
typedef struct order {
    knowledge *last_allocated;
    lki_map channels;
    knowledge *root;
    uint64_t search;
    knowledge **unvisited;
    size_t unvisited_count, unvisited_capacity;
    lki_map releases_by_block;
} order;

static void *zeroed(emu_block *block, size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory) {
        lki_out_of_memory(block->launch, "the checker");
        block->abandoned = true;
    }
    return memory;
}

static knowledge *new_node(emu_block *block, knowledge fields)
{
    order *graph = block->launch->checker->order;
    knowledge *node = zeroed(block, sizeof *node);
    if (node) {
        *node = fields;
        node->allocated_before = graph->last_allocated;
        graph->last_allocated = node;
    }
    return node;
}

static knowledge *join(emu_block *block, knowledge *older, knowledge *newer)
{
    if (!newer || older == newer || (older && older->newer == newer))
        return older;
    if (!older || newer->older == older)
        return newer;
    return new_node(block, (knowledge){.older = older, .newer = newer});
}

static thread_order *running_thread(emu_block *block)
{
    checker *self = block->launch->checker;
    if (!self->order)
        self->order = zeroed(block, sizeof *self->order);
    if (self->order && !block->check->threads)
        block->check->threads =
            zeroed(block, (size_t)block->visible.threads * sizeof(thread_order));
    if (!block->check->threads)
        lki_abandon();
    return &block->check->threads[lk_emu_running.lane->thread];
}

static int reach_of(lk_scope scope)
{
    return scope == LK_SCOPE_BLOCK ? WITHIN_BLOCK : BEYOND_BLOCK;
}

void lki_check_acquire(emu_block *block, lk_scope scope)
{
    thread_order *mine = running_thread(block);
    for (int i = 0; i <= reach_of(scope); i++) {
        mine->known = join(block, mine->known, mine->read[i]);
        mine->read[i] = NULL;
    }
}

void lki_check_release(emu_block *block, lk_scope scope)
{
    checker *self = block->launch->checker;
    thread_order *mine = running_thread(block);
    int reach = reach_of(scope), thread = lk_emu_running.lane->thread;
    knowledge *release = new_node(
        block, (knowledge){.older = mine->known,
                           .is_release = true,
                           .thread = thread,
                           .block = block->number,
                           .clock = ++self->clock,
                           .barrier_clock = block->check->barrier_clock,
                           .wave_clock = block->check->wave_clocks[thread >> self->wave_shift]});
    for (int i = 0; i <= reach; i++)
        mine->released[i] = release;
}

void lki_order_atomic(emu_block *block, const lki_atomic *atomic)
{
    order *graph = block->launch->checker->order;
    if (!graph)
        return;
    thread_order *mine = running_thread(block);
    channel *at = lki_map_get(&graph->channels, (uintptr_t)atomic->address);
    if (!at) {
        if (atomic->op == LKI_ATOMIC_LOAD || !mine->released[WITHIN_BLOCK])
            return;
        void **slot = lki_map_slot(&graph->channels, (uintptr_t)atomic->address);
        if (!slot || !(at = *slot = zeroed(block, sizeof *at))) {
            lki_out_of_memory(block->launch, "the checker");
            lki_abandon();
        }
    }
    bool own = at->block == block->number;
    int reach = reach_of(atomic->scope);
    for (int i = own ? WITHIN_BLOCK : BEYOND_BLOCK; i <= reach && atomic->op != LKI_ATOMIC_STORE;
         i++)
        mine->read[i] = join(block, mine->read[i], at->held[i]);
    if (atomic->op == LKI_ATOMIC_LOAD)
        return;
    /* A store starts anew, while a read-modify-write passes on what it found. */
    if (atomic->op == LKI_ATOMIC_STORE)
        *at = (channel){0};
    if (!own)
        at->held[WITHIN_BLOCK] = NULL;
    at->block = block->number;
    for (int i = 0; i <= reach; i++)
        at->held[i] = join(block, at->held[i], mine->released[i]);
}

void lki_share_order(emu_block *block, int first, int count)
{
    thread_order *threads = block->check->threads, all = {0};
    if (!threads)
        return;
    for (int t = first; t < first + count; t++) {
        const thread_order *one = &threads[t], *previous = t > first ? one - 1 : &all;
        if (one->known != previous->known)
            all.known = join(block, all.known, one->known);
        for (int i = 0; i < 2; i++) {
            if (one->read[i] != previous->read[i])
                all.read[i] = join(block, all.read[i], one->read[i]);
            if (one->released[i] != previous->released[i])
                all.released[i] = join(block, all.released[i], one->released[i]);
        }
    }
    for (int t = first; t < first + count; t++)
        threads[t] = all;
}

uint64_t lki_block_at_clock(const checker *self, uint64_t clock)
{
    size_t low = 0, high = self->run_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(self->runs[middle].start <= clock ? &low : &high) = middle;
    }
    return self->runs[low].block;
}

static bool covers(const checker *self, const knowledge *release, record earlier)
{
    uint64_t clock = clock_of(earlier);
    int apart = thread_of(earlier) ^ release->thread;
    return clock < release->barrier_clock ||
           (apart >> self->wave_shift == 0 && clock < release->wave_clock) ||
           (apart == 0 && clock < release->clock);
}

static void plan_visit(emu_block *block, order *graph, knowledge *node)
{
    if (!node || node->search == graph->search)
        return;
    if (!MAKE_ROOM(graph->unvisited, graph->unvisited_count, graph->unvisited_capacity)) {
        lki_out_of_memory(block->launch, "the checker");
        lki_abandon();
    }
    node->search = graph->search;
    graph->unvisited[graph->unvisited_count++] = node;
}

bool lki_is_ordered_by_fences(emu_block *block, record earlier, int thread)
{
    checker *self = block->launch->checker;
    order *graph = self->order;
    if (block->launch->engine->runs_in_step)
        thread &= -block->launch->arch->wave_size;
    knowledge *root = block->check->threads ? block->check->threads[thread].known : NULL;
    if (block->abandoned) /* the graph lacks what there was no memory for */
        return true;
    if (!root)
        return false;
    if (root != graph->root) {
        graph->root = root;
        graph->search++;
        graph->unvisited_count = 0;
        lki_map_clear(&graph->releases_by_block, false);
        plan_visit(block, graph, root);
    }
    uint64_t writer = lki_block_at_clock(self, clock_of(earlier));
    for (knowledge *node = lki_map_get(&graph->releases_by_block, writer + 1); node;
         node = node->same_block)
        if (covers(self, node, earlier))
            return true;
    while (graph->unvisited_count) {
        knowledge *node = graph->unvisited[--graph->unvisited_count];
        plan_visit(block, graph, node->older);
        plan_visit(block, graph, node->newer);
        if (node->is_release) {
            void **found = lki_map_slot(&graph->releases_by_block, node->block + 1);
            if (!found) {
                lki_out_of_memory(block->launch, "the checker");
                lki_abandon();
            }
            node->same_block = *found;
            *found = node;
        }
        if (node->is_release && node->block == writer && covers(self, node, earlier))
            return true;
    }
    return false;
}

void lki_free_order(checker *self)
{
    order *graph = self->order;
    if (!graph)
        return;
    while (graph->last_allocated) {
        knowledge *node = graph->last_allocated;
        graph->last_allocated = node->allocated_before;
        free(node);
    }
    lki_map_clear(&graph->channels, true);
    lki_map_clear(&graph->releases_by_block, false);
    free((void *)graph->unvisited);
    free(graph);
}
