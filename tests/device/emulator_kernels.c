#include "arguments.h"

#include <lanekit/device.h>

/* Lanes read LDS n dwords apart, and global memory too. */
LK_KERNEL(strided, test_args, args, 128)
{
    LK_SHARED_BUFFER(float, lds, 64 * 64);
    int at = lk_lane_id() * (int)args.n;
    for (int i = lk_thread_id(); i < 64 * 64; i += 128)
        lk_set(lds, i, 0);
    lk_barrier();
    float near = lk_get(lds, at);
    float far = ((const float *)args.in)[at];
    ((float *)args.out)[lk_thread_id()] = near + far;
}

/* Lane `n` reads 16 bytes of the banks that lane 0 reads; the other lanes read nothing. */
LK_KERNEL(two_wide_reads, test_args, args, LK_WAVE_SIZE)
{
    LK_SHARED_BUFFER(float, lds, 256);
    LK_STATIC_BUFFER(float, 4) values;
    LK_CLEAR(values);
    lk_store(lds, 4 * lk_lane_id(), &values);
    lk_wave_barrier();
    lk_load_if(&values, lds, lk_lane_id() == 0 ? 0 : 64,
               lk_lane_id() == 0 || lk_lane_id() == args.n);
    ((float *)args.out)[lk_lane_id()] = LK_AT(values, 0);
}

/* Each wave takes a ticket. */
LK_KERNEL(arrival_order, test_args, args, 256)
{
    if (lk_lane_id() == 0)
        ((int *)args.out)[1 + lk_block_id(LK_X) * 8 + lk_wave_id()] =
            lk_atomic_add(lk_bind_global((int *)args.out, 1), 0, 1, LK_SCOPE_DEVICE);
}

/* Threads n and `mode` touch bytes of one word, between barriers that the others also pass. */
LK_KERNEL(two_threads, test_args, args, 256)
{
    LK_SHARED_ARRAY(uint8_t, lds, 8);
    const int *how = (const int *)args.in; /* each thread's byte, and whether it writes */
    int t = lk_thread_id();
    if (t == 0)
        *(uint64_t *)lds = 0;
    lk_barrier();
    uint8_t seen = how[4] ? lds[how[0]] : 0; /* a crowd of readers */
    if (t == args.n || t == args.mode) {
        const int *own = t == args.n ? how : how + 2;
        if (own[1])
            lds[own[0]] = t == args.n ? 1 : 2;
        else
            seen += lds[own[0]];
    }
    ((uint8_t *)args.out)[t] = seen;
}

LK_KERNEL(misbehave, test_args, args, 64)
{
    int *out = (int *)args.out;
    if (args.mode == 0)
        out[lk_thread_id()] = 1;
    else if (args.mode == 1)
        while (*(volatile int *)out == 0)
            continue;
    else if (args.mode == 2)
        while (lk_any(LK_WAVE, lk_atomic_load(lk_bind_global(out, 1), 0, LK_SCOPE_DEVICE) == 0))
            lk_barrier();
    else
        lk_set(lk_bind_shared(out, 4), 0, 1);
}

/* The first n threads return before the others meet. */
LK_KERNEL(late_barrier, test_args, args, 100)
{
    LK_SHARED_ARRAY(int, lds, 100);
    int t = lk_thread_id();
    lds[t] = t + lk_block_id(LK_X);
    if (t < args.n)
        return;
    lk_barrier();
    ((int *)args.out)[lk_block_id(LK_X) * 100 + t] = lds[99 - t];
}
