/* The emulated machine that every architecture's instruction models stand on. */
#ifndef LANEKIT_TARGET_EMU_MACHINE_H
#define LANEKIT_TARGET_EMU_MACHINE_H

#include <lanekit/target/emu/fiber.h>

/* The checker must not see the emulator's own accesses. */
#ifdef LKI_CHECKED
#define LKI_UNWATCHED static __attribute__((noinline, unused, no_sanitize("thread", "undefined")))
#define LKI_WHEN_CHECKED(call) call
#else
#define LKI_UNWATCHED LK_DEVICE
#define LKI_WHEN_CHECKED(call) ((void)0)
#endif

LKI_UNWATCHED int lki_thread_id(void)
{
    int thread = lk_emu_running.lane->thread;
    LKI_ASSUME(thread >= 0 && thread < LK_MAX_BLOCK_THREADS);
    return thread;
}

LKI_UNWATCHED int lki_block_id(int axis)
{
    int id = lk_emu_running.block->id[axis];
    LKI_ASSUME(id >= 0);
    return id;
}

LKI_UNWATCHED int lki_grid_blocks(int axis)
{
    return lk_emu_running.block->grid[axis];
}

LKI_UNWATCHED int lki_block_threads(void)
{
    return lk_emu_running.block->threads;
}

LKI_UNWATCHED void lki_barrier(const char *site)
{
    lki_suspend(LKI_WAIT_BARRIER, site);
}

LKI_UNWATCHED void lki_shared_barrier(const char *site)
{
    lki_suspend(LKI_OPERATION(LKI_WAIT_BARRIER, LKI_SHARED_BARRIER), site);
}

LKI_UNWATCHED void lki_counted_barrier(const char *site)
{
    lki_suspend(LKI_OPERATION(LKI_WAIT_BARRIER, LKI_COUNTED_BARRIER), site);
}

LKI_UNWATCHED uint64_t lki_wave_instruction(uint32_t operation, uint64_t operands, uint64_t members,
                                            const char *site)
{
    lki_lane *lane = lk_emu_running.lane;
    lane->members = members;
    lane->value = operands;
    return lki_suspend(operation, site)->value;
}

LK_DEVICE uint32_t lki_exchange(uint32_t operation, uint32_t value, uint32_t other,
                                uint64_t members, const char *site)
{
    return (uint32_t)lki_wave_instruction(operation, (uint64_t)other << 32 | value, members, site);
}

LK_DEVICE void lki_wave_barrier(const char *site)
{
    lki_wave_instruction(LKI_WAIT_WAVE_BARRIER, 0, UINT64_MAX, site);
}

LK_DEVICE uint64_t lki_ballot_instruction(bool vote, uint64_t members, const char *site)
{
    return lki_wave_instruction(LKI_WAIT_BALLOT, vote, members, site);
}

LK_DEVICE void lki_fence(lk_scope scope)
{
    lk_emu_fence(scope);
}

LK_DEVICE void lki_fence_acquire(lk_scope scope)
{
    lk_emu_fence_acquire(scope);
}

LK_DEVICE void lki_fence_release(lk_scope scope)
{
    lk_emu_fence_release(scope);
}

/* A lane that polls gives way to the others anyway. */
LK_DEVICE void lki_sleep(void)
{
}

LK_DEVICE uint64_t lki_atomic_instruction(lki_atomic atomic)
{
    return lk_emu_atomic(&atomic);
}

/* One load or store of 1, 2, 4, 8 or 16 bytes, at an address that must have the given alignment. */
LK_DEVICE void lki_read(void *to, lk_space space, const void *from, int bytes, int alignment)
{
    (void)space, (void)alignment;
#ifdef LKI_CHECKED
    lk_emu_read(to, from, bytes, alignment);
#else
    LKI_COPY(to, from, bytes);
#endif
}

LK_DEVICE void lki_write(lk_space space, void *to, const void *from, int bytes, int alignment)
{
    (void)space, (void)alignment;
#ifdef LKI_CHECKED
    lk_emu_write(to, from, bytes, alignment);
#else
    LKI_COPY(to, from, bytes);
#endif
}

/* The bytes land at once, which is one legal timing. The checker holds them to be in flight until a
 * wait on `barrier`, which is NULL for lk_async_wait. */
LK_DEVICE void lki_write_async(void *to, const void *from, int bytes, const void *barrier)
{
    (void)barrier;
#ifdef LKI_CHECKED
    lk_emu_write_async(to, from, bytes, barrier);
#else
    LKI_COPY(to, from, bytes);
#endif
}

LK_DEVICE void lki_wait_async(void)
{
    LKI_WHEN_CHECKED(lk_emu_wait_async(NULL));
}

LK_DEVICE void lki_wait_async_until(int pending)
{
    (void)pending;
    LKI_WHEN_CHECKED(lk_emu_wait_async_until(pending));
}

LKI_UNWATCHED void *lki_shared_array(int slot, size_t bytes, size_t alignment, const char *name,
                                     const char *site)
{
    void *array = lk_emu_running.block->shared[slot];
    return LKI_LIKELY(array) ? array : lk_emu_place_shared(slot, bytes, alignment, name, site);
}

#define LKI_SHARED_STORAGE(T, name, label, count, alignment) \
    LKI_SHARED_SLOT(T, name, label, count, alignment, __COUNTER__)
#define LKI_SHARED_SLOT(T, name, label, count, alignment, slot)                           \
    LK_STATIC_ASSERT(slot < LKI_MAX_SHARED_ARRAYS, "a file has room for 256 LDS arrays"); \
    __typeof__(T) *const name =                                                           \
        (__typeof__(T) *)lki_shared_array(slot, sizeof(T) * (count), alignment, label, LKI_SITE)

LKI_UNWATCHED char *lki_launch_shared(void)
{
    return lk_emu_running.block->launch_shared;
}

#endif
