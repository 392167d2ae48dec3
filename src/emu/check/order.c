/* The order that fences and atomics give.
 *
 * A fence makes a release: a statement of which accesses lie behind it. An atomic write hands the
 * thread's latest release to its address, an atomic read picks up what is there, and the next fence
 * makes it known. */
#include "emu/check/knowledge.h"
#include "runtime/grow.h"

enum { WITHIN_BLOCK, BEYOND_BLOCK };

/* What the atomic writes to one address have released. */
typedef struct channel {
    knowledge held[2];
    uint64_t block; /* to which held[WITHIN_BLOCK] applies */
} channel;

typedef struct order {
    knowledge_graph graph;
    channel *channels;
    size_t channel_count, channel_capacity;
    lki_map channel_numbers; /* by address, counted from 1 */
} order;

static void stop_if(emu_block *block, bool lacks_memory)
{
    if (lacks_memory) {
        lki_out_of_memory(block->launch, "the checker");
        block->abandoned = true;
    }
}

static thread_order *running_thread(emu_block *block)
{
    checker *self = block->launch->checker;
    if (!self->order)
        self->order = calloc(1, sizeof *self->order);
    if (self->order && !block->check->threads)
        block->check->threads = calloc((size_t)block->visible.threads, sizeof(thread_order));
    if (!block->check->threads) {
        lki_out_of_memory(block->launch, "the checker");
        lki_abandon();
    }
    return &block->check->threads[lk_emu_running.lane->thread];
}

static int reach_of(lk_scope scope)
{
    return scope == LK_SCOPE_BLOCK ? WITHIN_BLOCK : BEYOND_BLOCK;
}

void lki_check_acquire(emu_block *block, lk_scope scope)
{
    thread_order *mine = running_thread(block);
    knowledge_graph *graph = &block->launch->checker->order->graph;
    for (int i = 0; i <= reach_of(scope); i++) {
        lki_learn(graph, &mine->known, mine->read[i]);
        lki_hold(graph, &mine->read[i], 0);
    }
    stop_if(block, graph->lacks_memory);
}

void lki_check_release(emu_block *block, lk_scope scope)
{
    checker *self = block->launch->checker;
    thread_order *mine = running_thread(block);
    knowledge_graph *graph = &self->order->graph;
    int thread = lk_emu_running.lane->thread;
    release stated = {.clock = ++self->clock,
                      .wave_clock = block->check->wave_clocks[thread >> self->wave_shift],
                      .barrier_clock = block->check->barrier_clock,
                      .thread = (uint64_t)thread};
    lki_hold_release(graph, &mine->released[WITHIN_BLOCK], stated, mine->known);
    lki_hold(graph, &mine->released[reach_of(scope)], mine->released[WITHIN_BLOCK]);
    stop_if(block, graph->lacks_memory);
}

static channel *add_channel(emu_block *block, order *self, const void *address)
{
    void **slot = lki_map_slot(&self->channel_numbers, (uintptr_t)address);
    if (!slot || !MAKE_ROOM(self->channels, self->channel_count, self->channel_capacity)) {
        lki_out_of_memory(block->launch, "the checker");
        lki_abandon();
    }
    self->channels[self->channel_count++] = (channel){0};
    *slot = (void *)self->channel_count;
    return &self->channels[self->channel_count - 1];
}

void lki_order_atomic(emu_block *block, const lki_atomic *atomic)
{
    order *self = block->launch->checker->order;
    if (!self)
        return;
    knowledge_graph *graph = &self->graph;
    thread_order *mine = running_thread(block);
    size_t number = (size_t)lki_map_get(&self->channel_numbers, (uintptr_t)atomic->address);
    if (!number && (atomic->op == LKI_ATOMIC_LOAD || !mine->released[WITHIN_BLOCK]))
        return;
    channel *at = number ? &self->channels[number - 1] : add_channel(block, self, atomic->address);
    bool own = at->block == block->number, stores = atomic->op == LKI_ATOMIC_STORE;
    int reach = reach_of(atomic->scope);
    for (int i = own ? WITHIN_BLOCK : BEYOND_BLOCK; i <= reach && !stores; i++)
        lki_learn(graph, &mine->read[i], at->held[i]);
    if (atomic->op != LKI_ATOMIC_LOAD) {
        /* A store starts anew, while a read-modify-write passes on what it found. */
        if (stores)
            lki_hold(graph, &at->held[BEYOND_BLOCK], 0);
        if (stores || !own)
            lki_hold(graph, &at->held[WITHIN_BLOCK], 0);
        at->block = block->number;
        for (int i = 0; i <= reach; i++)
            lki_learn(graph, &at->held[i], mine->released[i]);
    }
    stop_if(block, graph->lacks_memory);
}

static void set_thread(knowledge_graph *graph, thread_order *thread, thread_order value)
{
    lki_hold(graph, &thread->known, value.known);
    for (int i = 0; i < 2; i++) {
        lki_hold(graph, &thread->read[i], value.read[i]);
        lki_hold(graph, &thread->released[i], value.released[i]);
    }
}

void lki_share_order(emu_block *block, int first, int count)
{
    const thread_order nothing = {0};
    thread_order *threads = block->check->threads, all = nothing;
    if (!threads)
        return;
    knowledge_graph *graph = &block->launch->checker->order->graph;
    for (int t = first; t < first + count; t++) {
        const thread_order *one = &threads[t], *previous = t > first ? one - 1 : &nothing;
        if (one->known != previous->known)
            lki_learn(graph, &all.known, one->known);
        for (int i = 0; i < 2; i++) {
            if (one->read[i] != previous->read[i])
                lki_learn(graph, &all.read[i], one->read[i]);
            if (one->released[i] != previous->released[i])
                lki_learn(graph, &all.released[i], one->released[i]);
        }
    }
    for (int t = first; t < first + count; t++)
        if (memcmp(&threads[t], &all, sizeof all) != 0)
            set_thread(graph, &threads[t], all);
    set_thread(graph, &all, nothing);
    stop_if(block, graph->lacks_memory);
}

void lki_forget_threads(emu_block *block)
{
    thread_order *threads = block->check->threads;
    for (int t = 0; threads && t < block->visible.threads; t++)
        set_thread(&block->launch->checker->order->graph, &threads[t], (thread_order){0});
    free(threads);
    block->check->threads = NULL;
}

bool lki_is_ordered_by_fences(emu_block *block, record earlier, int thread)
{
    checker *self = block->launch->checker;
    if (block->launch->engine->runs_in_step)
        thread &= -block->launch->arch->wave_size;
    knowledge root = block->check->threads ? block->check->threads[thread].known : 0;
    bool is_known = root && lki_knows_of(&self->order->graph, self, root, earlier);
    stop_if(block, root && self->order->graph.lacks_memory);
    /* An abandoned block's graph lacks what there was no memory for. */
    return is_known || block->abandoned;
}

void lki_free_order(checker *self)
{
    if (!self->order)
        return;
    lki_free_graph(&self->order->graph);
    lki_map_clear(&self->order->channel_numbers, false);
    free(self->order->channels);
    free(self->order);
}
