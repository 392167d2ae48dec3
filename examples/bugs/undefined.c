/* C that has no meaning, or none in a wave of some size. */
#include "bugs.h"

#include <lanekit/device.h>

LK_KERNEL(signed_overflow, bug_args, args, THREADS)
{
    int row = lk_thread_id(), pitch = 40000000 + args.flags[0];
    int64_t offset = row * pitch; /* here */
    args.out[lk_block_id(LK_X) * THREADS + row] = (float)offset;
}

LK_KERNEL(signed_overflow_fixed, bug_args, args, THREADS)
{
    int row = lk_thread_id(), pitch = 40000000 + args.flags[0];
    int64_t offset = (int64_t)row * pitch;
    args.out[lk_block_id(LK_X) * THREADS + row] = (float)offset;
}

/* Only a wave of 64 shows this one. */
LK_KERNEL(narrow_mask, bug_args, args, THREADS)
{
    uint64_t mine = 1U << lk_lane_id(); /* here */
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = (float)mine;
}

LK_KERNEL(narrow_mask_fixed, bug_args, args, THREADS)
{
    uint64_t mine = UINT64_C(1) << lk_lane_id();
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = (float)mine;
}

/* Only a wave of 32 shows this one. */
LK_KERNEL(missing_lane, bug_args, args, THREADS)
{
    float last = lk_broadcast(args.in[lk_thread_id()], 63); /* here */
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = last;
}

LK_KERNEL(missing_lane_fixed, bug_args, args, THREADS)
{
    float last = lk_broadcast(args.in[lk_thread_id()], LK_WAVE_SIZE - 1);
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = last;
}

LK_KERNEL(outside_local_array, bug_args, args, THREADS)
{
    float counts[4] = {0};
    counts[lk_thread_id() % 5] += args.in[0]; /* here */
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = counts[1];
}

LK_KERNEL(outside_local_array_fixed, bug_args, args, THREADS)
{
    float counts[4] = {0};
    counts[lk_thread_id() % 4] += args.in[0];
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = counts[1];
}

/* The checker fills unset variables with a pattern, so the result is plainly wrong. */
LK_KERNEL(uncleared_sums, bug_args, args, 1)
{
    LK_STATIC_BUFFER(float, 4) sums;
    for (int at = 0; at < N; at += 4)
        LK_STATIC_FOR (i, 4) /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign) */
            LK_AT(sums, i) += args.in[at + i];
    LK_ASSERT(LK_AT(sums, 0) == 0); /* here */
}

LK_KERNEL(uncleared_sums_fixed, bug_args, args, 1)
{
    LK_STATIC_BUFFER(float, 4) sums;
    LK_CLEAR(sums);
    for (int at = 0; at < N; at += 4)
        LK_STATIC_FOR (i, 4)
            LK_AT(sums, i) += args.in[at + i];
    LK_ASSERT(LK_AT(sums, 0) == 0);
}
