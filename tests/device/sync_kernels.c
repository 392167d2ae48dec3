#include "arguments.h"
#include "sync.h"

#include <lanekit/device.h>

LK_DEVICE void meet(int kind)
{
    if (kind == FULL_BARRIER)
        lk_barrier();
    else if (kind == SHARED_BARRIER)
        lk_shared_barrier();
    else if (kind == COUNTED_BARRIER)
        lk_counted_barrier();
}

LK_DEVICE int partner(void)
{
    return lk_thread_id() ^ SYNC_HALF;
}

/* The halves of the block swap their thread numbers across a barrier of kind `mode`: through global
 * memory if there is `extra`, and else through LDS. */
LK_KERNEL(swap_halves, test_args, args, SYNC_THREADS)
{
    LK_SHARED_BUFFER(int, lds, SYNC_THREADS);
    int *global = (int *)args.extra;
    if (global)
        global[lk_thread_id()] = lk_thread_id();
    else
        lk_set(lds, lk_thread_id(), lk_thread_id());
    meet(args.mode);
    ((int *)args.out)[lk_thread_id()] = global ? global[partner()] : lk_get(lds, partner());
}

/* In each of n iterations a thread takes its partner's count and adds one. That is safe only while
 * one half of the block runs a barrier behind the other. */
LK_KERNEL(leapfrog, test_args, args, SYNC_THREADS)
{
    LK_SHARED_BUFFER(int, counts, SYNC_THREADS);
    bool late = lk_thread_id() >= (args.mode == LANES_PART ? SYNC_HALF + 1 : SYNC_HALF);
    lk_set(counts, lk_thread_id(), 0);
    lk_shared_barrier();
    if (late && args.mode != NOT_STAGGERED)
        meet(args.mode == MEETS_LK_BARRIER       ? FULL_BARRIER
             : args.mode == MEETS_SHARED_BARRIER ? SHARED_BARRIER
                                                 : COUNTED_BARRIER);
    for (int i = 0; i < args.n; i++) {
        lk_set(counts, lk_thread_id(), lk_get(counts, partner()) + 1);
        lk_counted_barrier();
        lk_counted_barrier();
    }
    if (!late && args.mode != NOT_STAGGERED)
        lk_counted_barrier();
    ((int *)args.out)[lk_thread_id()] = lk_get(counts, lk_thread_id());
}

LK_KERNEL(two_shared_barriers, test_args, args, SYNC_THREADS)
{
    if (lk_thread_id() < args.n) {
        lk_shared_barrier();
        return;
    }
    lk_shared_barrier();
}

/* Copies tiles through three stages of LDS, of which two stay in flight while the third is read. A
 * wait leaves `mode` copies pending. The last tile has n columns, and those after it no rows. */
LK_KERNEL(pipeline, test_args, args, SYNC_THREADS)
{
    LK_SHARED_BUFFER(int, lds, 3 * TILE);
    lk_global_i32 in = lk_bind_global((int *)args.in, TILES * TILE);
    const lk_tile stage = lk_tile_strided(TILE_ROWS, TILE_COLUMNS, TILE_COLUMNS);
    for (int next = 0; next < TILES + 2; next++) {
        lk_tile source =
            lk_tile_strided(next < TILES ? TILE_ROWS : 0,
                            next == TILES - 1 ? (int)args.n : TILE_COLUMNS, TILE_COLUMNS);
        lk_tile_copy_async(lk_window(lds, next % 3 * TILE, TILE), stage,
                           lk_window(in, next % TILES * TILE, TILE), source, SYNC_THREADS);
        int ready = next - 2;
        if (ready < 0)
            continue;
        lk_async_wait_until(args.mode);
        lk_shared_barrier();
        for (int i = partner(); i < TILE; i += SYNC_THREADS)
            ((int *)args.out)[ready * TILE + i] = lk_get(lds, ready % 3 * TILE + TILE - 1 - i);
        lk_shared_barrier();
    }
    lk_async_wait();
}

LK_DEVICE void fence(int kind)
{
    if (kind == BOTH_WAYS)
        lk_fence(LK_SCOPE_DEVICE);
    else if (kind == ACQUIRE)
        lk_fence_acquire(LK_SCOPE_DEVICE);
    else
        lk_fence_release(kind == RELEASE ? LK_SCOPE_DEVICE : LK_SCOPE_BLOCK);
}

/* Block 1 hands a value to block 0. The writer's fence is of kind n, and the reader's of `mode`. */
LK_KERNEL(hand_over, test_args, args, 1)
{
    lk_global_i32 flag = lk_bind_global((int *)args.extra, 1);
    int *out = (int *)args.out;
    if (lk_block_id(LK_X) == 1) {
        out[0] = 42;
        fence((int)args.n);
        lk_atomic_store(flag, 0, 1, LK_SCOPE_DEVICE);
        return;
    }
    while (!lk_atomic_load(flag, 0, LK_SCOPE_DEVICE))
        lk_sleep();
    fence(args.mode);
    out[1] = out[0];
}

/* Thread 0 of block 0 acquires a value, and another wave reads it after a barrier of kind `mode`.
 */
LK_KERNEL(pass_on, test_args, args, SYNC_THREADS)
{
    lk_global_i32 flag = lk_bind_global((int *)args.extra, 1);
    int *out = (int *)args.out;
    if (lk_thread_id() == 0 && lk_block_id(LK_X) == 1) {
        out[0] = 42;
        lk_fence_release(LK_SCOPE_DEVICE);
        lk_atomic_store(flag, 0, 1, LK_SCOPE_DEVICE);
    } else if (lk_thread_id() == 0) {
        while (!lk_atomic_load(flag, 0, LK_SCOPE_DEVICE))
            lk_sleep();
        lk_fence_acquire(LK_SCOPE_DEVICE);
    }
    meet(args.mode);
    if (partner() == 0 && lk_block_id(LK_X) == 0)
        out[1] = out[0];
}
