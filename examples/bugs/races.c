#include "bugs.h"

#include <lanekit/device.h>

LK_DEVICE int global_id(void)
{
    return lk_block_id(LK_X) * THREADS + lk_thread_id();
}

LK_KERNEL(read_after_write, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, tile, THREADS);
    lk_set(tile, lk_thread_id(), args.in[global_id()]);        /* here */
    args.out[global_id()] = lk_get(tile, lk_thread_id() % 64); /* here */
}

LK_KERNEL(read_after_write_fixed, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, tile, THREADS);
    lk_set(tile, lk_thread_id(), args.in[global_id()]);
    lk_barrier();
    args.out[global_id()] = lk_get(tile, lk_thread_id() % 64);
}

/* Raw pointers are watched too. */
LK_KERNEL(write_after_read, bug_args, args, THREADS)
{
    LK_SHARED_ARRAY(float, tile, THREADS);
    tile[lk_thread_id()] = args.in[global_id()];
    lk_barrier();
    args.out[global_id()] = tile[lk_thread_id() | 64]; /* here */
    tile[lk_thread_id()] = 0;                          /* here */
}

LK_KERNEL(write_after_read_fixed, bug_args, args, THREADS)
{
    LK_SHARED_ARRAY(float, tile, THREADS);
    tile[lk_thread_id()] = args.in[global_id()];
    lk_barrier();
    args.out[global_id()] = tile[lk_thread_id() | 64];
    lk_barrier();
    tile[lk_thread_id()] = 0;
}

LK_KERNEL(write_after_write, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(int, winner, 1);
    lk_set(winner, 0, lk_thread_id()); /* here */
    lk_barrier();
    args.flags[global_id()] = lk_get(winner, 0);
}

LK_KERNEL(write_after_write_fixed, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(int, winner, 1);
    lk_atomic_store(winner, 0, lk_thread_id(), LK_SCOPE_BLOCK);
    lk_barrier();
    args.flags[global_id()] = lk_get(winner, 0);
}

/* Lanes run in step, but the compiler may still swap the two accesses. */
LK_KERNEL(race_in_a_wave, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, tile, THREADS);
    lk_set(tile, lk_thread_id(), args.in[global_id()]);       /* here */
    args.out[global_id()] = lk_get(tile, lk_thread_id() ^ 1); /* here */
}

LK_KERNEL(race_in_a_wave_fixed, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, tile, THREADS);
    lk_set(tile, lk_thread_id(), args.in[global_id()]);
    lk_wave_barrier();
    args.out[global_id()] = lk_get(tile, lk_thread_id() ^ 1);
}

LK_KERNEL(race_in_a_block, bug_args, args, THREADS)
{
    args.flags[lk_block_id(LK_X)] += 1; /* here */
}

LK_KERNEL(race_in_a_block_fixed, bug_args, args, THREADS)
{
    lk_atomic_add(lk_bind_global(args.flags, N), lk_block_id(LK_X), 1, LK_SCOPE_DEVICE);
}

/* The last block to finish reads what the others wrote. The counter alone orders nothing. */
LK_KERNEL(race_between_blocks, bug_args, args, 1)
{
    args.out[lk_block_id(LK_X)] = 1; /* here */
    if (lk_atomic_add(lk_bind_global(args.flags, N), 0, 1, LK_SCOPE_DEVICE) == BLOCKS - 1)
        args.out[BLOCKS] = args.out[0] + args.out[1]; /* here */
}

LK_KERNEL(race_between_blocks_fixed, bug_args, args, 1)
{
    args.out[lk_block_id(LK_X)] = 1;
    lk_fence(LK_SCOPE_DEVICE);
    if (lk_atomic_add(lk_bind_global(args.flags, N), 0, 1, LK_SCOPE_DEVICE) == BLOCKS - 1) {
        lk_fence(LK_SCOPE_DEVICE);
        args.out[BLOCKS] = args.out[0] + args.out[1];
    }
}

LK_KERNEL(narrow_scope, bug_args, args, THREADS)
{
    lk_atomic_add(lk_bind_global(args.flags, N), 0, 1, LK_SCOPE_BLOCK); /* here */
}

LK_KERNEL(narrow_scope_fixed, bug_args, args, THREADS)
{
    lk_atomic_add(lk_bind_global(args.flags, N), 0, 1, LK_SCOPE_DEVICE);
}
