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

/* A plain counter under a lock that every thread takes. */
LK_KERNEL(locked_count, test_args, args, 8)
{
    lk_global_i32 lock = lk_bind_global((int *)args.out, 1);
    for (bool done = false; !done;)
        if (lk_atomic_compare_swap(lock, 0, 0, 1, LK_SCOPE_DEVICE) == 0) {
            lk_fence(LK_SCOPE_DEVICE);
            ((int *)args.out)[1] += 1;
            lk_fence(args.mode ? LK_SCOPE_BLOCK : LK_SCOPE_DEVICE);
            lk_atomic_store(lock, 0, 0, LK_SCOPE_DEVICE);
            done = true;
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
