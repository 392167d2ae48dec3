#include "arguments.h"

#include <lanekit/device.h>

/* Holds the map x -> a * x + b. Composing such maps is associative, but not commutative. */
typedef struct affine {
    uint32_t a, b;
} affine;

LK_DEVICE affine compose(affine first, affine then)
{
    affine both = {first.a * then.a, first.b * then.a + then.b};
    return both;
}

/* Teams have `mode` threads. Each thread writes four results. */
LK_KERNEL(team_collectives, test_args, args, 256)
{
    LK_BLOCK_SCRATCH(scratch, 256);
    const uint32_t value = ((const uint32_t *)args.in)[lk_thread_id()];
    const affine same = {1, 0}, own = {3, value};
    uint32_t *out = (uint32_t *)args.out + 4 * (int64_t)lk_thread_id();
    affine all;
    out[0] = lk_team_reduce(&scratch, args.mode, lk_add, value);
    out[1] = lk_team_reduce(&scratch, args.mode, lk_max, value);
    out[2] = lk_team_scan_exclusive(&scratch, args.mode, compose, same, own, &all).b;
    out[3] = all.b;
}
