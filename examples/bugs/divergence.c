#include "bugs.h"

#include <lanekit/device.h>

LK_DEVICE void put(bug_args args, float value)
{
    args.out[lk_block_id(LK_X) * THREADS + lk_thread_id()] = value;
}

LK_KERNEL(divergent_barrier, bug_args, args, THREADS)
{
    if (lk_thread_id() < 64)
        lk_barrier(); /* here */
    put(args, 1);
    lk_barrier(); /* here */
}

LK_KERNEL(divergent_barrier_fixed, bug_args, args, THREADS)
{
    lk_barrier();
    put(args, 1);
    lk_barrier();
}

LK_KERNEL(divergent_wave, bug_args, args, THREADS)
{
    float x = args.in[lk_thread_id()];
    if (lk_lane_id() % 2)
        put(args, lk_shuffle(LK_WAVE, x, 1)); /* here */
    else
        put(args, lk_shuffle(LK_WAVE, x, 0)); /* here */
}

LK_KERNEL(divergent_wave_fixed, bug_args, args, THREADS)
{
    float x = args.in[lk_thread_id()];
    uint64_t odd = lk_ballot(LK_WAVE, lk_lane_id() % 2);
    if (lk_lane_id() % 2)
        put(args, lk_shuffle(lk_masked(odd), x, 1));
    else
        put(args, lk_shuffle(lk_masked(~odd), x, 0));
}

LK_KERNEL(inactive_source, bug_args, args, THREADS)
{
    if (lk_lane_id() >= 20)
        return;
    put(args, lk_shuffle_down(LK_WAVE, args.in[lk_thread_id()], 1)); /* here */
}

LK_KERNEL(inactive_source_fixed, bug_args, args, THREADS)
{
    float next = lk_shuffle_down(LK_WAVE, args.in[lk_thread_id()], 1);
    if (lk_lane_id() < 20)
        put(args, next);
}

LK_KERNEL(partial_wave, bug_args, args, THREADS)
{
    LK_MMA_OPERAND(lk_f16) ones;
    LK_MMA_SUMS(float) sums;
    LK_FILL(ones, LK_CONVERT(lk_f16, 1));
    LK_CLEAR(sums);
    if (lk_thread_id() >= 100)
        return;
    lk_mma(&sums, &ones, &ones); /* here */
    put(args, LK_AT(sums, 0));
}

LK_KERNEL(partial_wave_fixed, bug_args, args, THREADS)
{
    LK_MMA_OPERAND(lk_f16) ones;
    LK_MMA_SUMS(float) sums;
    LK_FILL(ones, LK_CONVERT(lk_f16, 1));
    LK_CLEAR(sums);
    lk_mma(&sums, &ones, &ones);
    if (lk_thread_id() < 100)
        put(args, LK_AT(sums, 0));
}
