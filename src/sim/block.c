/* Runs a block. Each wave in turn goes on until it ends, waits at a barrier or has looped for long.
 */
#include "emu/check/checker.h"
#include "sim/check/check.h"
#include "sim/kernels.h"

#include <stdlib.h>
#include <sys/mman.h>

/* The parts of a block lie in one mapping, of which a kernel touches only what it uses. */
static void *carve(char *mapping, size_t *used, size_t bytes)
{
    *used += (bytes + 127) / 128 * 128;
    return mapping ? mapping + *used - (bytes + 127) / 128 * 128 : NULL;
}

static size_t scratch_bytes(const sim_launch *launch, int waves)
{
    return (size_t)launch->private_bytes * (size_t)waves * (size_t)launch->common.arch->wave_size;
}

static size_t lay_out(sim_block *parts, char *mapping, const sim_launch *launch, int waves,
                      wave_check **checks)
{
    size_t used = 0, checked = launch->common.checker != NULL;
    carve(mapping, &used, sizeof *parts);
    parts->waves = carve(mapping, &used, (size_t)waves * sizeof(sim_wave));
    parts->lds = carve(mapping, &used, launch->shared_bytes);
    parts->scratch = carve(mapping, &used, scratch_bytes(launch, waves));
    parts->unset_lds = carve(mapping, &used, checked * launch->shared_bytes);
    parts->unset_scratch = carve(mapping, &used, checked * scratch_bytes(launch, waves));
    parts->lds_region = carve(mapping, &used, checked * sizeof(region));
    *checks = carve(mapping, &used, checked * (size_t)waves * sizeof(wave_check));
    return used;
}

static emu_block *acquire(emu_launch *common)
{
    sim_launch *launch = (sim_launch *)common;
    int lanes = common->arch->wave_size, waves = (common->request->threads + lanes - 1) / lanes;
    wave_check *checks;
    size_t bytes = lay_out(&(sim_block){0}, NULL, launch, waves, &checks);
    sim_block *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED)
        return NULL;
    block->bytes = lay_out(block, (char *)block, launch, waves, &checks);
    block->launch = launch;
    block->common.launch = common;
    block->common.wave_count = waves;
    block->common.visible.threads = common->request->threads;
    block->common.arrays[0] = (emu_shared_array){.bytes = launch->shared_bytes, .is_all = true};
    for (int i = 0; i < waves; i++) {
        sim_wave *wave = &block->waves[i];
        wave->program = launch->program;
        wave->block = block;
        wave->check = common->checker ? &checks[i] : NULL;
        wave->index = block->common.wave_order[i] = (uint8_t)i;
        wave->lanes = lanes;
        wave->all_lanes = UINT64_MAX >> (64 - lanes);
        wave->scratch = block->scratch + scratch_bytes(launch, i);
    }
    return &block->common;
}

static void release(emu_block *common)
{
    munmap(common, ((sim_block *)common)->bytes);
}

static void start_waves(sim_block *block)
{
    emu_block *common = &block->common;
    const sim_launch *launch = block->launch;
    size_t scratch = scratch_bytes(launch, common->wave_count);
    block->live_waves = common->wave_count;
    block->arrivals = 0;
    block->barriers = 0;
    block->has_started = common->progressed = true;
    lki_fill_with_garbage(block->lds, launch->shared_bytes, common->number);
    lki_fill_with_garbage(block->scratch, scratch, common->number);
    if (common->check) {
        memset(block->unset_lds, 0xFF, launch->shared_bytes);
        memset(block->unset_scratch, 0xFF, scratch);
        *block->lds_region = (region){.start = block->lds,
                                      .bytes = launch->shared_bytes,
                                      .origin = block->lds,
                                      .pages = common->check->shared_pages,
                                      .array = common->arrays};
    }
    for (int i = 0; i < common->wave_count; i++)
        lki_start_wave(&block->waves[i]);
}

static void start(emu_block *common)
{
    ((sim_block *)common)->has_started = false;
}

/* The hardware counts arrivals, wherever in the code they are, and a wave that has ended is out. */
static void pass_barrier_if_complete(sim_block *block)
{
    if (block->arrivals == 0 || block->arrivals < block->live_waves)
        return;
    block->arrivals = 0;
    block->barriers++;
    if (block->common.check)
        lki_check_barrier(&block->common);
    for (sim_wave *wave = block->waves; wave < block->waves + block->common.wave_count; wave++) {
        if (wave->state == AT_BARRIER)
            wave->state = RUNNING;
        if (wave->check && wave->state != ENDED)
            lki_carry_over_barrier(wave);
    }
}

void lki_sim_arrive(sim_wave *wave)
{
    wave->barriers = wave->block->barriers + 1;
    wave->block->arrivals++;
    pass_barrier_if_complete(wave->block);
}

void lki_sim_end_wave(sim_wave *wave)
{
    wave->state = ENDED;
    wave->block->live_waves--;
    wave->block->common.progressed = true;
    pass_barrier_if_complete(wave->block);
}

static void run_wave(sim_wave *wave)
{
    wave->block->lane.thread = thread_of_lane(wave, 0);
    while (wave->state == RUNNING) {
        const instruction *now = wave->current = wave->next++;
        if (wave->check)
            lki_check_instruction(wave, now);
        now->run(wave, now);
    }
}

/* Returns after a round in which a wave gave way, since it may be waiting for another block. */
static void run_waves(sim_block *block)
{
    emu_block *common = &block->common;
    for (bool goes_on = true; goes_on && block->live_waves;) {
        bool ran = false;
        for (int i = 0; i < common->wave_count; i++) {
            sim_wave *wave = &block->waves[common->wave_order[i]];
            ran |= wave->state == RUNNING;
            run_wave(wave);
            if (wave->state == YIELDED) {
                wave->state = RUNNING;
                goes_on = false;
            }
        }
        for (int i = 0; !ran && i < common->wave_count; i++)
            if (block->waves[i].state == AT_BARRIER) {
                block->lane.thread = thread_of_lane(&block->waves[i], 0);
                lki_sim_stop(&block->waves[i], "deadlock",
                             "every wave waits at a barrier that none will complete");
            }
    }
}

static void run(emu_block *common)
{
    sim_block *block = (sim_block *)common;
    lk_emu_running.lane = &block->lane;
    if (!setjmp(block->way_out) && !common->abandoned) {
        if (!block->has_started)
            start_waves(block);
        run_waves(block);
    }
    lk_emu_running.lane = NULL;
    common->finished = common->abandoned || !block->live_waves;
}

static void leave(emu_block *common)
{
    longjmp(((sim_block *)common)->way_out, 1);
}

void lki_sim_leave(sim_wave *wave)
{
    wave->block->common.abandoned = true;
    longjmp(wave->block->way_out, 1);
}

const emu_engine lki_sim_engine = {
    .runs_in_step = true,
    .acquire = acquire,
    .release = release,
    .start = start,
    .run = run,
    .leave = leave,
    .report_deadlock = lki_report_stuck_wave,
    .find_image = lki_find_sim_image,
    .name_code = lki_name_instruction,
};
