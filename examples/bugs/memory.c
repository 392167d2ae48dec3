#include "bugs.h"

#include <lanekit/device.h>

typedef LK_STATIC_BUFFER(float, 4) four;

LK_KERNEL(outside_allocation, bug_args, args, THREADS)
{
    int at = lk_block_id(LK_X) * THREADS + lk_thread_id();
    args.out[at] = args.in[at + 1]; /* here */
}

LK_KERNEL(outside_allocation_fixed, bug_args, args, THREADS)
{
    int at = lk_block_id(LK_X) * THREADS + lk_thread_id();
    args.out[at] = lk_get(lk_bind_global(args.in, N), at + 1);
}

LK_KERNEL(outside_lds_array, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, tile, THREADS);
    lk_set(tile, lk_thread_id() + 1, args.in[0]); /* here */
}

LK_KERNEL(outside_lds_array_fixed, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, tile, THREADS + 1);
    lk_set(tile, lk_thread_id() + 1, args.in[0]);
}

LK_KERNEL(oversized_buffer, bug_args, args, 1)
{
    lk_global_f32 out = lk_bind_global(args.out, N * sizeof(float)); /* here */
    lk_set(out, lk_block_id(LK_X), 1);
}

LK_KERNEL(oversized_buffer_fixed, bug_args, args, 1)
{
    lk_global_f32 out = lk_bind_global(args.out, N);
    lk_set(out, lk_block_id(LK_X), 1);
}

LK_KERNEL(broken_promise, bug_args, args, THREADS)
{
    four values;
    lk_load_fast(&values, lk_bind_global(args.in, 10), 4 * lk_thread_id(), 0); /* here */
}

LK_KERNEL(broken_promise_fixed, bug_args, args, THREADS)
{
    four values;
    lk_load(&values, lk_bind_global(args.in, 10), 4 * lk_thread_id());
}

LK_KERNEL(use_after_free, bug_args, args, 1)
{
    args.out[lk_block_id(LK_X)] = args.freed[0]; /* here */
}

LK_KERNEL(use_after_free_fixed, bug_args, args, 1)
{
    args.out[lk_block_id(LK_X)] = args.in[0];
}

LK_KERNEL(host_pointer, bug_args, args, 1)
{
    args.out[lk_block_id(LK_X)] = args.host[0]; /* here */
}

LK_KERNEL(host_pointer_fixed, bug_args, args, 1)
{
    args.out[lk_block_id(LK_X)] = args.in[0];
}

typedef struct __attribute__((aligned(16))) {
    float x, y, z, w;
} quad;

LK_KERNEL(misaligned_vector, bug_args, args, 1)
{
    const quad *values = (const quad *)(args.in + 2);
    args.out[lk_block_id(LK_X)] = values->x + values->w; /* here */
}

LK_KERNEL(misaligned_vector_fixed, bug_args, args, 1)
{
    four values;
    lk_load(&values, lk_bind_global(args.in, N), 2);
    args.out[lk_block_id(LK_X)] = LK_AT(values, 0) + LK_AT(values, 3);
}

LK_KERNEL(unwritten_lds, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(int, count, 1);
    lk_atomic_add(count, 0, args.flags[0], LK_SCOPE_BLOCK); /* here */
}

LK_KERNEL(unwritten_lds_fixed, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(int, count, 1);
    lk_set_if(count, 0, 0, lk_thread_id() == 0);
    lk_barrier();
    lk_atomic_add(count, 0, args.flags[0], LK_SCOPE_BLOCK);
}

LK_KERNEL(unwritten_memory, bug_args, args, 1)
{
    args.out[lk_block_id(LK_X)] += args.in[0]; /* here */
}

LK_KERNEL(unwritten_memory_fixed, bug_args, args, 1)
{
    args.out[lk_block_id(LK_X)] = args.in[0];
}

LK_KERNEL(uneven_descriptor, bug_args, args, THREADS)
{
    lk_global_f32 mine = lk_bind_global(args.in + lk_thread_id(), 1); /* here */
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = lk_get(mine, 0);
}

LK_KERNEL(uneven_descriptor_fixed, bug_args, args, THREADS)
{
    lk_global_f32 all = lk_bind_global(args.in, N);
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = lk_get(all, lk_thread_id());
}

LK_KERNEL(early_read, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, tile, N);
    lk_tile row = lk_tile_strided(1, N, N);
    lk_tile_copy_async(tile, row, lk_bind_global(args.in, N), row, THREADS); /* here */
    lk_barrier();
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] =
        lk_get(tile, lk_thread_id()); /* here */
}

LK_KERNEL(early_read_fixed, bug_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, tile, N);
    lk_tile row = lk_tile_strided(1, N, N);
    lk_tile_copy_async(tile, row, lk_bind_global(args.in, N), row, THREADS);
    lk_async_wait();
    lk_barrier();
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = lk_get(tile, lk_thread_id());
}
