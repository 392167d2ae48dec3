/* A block of over 1,024 threads, or one array larger than the LDS, does not even compile. */
#include "bugs.h"

#include <lanekit/device.h>

LK_KERNEL(too_much_lds, bug_args, args, 1, LK_LAUNCH_SHARED(LK_MAX_SHARED_BYTES))
{
    LK_SHARED_BUFFER(float, extra, 256); /* here */
    lk_set(extra, args.flags[0], 1);
    args.out[lk_block_id(LK_X)] = lk_get(extra, 0);
}

LK_KERNEL(too_much_lds_fixed, bug_args, args, 1, LK_LAUNCH_SHARED(LK_MAX_SHARED_BYTES - 1024))
{
    LK_SHARED_BUFFER(float, extra, 256);
    lk_set(extra, args.flags[0], 1);
    args.out[lk_block_id(LK_X)] = lk_get(extra, 0);
}

/* The stack runs out somewhere in this function. */
LK_DEVICE_NOINLINE float harmonic(int n)
{
    return n == 0 ? 0 : harmonic(n - 1) + 1 / (float)n; /* here */
}

LK_KERNEL(stack_overflow, bug_args, args, 1)
{
    args.out[lk_block_id(LK_X)] = harmonic(args.flags[0] + 1000000);
}

LK_KERNEL(stack_overflow_fixed, bug_args, args, 1)
{
    float sum = 0;
    for (int n = args.flags[0] + 1000000; n > 0; n--)
        sum += 1 / (float)n;
    args.out[lk_block_id(LK_X)] = sum;
}

/* Each block waits for the other's flag before it raises its own. */
LK_KERNEL(deadlock, bug_args, args, 1)
{
    lk_global_i32 flags = lk_bind_global(args.flags, N);
    while (lk_atomic_load(flags, 1 - lk_block_id(LK_X), LK_SCOPE_DEVICE) == 0) /* here */
        continue;
    lk_atomic_store(flags, lk_block_id(LK_X), 1, LK_SCOPE_DEVICE);
}

LK_KERNEL(deadlock_fixed, bug_args, args, 1)
{
    lk_global_i32 flags = lk_bind_global(args.flags, N);
    lk_atomic_store(flags, lk_block_id(LK_X), 1, LK_SCOPE_DEVICE);
    while (lk_atomic_load(flags, 1 - lk_block_id(LK_X), LK_SCOPE_DEVICE) == 0)
        continue;
}

LK_KERNEL(failed_assertion, bug_args, args, THREADS)
{
    int next = lk_block_id(LK_X) * THREADS + lk_thread_id() + 1;
    LK_ASSERT(next < N); /* here */
    args.out[next] = 1;
}

LK_KERNEL(failed_assertion_fixed, bug_args, args, THREADS)
{
    int next = (lk_block_id(LK_X) * THREADS + lk_thread_id() + 1) % N;
    LK_ASSERT(next < N);
    args.out[next] = 1;
}

LK_KERNEL(large_array, bug_args, args, 1)
{
#if LK_IS_EMULATED                   /* The compilers for GPUs refuse it. */
    volatile float samples[300 * N]; /* here */
    samples[args.flags[0]] = args.in[0];
    args.out[lk_block_id(LK_X)] = samples[0];
#endif
}

LK_KERNEL(large_array_fixed, bug_args, args, 1)
{
    volatile float samples[N];
    samples[args.flags[0]] = args.in[0];
    args.out[lk_block_id(LK_X)] = samples[0];
}
