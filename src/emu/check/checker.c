/* The checker's life through a launch, and its clock. */
#include "emu/check/checker.h"

#include "emu/host/guard.h"
#include "runtime/grow.h"

#include <stdio.h>

bool lki_check_begin(emu_launch *launch)
{
    checker *self = calloc(1, sizeof *self);
    if (!self || !MAKE_ROOM(self->sites, self->site_count, self->site_capacity)) {
        free(self);
        return false;
    }
    self->sites[self->site_count++] = (site_state){.text = launch->request->build.site};
    self->launch = launch;
    self->wave_shift = lki_lowest_bit((uint64_t)launch->arch->wave_size);
    launch->checker = self;
    pthread_mutex_lock(&launch->device->memory_lock);
    return true;
}

/* Checks the launch as a whole against other streams' calls, and closes its memory to the host. */
static lk_status leave_memory(emu_launch *launch, lk_stream *stream)
{
    const lki_allocations *table = &launch->device->allocations;
    host_call call = {.stream = stream,
                      .name = launch->request->kernel->name,
                      .is_launch = true,
                      .has_fences = launch->checker->order != NULL};
    for (size_t i = 0; i < table->count; i++) {
        lki_allocation *allocation = table->sorted[i];
        if (allocation->shadow && !allocation->freed)
            lki_add_footprints(&call, allocation);
        free(allocation->shadow);
        allocation->shadow = NULL;
        lki_close_guard(allocation);
    }
    lk_status status = lki_check_call(&call);
    pthread_mutex_unlock(&launch->device->memory_lock);
    return status == LK_OK ? lki_report_host_access(launch->device) : status;
}

void lki_check_end(emu_launch *launch, lk_stream *stream)
{
    checker *self = launch->checker;
    lki_report_unwritten_reads(self);
    lk_status status = leave_memory(launch, stream);
    if (status != LK_OK && launch->status == LK_OK) {
        launch->status = status;
        snprintf(launch->message, sizeof launch->message, "%s", lk_last_error());
    }
    if (launch->settings.profile)
        lki_publish_profile(self);
    emu_device *device = lki_emu_device(launch->device);
    pthread_mutex_lock(&device->lock);
    device->shadow_bytes = self->shadow_bytes + self->run_capacity * sizeof *self->runs;
    pthread_mutex_unlock(&device->lock);

    lki_free_planes(self);
    lki_free_order(self);
    lki_free_sites(self);
    lki_map_clear(&self->findings, false);
    free(self->runs);
    free(self->log);
    free(self);
}

void lki_check_block_start(emu_block *block)
{
    checker *self = block->launch->checker;
    if (!block->check)
        block->check = calloc(1, sizeof *block->check);
    block_check *check = block->check;
    if (!check) {
        lki_out_of_memory(block->launch, "the checker");
        return;
    }
    check->start_clock = check->barrier_clock = check->shared_barrier_clock = ++self->clock;
    lki_forget_threads(block);
    for (int t = 0; check->copy_count && t < block->visible.threads; t++)
        check->copies[t].count = 0;
    check->copy_count = 0;
    check->last_visit_after = 0;
    memset(check->shared_written, 0, block->shared_end / 8);
}

static bool has_run_without_a_break(const checker *self, const block_check *check)
{
    return self->run_start == check->start_clock + 1;
}

void lki_check_block_resume(emu_block *block)
{
    checker *self = block->launch->checker;
    if (self->run_count && self->runs[self->run_count - 1].block == block->number)
        return;
    if (!MAKE_ROOM(self->runs, self->run_count, self->run_capacity)) {
        lki_out_of_memory(block->launch, "the checker");
        block->abandoned = true;
        return;
    }
    self->run_start = ++self->clock;
    const block_check *check = block->check;
    bool is_unbroken = has_run_without_a_break(self, check);
    self->global = (horizon){1, check->barrier_clock, is_unbroken};
    self->shared = (horizon){check->start_clock, check->shared_barrier_clock, is_unbroken};
    self->runs[self->run_count++] = (struct run){self->run_start, block->number};
    if (self->cached_block != block)
        lki_forget_regions(self);
    self->cached_block = block;
}

void lki_check_block_release(emu_block *block)
{
    free(block->check->threads);
    for (int t = 0; block->check->copies && t < block->visible.threads; t++)
        free(block->check->copies[t].entries);
    free(block->check->copies);
    free(block->check);
    block->check = NULL;
}

void lki_check_wave_pass(emu_block *block)
{
    checker *self = block->launch->checker;
    if (self->binding_count)
        lki_check_uniform_bindings(block);
    if (self->log_count)
        lki_profile_pass(self);
}

/* What fences have made known of global memory does not spread through this barrier. */
void lki_check_shared_barrier(emu_block *block)
{
    checker *self = block->launch->checker;
    self->shared.barrier_clock = block->check->shared_barrier_clock = ++self->clock;
    self->shared.only_barriers_order = has_run_without_a_break(self, block->check);
}

void lki_check_barrier(emu_block *block)
{
    checker *self = block->launch->checker;
    lki_check_shared_barrier(block);
    self->global.barrier_clock = block->check->barrier_clock = self->clock;
    self->global.only_barriers_order = self->shared.only_barriers_order;
    lki_share_order(block, 0, block->visible.threads);
}

void lki_check_wave_barrier(emu_block *block, int wave)
{
    checker *self = block->launch->checker;
    block->check->wave_clocks[wave] = ++self->clock;
    self->global.only_barriers_order = self->shared.only_barriers_order = false;
    lki_share_order(block, wave << self->wave_shift, lki_highest_bit(block->waves[wave].all) + 1);
}

void lki_check_cluster_arrival(emu_block *block)
{
    block->check->arrival_clocks[block->cluster_barriers % 2] = ++block->launch->checker->clock;
}

/* No block is more than one barrier ahead, so two arrival clocks each are enough. */
void lki_check_cluster_departure(emu_block *block)
{
    checker *self = block->launch->checker;
    for (int rank = 0; rank < block->launch->cluster_blocks; rank++) {
        const emu_block *peer = block->peers[rank];
        block->check->peer_clocks[rank] =
            peer->cluster_barriers < block->cluster_barriers
                ? ++self->clock
                : peer->check->arrival_clocks[block->cluster_barriers % 2];
    }
    lki_forget_regions(self);
}
