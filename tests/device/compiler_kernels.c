/* Correct kernels that LLVM 22 turns into wrong machine code, unless the target layer or the build
 * steers it clear. */
#include "arguments.h"

#include <lanekit/device.h>

/* Blocks that get the lock at the first try count themselves twice. The plain counter's address is
 * the same across the wave, and plainly not the lock's, which invites a scalar load. */
LK_KERNEL(count_through_a_pointer, test_args, args, 1)
{
    lk_global_i32 cells = lk_bind_global((int *)args.out, 3);
    if (lk_atomic_compare_swap(cells, 0, 0, 1, LK_SCOPE_DEVICE) != 0)
        return;
    lk_fence(LK_SCOPE_DEVICE);
    ((int *)args.out)[1] += 1;
    lk_fence(LK_SCOPE_DEVICE);
    lk_atomic_store(cells, 0, 0, LK_SCOPE_DEVICE);
    lk_atomic_add(cells, 2, 1, LK_SCOPE_DEVICE);
}

/* Each multiplication overwrites the registers of the store before it. */
LK_KERNEL(store_then_scale, test_args, args, 64)
{
    LK_STATIC_BUFFER(float, 4) values;
    lk_global_f32 out = lk_bind_global((float *)args.out, 8 * 256);
    int at = 4 * lk_thread_id();
    lk_load_fast(&values, lk_bind_global((const float *)args.in, 256), at, 0);
    LK_STATIC_FOR (copy, 8) {
        lk_store_fast(out, at, copy * args.n, &values);
        LK_STATIC_FOR (i, 4)
            LK_AT(values, i) *= (float)args.mode;
    }
}

LK_DEVICE int16_t clamped_add(int16_t a, int16_t b)
{
    return (int16_t)lk_min(lk_max(a + b, -1000), 1000);
}

/* The sign extension invites DPP on an instruction with constants. */
LK_KERNEL(clamped_sum, test_args, args, LK_WAVE_SIZE)
{
    int16_t mine = ((const int16_t *)args.in)[lk_thread_id()];
    ((int16_t *)args.out)[lk_thread_id()] = lk_reduce(LK_WAVE, clamped_add, mine);
}

/* The first element's address is the same across the wave, and its 16 bits outlive their block. */
LK_KERNEL(load_some_halves, test_args, args, 64)
{
    LK_STATIC_BUFFER(uint16_t, 9) values;
    lk_load_first(&values, lk_bind_constant((const uint16_t *)args.in, 58), 38,
                  lk_thread_id() % 12);
    uint32_t digits = 0;
    LK_STATIC_FOR (i, 9)
        digits = digits * 10 + LK_AT(values, i);
    ((uint32_t *)args.out)[lk_thread_id()] = digits;
}

/* The compiler would join the elements' accesses into one, whatever their alignment. */
LK_KERNEL(copy_askew, test_args, args, 64)
{
    LK_STATIC_BUFFER(lk_f16, 8) values;
    int at = (int)args.n + 8 * lk_thread_id();
    lk_load_from(&values, (const lk_f16 *)args.in + at, 8);
    lk_store_to((lk_f16 *)args.out + at, &values, 8);
}
