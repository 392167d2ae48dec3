#include "arguments.h"

#include <lanekit/device.h>

enum { THREADS = 64 };

/* Each thread offers in[its number] to cells of sum, unsafe sum, min, max and exchange, and what it
 * got from the exchange to a sixth, which sums. With mode 1 one block does so in LDS. */
#define EVERY_ATOMIC(cells, scope)                        \
    do {                                                  \
        lk_atomic_add(cells, 0, mine, scope);             \
        lk_atomic_add_unsafe(cells, 1, mine, scope);      \
        lk_atomic_min(cells, 2, mine, scope);             \
        lk_atomic_max(cells, 3, mine, scope);             \
        mine = lk_atomic_exchange(cells, 4, mine, scope); \
        lk_atomic_add(cells, 5, mine, scope);             \
    } while (0)
#define DEFINE(name, T)                                                 \
    LK_KERNEL(name, test_args, args, THREADS)                           \
    {                                                                   \
        LK_SHARED_BUFFER(T, lds, 6);                                    \
        LK_GLOBAL(T) out = lk_bind_global((T *)args.out, 6);            \
        int t = lk_thread_id();                                         \
        T mine = ((const T *)args.in)[lk_block_id(LK_X) * THREADS + t]; \
        if (args.mode == 0) {                                           \
            lk_atomic_add(out, 6 + t, mine, LK_SCOPE_SYSTEM);           \
            EVERY_ATOMIC(out, LK_SCOPE_DEVICE);                         \
            return;                                                     \
        }                                                               \
        lk_set_if(lds, t, lk_get(out, t), t < 6);                       \
        lk_barrier();                                                   \
        EVERY_ATOMIC(lds, LK_SCOPE_BLOCK);                              \
        lk_barrier();                                                   \
        lk_set(out, t, lk_get_if(lds, t, t < 6));                       \
    }
DEFINE(atomics_i32, int32_t)
DEFINE(atomics_u32, uint32_t)
DEFINE(atomics_i64, int64_t)
DEFINE(atomics_u64, uint64_t)
DEFINE(atomics_f32, float)
DEFINE(atomics_f64, double)
DEFINE(atomics_f16x2, lk_f16x2)
DEFINE(atomics_bf16x2, lk_bf16x2)

/* Each row of `out` is 5 floats, of which an update at 3 reaches the last two. */
LK_KERNEL(updates, test_args, args, 1)
{
    LK_SHARED_BUFFER(float, lds, 7);
    LK_STATIC_BUFFER(float, 4) change;
    LK_STATIC_BUFFER(float, 5) held;
    LK_ASSIGN(change, 1, 20, 30, 40);
    LK_FILL(held, 10);
    lk_global_f32 out = lk_bind_global((float *)args.out, 35);
    lk_update(LK_UPDATE_SET, lk_window(out, 0, 5), args.n, &change);
    lk_update(LK_UPDATE_ADD, lk_window(out, 5, 5), args.n, &change);
    lk_update(LK_UPDATE_ATOMIC_ADD, lk_window(out, 10, 5), args.n, &change);
    lk_update(LK_UPDATE_ATOMIC_MAX, lk_window(out, 15, 5), args.n, &change);
    lk_update_if(LK_UPDATE_ATOMIC_ADD, lk_window(out, 20, 5), args.n, &change, args.mode);
    lk_update(LK_UPDATE_ATOMIC_MAX, lk_bind_local(&held), args.n, &change);
    lk_update(LK_UPDATE_ADD, lk_bind_local(&held), args.n, &change);
    lk_store(out, 25, &held);
    lk_store(lds, 0, &held);
    lk_store(lds, 2, &held);
    lk_update(LK_UPDATE_ATOMIC_ADD, lds, args.n, &change);
    lk_load(&held, lds, 2);
    lk_store(out, 30, &held);
}

LK_DEVICE void count_under_lock(int *cells, int add, lk_scope release)
{
    lk_global_i32 lock = lk_bind_global(cells, 1);
    while (lk_atomic_compare_swap(lock, 0, 0, 1, LK_SCOPE_DEVICE) != 0)
        continue;
    lk_fence(LK_SCOPE_DEVICE);
    cells[1] += add;
    lk_fence(release);
    lk_atomic_store(lock, 0, 0, LK_SCOPE_DEVICE);
}

/* A plain counter under a lock that one lane takes for its wave. */
LK_KERNEL(locked_count, test_args, args, 128)
{
    int total = lk_reduce(LK_WAVE, lk_add, 1);
    if (lk_lane_id() == 0)
        count_under_lock((int *)args.out, total, LK_SCOPE_DEVICE);
}

LK_KERNEL(released_to_its_block, test_args, args, 1)
{
    count_under_lock((int *)args.out, 1, LK_SCOPE_BLOCK);
}

/* Every lane takes the lock: with a spin, with the work inside the loop, or with a ticket. */
LK_KERNEL(locked_by_each_lane, test_args, args, 8)
{
    lk_global_i32 cells = lk_bind_global((int *)args.out, 3);
    if (args.mode == 0)
        count_under_lock((int *)args.out, 1, LK_SCOPE_DEVICE);
    for (bool done = args.mode != 1; !done;)
        if (lk_atomic_exchange(cells, 0, 1, LK_SCOPE_DEVICE) == 0) {
            lk_fence(LK_SCOPE_DEVICE);
            ((int *)args.out)[1] += 1;
            lk_fence(LK_SCOPE_DEVICE);
            lk_atomic_store(cells, 0, 0, LK_SCOPE_DEVICE);
            done = true;
        }
    if (args.mode == 2) {
        int ticket = lk_atomic_add(cells, 2, 1, LK_SCOPE_DEVICE);
        while (lk_atomic_load(cells, 0, LK_SCOPE_DEVICE) != ticket)
            continue;
        lk_fence(LK_SCOPE_DEVICE);
        ((int *)args.out)[1] += 1;
        lk_fence(LK_SCOPE_DEVICE);
        lk_atomic_add(cells, 0, 1, LK_SCOPE_DEVICE);
    }
}

/* Lanes contend without a lock, and then every one of them waits for the grid, three times over. */
LK_KERNEL(contend_without_a_lock, test_args, args, 96)
{
    lk_global_i32 cells = lk_bind_global((int *)args.out, 2);
    for (int seen = -1, expected = -2; seen != expected;) {
        expected = lk_atomic_load(cells, 0, LK_SCOPE_DEVICE);
        seen = lk_atomic_compare_swap(cells, 0, expected, expected + 2, LK_SCOPE_DEVICE);
    }
    for (int round = 1; round <= 3; round++) {
        lk_atomic_add(cells, 1, 1, LK_SCOPE_DEVICE);
        while (lk_atomic_load(cells, 1, LK_SCOPE_DEVICE) < round * 96 * lk_grid_blocks(LK_X))
            continue;
    }
}

/* The first wave waits for a flag in LDS, whose atomic loads and stores are plain instructions. */
LK_KERNEL(flag_in_lds, test_args, args, 128)
{
    LK_SHARED_BUFFER(int, lds, 2);
    lk_set_if(lds, 0, 0, lk_thread_id() == 0);
    lk_barrier();
    if (lk_thread_id() == 127) {
        lk_set(lds, 1, (int)args.n);
        lk_fence(LK_SCOPE_BLOCK);
        lk_atomic_store(lds, 0, 1, LK_SCOPE_BLOCK);
    } else if (lk_thread_id() == 0) {
        while (lk_atomic_load(lds, 0, LK_SCOPE_BLOCK) == 0)
            continue;
        lk_fence(LK_SCOPE_BLOCK);
        *(int *)args.out = lk_get(lds, 1);
    }
}

/* Every block waits for all others, then reads what each of its threads' peers wrote. */
LK_KERNEL(grid_barrier, test_args, args, THREADS)
{
    int *values = (int *)args.extra, blocks = lk_grid_blocks(LK_X), t = lk_thread_id(), sum = 0;
    lk_global_i32 arrived = lk_bind_global((int *)args.in, 1);
    values[lk_block_id(LK_X) * THREADS + t] = lk_block_id(LK_X);
    lk_barrier();
    if (t == 0) {
        lk_fence(LK_SCOPE_DEVICE);
        lk_atomic_add(arrived, 0, 1, LK_SCOPE_DEVICE);
        while (lk_atomic_load(arrived, 0, LK_SCOPE_DEVICE) < blocks)
            continue;
        if (args.mode == 0)
            lk_fence(LK_SCOPE_DEVICE);
    }
    lk_barrier();
    for (int block = 0; block < blocks; block++)
        sum += values[block * THREADS + THREADS - 1 - t];
    ((int *)args.out)[lk_block_id(LK_X) * THREADS + t] = sum;
}

/* The second maximum changes nothing, so it looks like a poll, but nobody waits for anybody. */
LK_KERNEL(repeat_a_maximum, test_args, args, THREADS)
{
    lk_global_i32 largest = lk_bind_global((int *)args.out, 1);
    if (lk_thread_id() < 2)
        return;
    lk_atomic_max(largest, 0, 0, LK_SCOPE_DEVICE);
    lk_atomic_max(largest, 0, 0, LK_SCOPE_DEVICE);
    lk_atomic_max(largest, 0, lk_thread_id(), LK_SCOPE_DEVICE);
}

#define EVERY_BITWISE(cells, T, scope)            \
    do {                                          \
        lk_atomic_and(cells, 0, ~(T)mine, scope); \
        lk_atomic_or(cells, 1, (T)mine, scope);   \
        lk_atomic_xor(cells, 2, (T)mine, scope);  \
    } while (0)

/* Three cells each of: 64 bits; 64 in LDS; 32, for the whole system; and 64, by the compiler's own
 * builtins. */
LK_KERNEL(bitwise, test_args, args, THREADS)
{
    LK_SHARED_BUFFER(uint64_t, lds, 3);
    uint64_t *out = (uint64_t *)args.out, mine = ((const uint64_t *)args.in)[lk_thread_id()];
    int t = lk_thread_id();
    if (t < 3)
        lk_set(lds, t, out[3 + t]);
    lk_barrier();
    EVERY_BITWISE(lk_bind_global(out, 3), uint64_t, LK_SCOPE_DEVICE);
    EVERY_BITWISE(lds, uint64_t, LK_SCOPE_BLOCK);
    EVERY_BITWISE(lk_bind_global((int32_t *)(out + 9), 3), int32_t, LK_SCOPE_SYSTEM);
#ifdef __CUDACC__
    EVERY_BITWISE(lk_bind_global(out + 6, 3), uint64_t, LK_SCOPE_SYSTEM);
#else
    __atomic_fetch_and(out + 6, ~mine, __ATOMIC_RELAXED);
    __atomic_fetch_or(out + 7, mine, __ATOMIC_SEQ_CST);
    __atomic_fetch_xor(out + 8, mine, __ATOMIC_ACQ_REL);
#endif
    lk_barrier();
    if (t < 3)
        out[3 + t] = lk_get(lds, t);
}
