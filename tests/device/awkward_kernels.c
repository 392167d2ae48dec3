/* Kernels that are correct but look wrong, or that strain the host. */
#include "arguments.h"

#include <lanekit/device.h>

typedef struct tagged {
    float value;
    uint8_t tag;
} tagged;

/* Sets the members of a struct in `extra` and of one in LDS, and copies both whole. */
LK_KERNEL(copy_with_padding, test_args, args, 64)
{
    LK_SHARED_BUFFER(float, lds, 128);
    tagged *global = (tagged *)args.extra, *shared = (tagged *)lk_pointer(lds),
           *out = (tagged *)args.out;
    int t = lk_thread_id();
    global[t].value = shared[t].value = (float)t;
    global[t].tag = shared[t].tag = 7;
    lk_barrier();
    out[t] = global[63 - t];
    out[64 + t] = shared[63 - t];
}

LK_KERNEL(use_three_of_four, test_args, args, 1)
{
    LK_STATIC_BUFFER(float, 4) four;
    lk_load(&four, lk_bind_global((const float *)args.in, 4), 0);
    *(float *)args.out = LK_AT(four, 0) + LK_AT(four, 1) + LK_AT(four, 2);
}

LK_KERNEL(wait_for_the_grid, test_args, args, 256)
{
    lk_global_i32 arrived = lk_bind_global((int *)args.out, 1);
    if (lk_thread_id() == 0) {
        lk_atomic_add(arrived, 0, 1, LK_SCOPE_DEVICE);
        while (lk_atomic_load(arrived, 0, LK_SCOPE_DEVICE) < lk_grid_blocks(LK_X))
            continue;
    }
    lk_barrier();
}

/* The barrier gives every thread a stack of its own. */
LK_KERNEL(large_block, test_args, args, 1024)
{
    lk_barrier();
    lk_atomic_add(lk_bind_global((int *)args.out, 1), 0, 1, LK_SCOPE_DEVICE);
}

LK_KERNEL(add_pairs, test_args, args, 64)
{
    float *pair = (float *)args.out + 2 * (lk_block_id(LK_X) * 64 + lk_thread_id());
    pair[0] += pair[1];
}

/* Copies 32 rows of 30 floats in vectors of 4. */
LK_KERNEL(copy_uneven_rows, test_args, args, 64)
{
    lk_tile tile = lk_tile_strided(32, 30, 30);
    lk_tile_copy(lk_bind_global((float *)args.out, 960), tile,
                 lk_bind_global((const float *)args.in, 960), tile, lk_distribute(64, 32, 30), 4,
                 lk_identity);
}

LK_KERNEL(many_attributes, test_args, args, 64, LK_WAVES_PER_SIMD(1), LK_WAVES_PER_SIMD(1),
          LK_WAVES_PER_SIMD(1), LK_LAUNCH_SHARED(512))
{
}
