/* The atomics and fences of an emulated kernel. */
#include "emu/atomics.h"

#include "emu/check/check.h"
#include "emu/models/models.h"
#include "emu/scheduler.h"

#include <lanekit/convert.h>
#include <lanekit/target/emu/fiber.h>

/* An AMD wave has one program counter, so a lock that its lanes contend for is never released.
 * Fibers would take it in turn, so on those targets an atomic that may be part of a lock keeps them
 * in step. */
static bool may_be_a_lock(const emu_block *block, const lki_atomic *atomic)
{
    return lki_is_amd(block->launch->arch) && LKI_IS_INTEGER(atomic->type);
}

/* A lane that has changed the address more often than this one is ahead of it, and not waiting for
 * it. */
static bool own_wave_waits(const emu_block *block, int thread, const void *code)
{
    int wave_size = block->launch->arch->wave_size;
    const emu_polls *mine = &block->polls[thread], *wave = mine - thread % wave_size;
    LKI_EACH_LANE (lane, block->waves[thread / wave_size].polling)
        if (wave[lane].address == mine->address && wave[lane].code != code &&
            wave[lane].changes <= mine->changes)
            return true;
    return false;
}

static void hold_back_release(emu_block *block, int thread, const void *code)
{
    enum { ROUNDS_TO_START_SPINNING = 4 };
    const emu_polls *mine = &block->polls[thread];
    for (int round = 0; mine->has_read && mine->code != code && round < ROUNDS_TO_START_SPINNING;
         round++) {
        block->progressed = true;
        lki_suspend(LKI_WAIT_YIELD, NULL);
    }
    while (own_wave_waits(block, thread, code)) {
        block->held_back.code = code;
        block->held_back.thread = thread;
        lki_suspend(LKI_WAIT_YIELD, NULL);
        block->held_back.code = NULL;
    }
}

uint64_t lki_run_atomic(const lki_atomic *atomic, const void *code)
{
    emu_block *block = lki_running_block();
    int thread = lk_emu_running.lane->thread;
    emu_polls *mine = &block->polls[thread];
    bool is_lock = may_be_a_lock(block, atomic), changed = false;
    if (is_lock && mine->address != atomic->address) {
        block->has_polled = true;
        mine->address = atomic->address;
        mine->changes = mine->has_read = 0;
    }
    if (is_lock && atomic->op != LKI_ATOMIC_LOAD)
        hold_back_release(block, thread, code);
    if (block->check)
        lki_check_atomic(block, atomic, code);
    uint64_t old = lki_apply_atomic(block->launch->arch, atomic, &changed);
    mine->code = code;
    mine->changes += changed;
    mine->has_read = atomic->op == LKI_ATOMIC_LOAD || atomic->op == LKI_ATOMIC_CAS ||
                     atomic->op == LKI_ATOMIC_EXCHANGE;
    block->progressed |= changed;
    bool has_yielded =
        !changed &&
        lki_poll(lki_mix(lki_mix((uintptr_t)atomic->address, old), atomic->operand), code);
    if (is_lock && mine->has_read && !has_yielded)
        lki_suspend(LKI_WAIT_YIELD, NULL);
    return old;
}

uint64_t lk_emu_atomic(const lki_atomic *atomic)
{
    return lki_run_atomic(atomic, CALLER);
}

void lk_emu_fence(lk_scope scope)
{
    emu_block *block = lki_running_block();
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (block->check) {
        lki_check_acquire(block, scope);
        lki_check_release(block, scope);
    }
}

void lk_emu_fence_acquire(lk_scope scope)
{
    emu_block *block = lki_running_block();
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (block->check)
        lki_check_acquire(block, scope);
}

void lk_emu_fence_release(lk_scope scope)
{
    emu_block *block = lki_running_block();
    __atomic_thread_fence(__ATOMIC_RELEASE);
    if (block->check)
        lki_check_release(block, scope);
}
