/* A wave's ready lanes form a chain: each runs until it waits, then switches straight to the next.
 * The last switches to the scheduler, which looks at what they all wait for. */
#include "emu/scheduler.h"

#include "emu/block.h"
#include "emu/check/check.h"
#include "emu/locations.h"
#include "emu/models/models.h"
#include "emu/report.h"

#include <lanekit/target/emu/fiber.h>

#include <string.h>

__thread lki_running lk_emu_running;

static void start_block(emu_block *block)
{
    const emu_launch *launch = block->launch;
    lki_block_coordinates(launch, block->number, block->visible.id);
    /* Once a block of this launch has needed fibers, the later ones will too. */
    block->visible.on_fibers |= launch->settings.profile || launch->settings.seed;
    for (int i = 0; i < block->wave_count; i++) {
        emu_wave *wave = &block->waves[i];
        wave->live = wave->ready = wave->all;
        wave->at_barrier = wave->polling = 0;
    }
    block->held_back.code = NULL;
    if (block->has_polled)
        memset(block->polls, 0, (size_t)block->capacity * sizeof *block->polls);
    block->has_polled = false;
    if (launch->cluster_blocks > 1)
        lki_forget_arrays(block);
}

static __attribute__((noinline)) void enter(emu_block *block, lki_lane *first)
{
    lk_emu_running.lane = first; /* A huge frame faults before the kernel could say so. */
    lki_switch(&block->scheduler, first);
    lk_emu_running.lane = NULL;
}

static void run_lanes(emu_block *block, emu_wave *wave, uint64_t mask)
{
    if (wave->linked != mask) {
        lki_lane *previous = &block->scheduler;
        LKI_EACH_LANE (i, mask)
            previous = previous->next = &wave->lanes[i];
        previous->next = &block->scheduler;
        wave->linked = mask;
    }
    enter(block, &wave->lanes[lki_lowest_bit(mask)]);
}

static bool same_call(const lki_lane *a, const lki_lane *b)
{
    return a->operation == b->operation &&
           (a->site == b->site || (a->site && b->site && strcmp(a->site, b->site) == 0));
}

static lki_wait wait_of(const lki_lane *lane)
{
    return (lki_wait)(lane->operation & 0xFF);
}

static bool is_at_barrier(const lki_lane *lane, int kind)
{
    return lane->operation == LKI_OPERATION(LKI_WAIT_BARRIER, kind);
}

static void execute(emu_block *block, emu_wave *wave, uint64_t group)
{
    lki_execute_wave_instruction(block, wave, group);
    wave->ready |= group;
}

/* Carries out each wave operation whose live members have all arrived. */
static void execute_complete_groups(emu_block *block, emu_wave *wave, uint64_t waiting)
{
    for (uint64_t left = waiting; left;) {
        const lki_lane *first = &wave->lanes[lki_lowest_bit(left)];
        uint64_t group = first->members & wave->live;
        bool complete = (group & ~left) == 0 && (group & left & -left) != 0;
        LKI_EACH_LANE (i, complete ? group : 0)
            complete &=
                same_call(first, &wave->lanes[i]) && (wave->lanes[i].members & wave->live) == group;
        if (complete)
            execute(block, wave, group);
        left &= complete ? ~group : left - 1;
    }
}

/* The usual case, in which all lanes of a full chain did the same. */
static bool settle_in_step(emu_block *block, emu_wave *wave, uint64_t ran)
{
    if (ran != wave->all)
        return false;
    const lki_lane *first = wave->lanes, *end = first + lki_highest_bit(ran) + 1;
    lki_wait wait = wait_of(first);
    uint64_t differ = 0;
#pragma GCC unroll 4
    for (const lki_lane *lane = first; lane < end; lane++)
        differ |=
            ((uintptr_t)lane->site ^ (uintptr_t)first->site) | (lane->operation ^ first->operation);
    if (wait >= LKI_WAIT_WAVE_BARRIER)
        for (const lki_lane *lane = first; lane < end; lane++)
            differ |= ~lane->members;
    if (differ || wait == LKI_WAIT_YIELD)
        return false;
    if (wait == LKI_WAIT_EXIT) {
        wave->live = 0;
        block->progressed = true;
    } else if (wait == LKI_WAIT_BARRIER) {
        wave->at_barrier = ran;
        wave->in_step = true;
    } else {
        execute(block, wave, ran);
    }
    return true;
}

/* Sorts the lanes that just ran by what they wait for, and returns those that only yielded. */
static uint64_t settle(emu_block *block, emu_wave *wave, uint64_t ran, uint64_t yielded)
{
    LKI_EACH_LANE (i, ran) {
        uint64_t bit = UINT64_C(1) << i;
        lki_wait wait = wait_of(&wave->lanes[i]);
        wave->live &= wait == LKI_WAIT_EXIT ? ~bit : UINT64_MAX;
        wave->at_barrier |= wait == LKI_WAIT_BARRIER ? bit : 0;
        yielded |= wait == LKI_WAIT_YIELD ? bit : 0;
        block->progressed |= wait == LKI_WAIT_EXIT;
    }
    execute_complete_groups(block, wave, wave->live & ~(wave->at_barrier | wave->ready | yielded));
    return yielded;
}

/* A lane that yields has its next turn only after every other wave has had one. */
static void run_wave(emu_block *block, emu_wave *wave)
{
    uint64_t yielded = 0;
    while (wave->ready && !block->abandoned) {
        uint64_t ran = wave->ready;
        wave->ready = 0;
        run_lanes(block, wave, ran);
        if (block->abandoned)
            return;
        if (block->check)
            lki_check_wave_pass(block);
        if (!settle_in_step(block, wave, ran))
            yielded = settle(block, wave, ran, yielded);
    }
    wave->ready = yielded;
}

/* Runs the threads as plain calls on the first lane's stack. Returns whether all have ended; if one
 * waits instead, it becomes a fiber like the rest. */
static bool run_as_calls(emu_block *block)
{
    lki_lane *first = block->lanes;
    first->next = &block->scheduler;
    block->waves[0].linked = 0;
    enter(block, first);
    int thread = first->thread, wave_size = block->launch->arch->wave_size;
    first->thread = 0;
    block->progressed = true;
    if (block->check)
        lki_check_wave_pass(block);
    if (block->abandoned || wait_of(first) == LKI_WAIT_EXIT)
        return true;

    lki_lane parked = block->lanes[thread];
    block->lanes[thread] = *first;
    block->lanes[thread].thread = thread;
    if (thread != 0)
        *first = parked;
    first->thread = 0;
    block->visible.on_fibers = true;
    for (int i = 0; i < thread / wave_size; i++)
        block->waves[i].live = block->waves[i].ready = 0;
    emu_wave *wave = &block->waves[thread / wave_size];
    uint64_t bit = UINT64_C(1) << thread % wave_size;
    wave->linked = 0;
    wave->live &= -bit;
    wave->ready = wave->live & ~bit;
    uint64_t yielded = settle(block, wave, bit, 0);
    wave->ready |= yielded;
    return false;
}

static emu_place place_of(const emu_block *block, const lki_lane *lane)
{
    const char *what = wait_of(lane) == LKI_WAIT_BARRIER ? "barrier" : "wave operation";
    return (emu_place){what, NULL, lane->site, block->number, lane->thread};
}

static void report_parted(emu_block *block, const lki_lane *a, const lki_lane *b)
{
    emu_place first = place_of(block, a), second = place_of(block, b);
    if (is_at_barrier(a, LKI_COUNTED_BARRIER) || is_at_barrier(b, LKI_COUNTED_BARRIER))
        lki_report(block->launch, "divergent barrier", &first, &second,
                   "the lanes of a wave must reach the same lk_counted_barrier, and it meets only "
                   "other calls of lk_counted_barrier");
    else if (wait_of(a) == LKI_WAIT_BARRIER || wait_of(b) == LKI_WAIT_BARRIER)
        lki_report(block->launch, "divergent barrier", &first, &second,
                   "every live thread of a block must reach the same barrier");
    else
        lki_report(block->launch, "divergent wave operation", &first, &second,
                   "every live lane of a group must reach the same call with the same group; "
                   "in divergent code, use lk_masked");
    block->abandoned = true;
}

/* Some lane waits for a wave operation that can never be complete: finds who is missing. */
static void report_stuck(emu_block *block, const emu_wave *wave)
{
    LKI_EACH_LANE (i, wave->live & ~wave->at_barrier) {
        const lki_lane *lane = &wave->lanes[i];
        LKI_EACH_LANE (other, lane->members & wave->live)
            if (!same_call(lane, &wave->lanes[other]) ||
                ((lane->members ^ wave->lanes[other].members) & wave->live)) {
                report_parted(block, lane, &wave->lanes[other]);
                return;
            }
    }
    emu_place place = place_of(block, &wave->lanes[lki_lowest_bit(wave->live & ~wave->at_barrier)]);
    lki_report(block->launch, "divergent wave operation", &place, NULL,
               "the lane is not in its own mask");
    block->abandoned = true;
}

/* With no lane ready, every live one should be at the same barrier, or each wave at a counted one.
 */
static void pass_barrier(emu_block *block)
{
    const lki_lane *first = NULL;
    for (int i = 0; i < block->wave_count && !block->abandoned; i++) {
        emu_wave *wave = &block->waves[i];
        if (wave->live != wave->at_barrier)
            report_stuck(block, wave);
        /* A wave that stayed in step has one lane speak for all. */
        uint64_t speakers = wave->in_step ? wave->live & -wave->live : wave->live;
        LKI_EACH_LANE (lane, speakers) {
            const lki_lane *own = &wave->lanes[lane];
            bool leads_wave = (int)lane == lki_lowest_bit(speakers);
            if (!first || (leads_wave && is_at_barrier(first, LKI_COUNTED_BARRIER) &&
                           is_at_barrier(own, LKI_COUNTED_BARRIER)))
                first = own;
            if (!block->abandoned && !same_call(first, own))
                report_parted(block, first, own);
        }
        wave->ready = wave->live;
        wave->at_barrier = 0;
        wave->in_step = false;
    }
    if (!block->check || !first || block->abandoned)
        return;
    if (is_at_barrier(first, LKI_SHARED_BARRIER) || is_at_barrier(first, LKI_COUNTED_BARRIER))
        lki_check_shared_barrier(block);
    else
        lki_check_barrier(block);
    if (block->launch->settings.profile)
        lki_profile_barrier(block);
}

static bool run_waves(emu_block *block)
{
    for (;;) {
        uint64_t live = 0, ready = 0;
        for (int i = 0; i < block->wave_count; i++) {
            emu_wave *wave = &block->waves[block->wave_order[i]];
            run_wave(block, wave);
            live |= wave->live;
            ready |= wave->ready;
        }
        if (block->abandoned || !live || ready)
            return !block->abandoned && live;
        pass_barrier(block);
    }
}

static void run_block(emu_block *block)
{
    block->finished = (!block->visible.on_fibers && run_as_calls(block)) || !run_waves(block);
}

static void leave_block(emu_block *block)
{
    lki_lane never_resumed;
    lki_switch(&never_resumed, &block->scheduler);
}

bool lki_poll(uint64_t what, const void *code)
{
    emu_block *block = lki_running_block();
    lki_lane *lane = lk_emu_running.lane;
    uint64_t *history = block->polls[lane->thread].history;
    block->has_polled = true;
    for (int i = 0; i < EMU_POLL_HISTORY; i++)
        if (history[i] == what) {
            block->stale_polls++;
            block->last_poll.code = code;
            block->last_poll.thread = lane->thread;
            int wave_size = block->launch->arch->wave_size;
            uint64_t *polling = &block->waves[lane->thread / wave_size].polling;
            /* A thread that runs as a call moves to another lane when it first waits. */
            uint64_t bit = UINT64_C(1) << lane->thread % wave_size;
            *polling |= bit;
            lki_suspend(LKI_WAIT_YIELD, NULL);
            *polling &= ~bit;
            return true;
        }
    memmove(history + 1, history, (EMU_POLL_HISTORY - 1) * sizeof *history);
    history[0] = what;
    block->progressed = true;
    return false;
}

static void report_deadlock(emu_block *block)
{
    emu_place place = {"wait", block->last_poll.code, NULL, block->number, block->last_poll.thread};
    emu_place holder = {"release", block->held_back.code, NULL, block->number,
                        block->held_back.thread};
    if (holder.code)
        lki_report(block->launch, "deadlock", &place, &holder,
                   "lanes of one wave wait for each other, but on AMD those that have left a loop "
                   "cannot go on "
                   "until the rest have");
    else
        lki_report(
            block->launch, "deadlock", &place, NULL,
            "every running thread polls memory that none changes, or waits for one that does");
}

const emu_engine lki_fiber_engine = {
    .acquire = lki_block_acquire,
    .release = lki_block_release,
    .start = start_block,
    .run = run_block,
    .leave = leave_block,
    .report_deadlock = report_deadlock,
    .find_image = lki_find_host_image,
    .name_code = lki_name_host_code,
};
