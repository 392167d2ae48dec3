/* What a checked kernel calls for the compiler's own __atomic builtins, under the names that
 * cmake/hooks.txt gives to ThreadSanitizer's hooks. As on a GPU, they have the system's scope. */
#include "emu/atomics.h"
#include "emu/check/check.h"

static void release_if_asked(int order)
{
    if (order >= __ATOMIC_RELEASE)
        lki_check_release(lki_running_block(), LK_SCOPE_SYSTEM);
}

static void acquire_if_asked(int order)
{
    if (order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE)
        lki_check_acquire(lki_running_block(), LK_SCOPE_SYSTEM);
}

static uint64_t run(lki_atomic atomic, int order, const void *code)
{
    /* gcc sets higher bits for hints, and to mark the __sync builtins. */
    order &= 7;
    atomic.type = atomic.bytes == 8 ? LK_U64 : LK_U32;
    atomic.space = LK_SPACE_GLOBAL;
    atomic.scope = LK_SCOPE_SYSTEM;
    if (atomic.op != LKI_ATOMIC_LOAD)
        release_if_asked(order);
    uint64_t old = lki_run_atomic(&atomic, code);
    if (atomic.op != LKI_ATOMIC_STORE)
        acquire_if_asked(order);
    return old;
}

#define RUN(T, operation, given, awaited)              \
    (T) run((lki_atomic){.address = cell,              \
                         .operand = given,             \
                         .expected = awaited,          \
                         .op = LKI_ATOMIC_##operation, \
                         .bytes = sizeof(T)},          \
            order, CALLER)
#define HOOK(T, name, parameters, body) \
    LK_API T lk_emu_##name parameters;  \
    T lk_emu_##name parameters          \
    {                                   \
        body;                           \
    }
#define UPDATE(T, name, operation) \
    HOOK(T, name, (void *cell, T value, int order), return RUN(T, operation, value, 0))
#define SWAP(T, name)                                                                   \
    HOOK(int, name, (void *cell, T *expected, T value, int order), T hoped = *expected; \
         return (*expected = RUN(T, CAS, value, hoped)) == hoped)
#define HOOKS(T, prefix)                                                                 \
    HOOK(T, prefix##_load, (void *cell, int order), return RUN(T, LOAD, 0, 0))           \
    UPDATE(T, prefix##_store, STORE)                                                     \
    UPDATE(T, prefix##_exchange, EXCHANGE)                                               \
    UPDATE(T, prefix##_fetch_add, ADD)                                                   \
    UPDATE(T, prefix##_fetch_sub, SUBTRACT)                                              \
    UPDATE(T, prefix##_fetch_and, AND)                                                   \
    UPDATE(T, prefix##_fetch_or, OR)                                                     \
    UPDATE(T, prefix##_fetch_xor, XOR)                                                   \
    UPDATE(T, prefix##_fetch_nand, NAND)                                                 \
    SWAP(T, prefix##_compare_exchange_strong)                                            \
    SWAP(T, prefix##_compare_exchange_weak)                                              \
    HOOK(T, prefix##_compare_exchange_val, (void *cell, T expected, T value, int order), \
         return RUN(T, CAS, value, expected))

HOOKS(uint8_t, atomic8)
HOOKS(uint16_t, atomic16)
HOOKS(uint32_t, atomic32)
HOOKS(uint64_t, atomic64)
HOOK(void, atomic_thread_fence, (int order), acquire_if_asked(order & 7);
     release_if_asked(order & 7))
HOOK(void, atomic_signal_fence, (int order), (void)order)
