/* Shares a grid's blocks among host threads. A worker runs one block at a time, and takes on more
 * only while those it has are polling, since they may be waiting for a later block. */
#include "emu/launch.h"

#include "emu/check/check.h"
#include "emu/faults.h"
#include "emu/report.h"

#include <lanekit/convert.h>

#include <fenv.h>
#include <sched.h>

enum {
    MAX_WORKERS = 64,
    MAX_RESIDENT_BLOCKS = 512,
    IDLE_ROUNDS_BEFORE_ANOTHER_BLOCK = 4,
    IDLE_ROUNDS_OF_A_STALL = 256,
    STALE_POLLS_OF_A_STALL = 1 << 21,
};

typedef struct worker {
    emu_launch *launch;
    emu_block *resident, *spare;
    int resident_count;
    int borrowed;       /* clusters of the launch's spare room */
    uint64_t next, end; /* its batch of clusters */
    uint64_t idle_rounds, stale_polls;
    bool stalled, confirmed;
    uint64_t stall_epoch;
} worker;

int lki_host_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/* A permutation of 0 .. count - 1: one of the next power of two, applied until it lands inside. */
static uint64_t shuffled(uint64_t index, uint64_t count, uint64_t seed)
{
    int bits = lki_highest_bit(count) + 1;
    uint64_t mask = UINT64_MAX >> (64 - bits);
    do {
        for (uint64_t round = 1; round <= 3; round++) {
            index = (index * (lki_mix(seed, round) | 1) + lki_mix(~seed, round)) & mask;
            index ^= index >> (bits / 2 + 1);
        }
    } while (index >= count);
    return index;
}

static void shuffle_waves(emu_block *block, uint64_t seed)
{
    for (int i = 0; i < block->wave_count; i++) {
        uint32_t other = lk_random(lki_mix(seed, block->number), (uint64_t)i) % (uint32_t)(i + 1);
        block->wave_order[i] = block->wave_order[other];
        block->wave_order[other] = (uint8_t)i;
    }
}

static void start_block(emu_block *block, uint64_t number)
{
    const emu_launch *launch = block->launch;
    block->number = number;
    block->finished = block->at_cluster_barrier = false;
    block->cluster_barriers = 0;
    if (launch->settings.seed)
        shuffle_waves(block, launch->settings.seed);
    if (launch->checker)
        lki_check_block_start(block);
    launch->engine->start(block);
}

static void run_block(emu_block *block)
{
    lk_emu_running.block = &block->visible;
    if (block->check)
        lki_check_block_resume(block);
    block->launch->engine->run(block);
    lk_emu_running.block = NULL;
    if (block->fault.signal)
        lki_report_fault(block);
    if (block->abandoned)
        block->launch->stopped = true;
    else if (block->finished && block->check)
        lki_check_block_end(block);
}

void lki_leave_for_good(void)
{
    emu_block *block = lki_running_block();
    block->abandoned = true;
    block->launch->engine->leave(block);
}

static void admit_cluster(worker *self)
{
    emu_launch *launch = self->launch;
    if (self->next >= self->end && launch->next_cluster < launch->clusters) {
        self->next = atomic_fetch_add(&launch->next_cluster, launch->batch);
        self->end = self->next + launch->batch < launch->clusters ? self->next + launch->batch
                                                                  : launch->clusters;
    }
    if (self->next >= self->end)
        return;
    emu_block *peers[EMU_MAX_CLUSTER];
    int size = launch->cluster_blocks;
    for (int rank = 0; rank < size; rank++) {
        emu_block *block = peers[rank] =
            self->spare ? self->spare : launch->engine->acquire(launch);
        if (!block) {
            lki_out_of_memory(launch, "a block's stacks");
            return;
        }
        self->spare = self->spare ? block->next : NULL;
        block->next = self->resident;
        self->resident = block;
        self->resident_count++;
    }
    uint64_t index = self->next++, seed = launch->settings.seed;
    index = seed ? shuffled(index, launch->clusters, seed) : index;
    for (int turn = 0; turn < size; turn++) {
        int rank = seed ? (int)((seed + (uint64_t)turn) % (uint64_t)size) : turn;
        for (int other = 0; other < size; other++)
            peers[turn]->peers[(other + rank - turn + size) % size] = peers[other];
        start_block(peers[turn], index * (uint64_t)size + (uint64_t)rank);
    }
}

static bool cluster_has_finished(const emu_block *block)
{
    bool finished = true;
    for (int rank = 0; rank < block->launch->cluster_blocks; rank++)
        finished &= block->peers[rank]->finished;
    return finished;
}

/* Gives each resident block a turn. Returns whether any got on. */
static bool run_round(worker *self)
{
    bool progressed = false;
    for (emu_block **link = &self->resident; *link && !self->launch->stopped;) {
        emu_block *block = *link;
        block->progressed = false;
        block->stale_polls = 0;
        if (!block->finished)
            run_block(block);
        bool goes_on = !cluster_has_finished(block);
        progressed |= block->progressed || !goes_on;
        self->stale_polls += block->stale_polls;
        if (goes_on) {
            link = &block->next;
        } else {
            *link = block->next;
            block->next = self->spare;
            self->spare = block;
            self->resident_count--;
        }
    }
    return progressed;
}

/* It is a deadlock once every worker has made an idle round since any of them last changed state.
 */
static bool all_are_stalled(worker *self, bool stalled, bool leaving)
{
    emu_launch *launch = self->launch;
    pthread_mutex_lock(&launch->lock);
    launch->working -= leaving;
    if (stalled != self->stalled || leaving) {
        launch->stall_epoch++;
        launch->confirmed_stalled = 0;
    }
    if (self->stall_epoch != launch->stall_epoch) {
        self->stall_epoch = launch->stall_epoch;
        self->confirmed = false;
    } else if (!self->confirmed) {
        self->confirmed = true;
        launch->confirmed_stalled++;
    }
    self->stalled = stalled;
    bool all = stalled && launch->confirmed_stalled == launch->working;
    pthread_mutex_unlock(&launch->lock);
    return all;
}

/* The workers share the room for waiting blocks, so how many fit does not depend on their number.
 */
static void admit_another_cluster(worker *self)
{
    int room = self->launch->spare_room;
    while (room > 0 && !atomic_compare_exchange_weak(&self->launch->spare_room, &room, room - 1))
        continue;
    if (room > 0) {
        self->borrowed++;
        admit_cluster(self);
    }
}

static void release_block(emu_block *block)
{
    if (block->check)
        lki_check_block_release(block);
    block->launch->engine->release(block);
}

/* Another worker may need the stacks too. A checked launch has no other, and keeps its blocks. */
static void return_room(worker *self)
{
    emu_launch *launch = self->launch;
    while (self->borrowed && self->resident_count <= self->borrowed * launch->cluster_blocks) {
        for (int i = 0; i < launch->cluster_blocks && self->spare && !launch->checker; i++) {
            emu_block *block = self->spare;
            self->spare = block->next;
            release_block(block);
        }
        self->borrowed--;
        launch->spare_room++;
    }
}

static void after_idle_round(worker *self)
{
    emu_launch *launch = self->launch;
    if (++self->idle_rounds >= IDLE_ROUNDS_BEFORE_ANOTHER_BLOCK &&
        (self->next < self->end || launch->next_cluster < launch->clusters))
        admit_another_cluster(self);
    if (self->idle_rounds < IDLE_ROUNDS_OF_A_STALL || self->stale_polls < STALE_POLLS_OF_A_STALL)
        return;
    emu_block *waiting = self->resident;
    while (waiting->finished && waiting->next)
        waiting = waiting->next;
    if (all_are_stalled(self, true, false)) {
        launch->engine->report_deadlock(waiting);
        launch->stopped = true;
    }
    sched_yield();
}

static void release_blocks(emu_block *block)
{
    while (block) {
        emu_block *next = block->next;
        release_block(block);
        block = next;
    }
}

static void *work(void *argument)
{
    worker self = {.launch = argument};
    fault_stack stack;
    lki_fault_stack_begin(&stack);
    /* A GPU's rounding and subnormals do not depend on what the calling thread has set. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    while (!self.launch->stopped) {
        if (!self.resident)
            admit_cluster(&self);
        if (!self.resident)
            break;
        if (!run_round(&self) && self.resident) {
            after_idle_round(&self);
        } else {
            self.idle_rounds = self.stale_polls = 0;
            if (self.stalled)
                all_are_stalled(&self, false, false);
        }
        return_room(&self);
    }
    release_blocks(self.resident);
    release_blocks(self.spare);
    self.launch->spare_room++;
    all_are_stalled(&self, false, true);
    fesetenv(&callers);
    lki_fault_stack_end(&stack);
    return NULL;
}

static int worker_count(const emu_launch *launch)
{
    /* Checks and seeded orders are repeatable because one thread runs them. */
    if (launch->checker || launch->settings.seed || launch->clusters == 1)
        return 1;
    uint64_t count =
        (uint64_t)(launch->settings.threads ? launch->settings.threads : lki_host_cores());
    uint64_t most =
        EMU_MAX_RESIDENT_LANES / (uint64_t)(launch->request->threads * launch->cluster_blocks);
    most = most < MAX_WORKERS ? most : MAX_WORKERS;
    count = count < most ? count : most;
    count = count < launch->clusters ? count : launch->clusters;
    return count > 1 ? (int)count : 1;
}

/* The lanes of the helper threads of all launches in the process, which share its mappings. */
static _Atomic int helper_lanes;

static bool start_helper(emu_launch *launch, pthread_t *helper, int lanes)
{
    if ((helper_lanes += lanes) <= EMU_MAX_RESIDENT_LANES &&
        pthread_create(helper, NULL, work, launch) == 0)
        return true;
    helper_lanes -= lanes;
    return false;
}

static void run_workers(emu_launch *launch)
{
    int count = worker_count(launch), started = 1;
    int lanes = launch->request->threads * launch->cluster_blocks;
    uint64_t batch = launch->clusters / (64 * (uint64_t)count);
    launch->batch = batch < 1 ? 1 : batch > 256 ? 256 : batch;
    int room = EMU_MAX_RESIDENT_LANES / lanes, most = MAX_RESIDENT_BLOCKS / launch->cluster_blocks;
    pthread_t helpers[MAX_WORKERS];
    lki_catch_faults();
    /* If a thread cannot be had, the others do its share. */
    pthread_mutex_lock(&launch->lock);
    while (started < count && start_helper(launch, &helpers[started], lanes))
        started++;
    launch->working = started;
    launch->spare_room += (room < most ? room : most) - started;
    pthread_mutex_unlock(&launch->lock);
    work(launch);
    while (--started > 0) {
        pthread_join(helpers[started], NULL);
        helper_lanes -= lanes;
    }
    lki_stop_catching_faults();
}

void lki_prepare_launch(emu_launch *launch, lk_device *device, const lki_launch *request,
                        const emu_engine *engine)
{
    emu_device *state = lki_emu_device(device);
    int asked = (int)request->build.facts[LKI_FACT_CLUSTER_BLOCKS],
        cluster_blocks = asked ? asked : 1;
    *launch = (emu_launch){
        .engine = engine,
        .device = device,
        .request = request,
        .arch = device->listing->arch,
        .cluster_blocks = cluster_blocks,
        .clusters = (uint64_t)request->grid.x * (uint64_t)request->grid.y *
                    (uint64_t)request->grid.z / (uint64_t)cluster_blocks,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    pthread_mutex_lock(&state->lock);
    launch->settings = state->settings;
    pthread_mutex_unlock(&state->lock);
}

void lki_run_grid(emu_launch *launch, lk_stream *stream)
{
    bool checked = launch->settings.check || launch->settings.profile;
    if (checked && !lki_check_begin(launch)) {
        lki_out_of_memory(launch, "the checker");
        return;
    }
    run_workers(launch);
    if (checked)
        lki_check_end(launch, stream);
}

lk_status lki_launch_status(const emu_launch *launch)
{
    return launch->status == LK_OK ? LK_OK : FAIL(launch->status, "%s", launch->message);
}
