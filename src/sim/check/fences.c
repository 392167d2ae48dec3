/* Reads fences back out of machine code, by LLVM's memory model for each family.
 *
 * Within a block, atomics order what is around them with no further instruction. Across the device,
 * an acquire invalidates the L1 cache, and a release waits for the wave's stores. On CDNA 3 and 4,
 * whose chiplets each have an L2, it waits for a write-back of that. A wave's first thread stands
 * for all of it. */
#include "emu/check/checker.h"
#include "sim/check/check.h"

static emu_block *as_first_thread(sim_wave *wave)
{
    wave->block->lane.thread = thread_of_lane(wave, 0);
    return &wave->block->common;
}

static void release(sim_wave *wave, lk_scope scope)
{
    emu_block *block = as_first_thread(wave);
    block->check->wave_clocks[wave->index] = ++block->launch->checker->clock;
    lki_check_release(block, scope);
}

static bool needs_write_back(const sim_wave *wave)
{
    return wave->program->arch->chiplets > 1;
}

void lki_check_cache_control(sim_wave *wave, cache_action action, lk_scope scope)
{
    if (action == INVALIDATE_SCALAR)
        wave->check->scalar_cache_clock = wave->block->common.launch->checker->clock;
    lki_issue(wave,
              action == INVALIDATE_SCALAR ? SCALAR_LOADS
              : action == WRITE_BACK      ? STORES
                                          : LOADS,
              NULL);
    if (action == INVALIDATE && wave->program->has_atomics)
        lki_check_acquire(as_first_thread(wave), scope);
}

void lki_note_completion(sim_wave *wave, const instruction *issuer)
{
    bool was_last_store =
        issuer->traits & IS_VMEM && issuer->memory.action == STORE && !wave->check->plain_stores;
    if (needs_write_back(wave) ? issuer->traits & WRITES_BACK : was_last_store)
        release(wave, LK_SCOPE_DEVICE);
}

void lki_order_accesses(sim_wave *wave, const lane_places *places, lki_atomic_op op, lk_scope scope)
{
    const memory_fields *how = &wave->current->memory;
    /* A store that only may be atomic is itself among the plain ones in flight. */
    unsigned own = wave->current->traits & IS_VMEM && how->action == STORE && !how->is_scoped;
    if (op != LKI_ATOMIC_LOAD)
        release(wave, !needs_write_back(wave) && wave->check->plain_stores == own ? LK_SCOPE_DEVICE
                                                                                  : LK_SCOPE_BLOCK);
    emu_block *block = as_first_thread(wave);
    LKI_EACH_LANE (lane, places->lanes & ~places->in_scratch)
        lki_order_atomic(
            block, &(lki_atomic){.address = places->at[lane],
                                 .op = op,
                                 .scope = places->in_lds >> lane & 1 ? LK_SCOPE_BLOCK : scope});
    if (op != LKI_ATOMIC_STORE)
        lki_check_acquire(block, LK_SCOPE_BLOCK);
}
