#include "waves.h"

#include <lanekit/device.h>

#define PUT(row, value) ((int64_t *)args.out)[(row) * THREADS + lk_thread_id()] = (int64_t)(value)
#define MINE ((const int *)args.in)[lk_thread_id()]

typedef struct {
    uint8_t bytes[7];
} odd_size;

LK_KERNEL(shuffles, test_args, args, THREADS)
{
    int lane = lk_lane_id(), t = lk_thread_id();
    odd_size seven = {{1, 2, 3, 4, 5, 6, (uint8_t)t}};
    PUT(0, lk_shuffle_down(LK_WAVE, t, 16));
    PUT(1, lk_shuffle_up(lk_segment(8), t, 3));
    PUT(2, lk_shuffle(LK_WAVE, t, -1));
    PUT(3, lk_shuffle(lk_segment(32), (int64_t)t << 32 | t, lane * 7));
    PUT(4, lk_shuffle_xor(lk_segment(16), seven, 5).bytes[6]);
    PUT(5, lk_ballot(LK_WAVE, lane == 40 % LK_WAVE_SIZE));
    PUT(6, lk_ballot(lk_segment(4), lane % 3 == 0));
    PUT(7, lk_any(LK_WAVE, t == 70) + 2 * lk_all(LK_WAVE, t != 130));
    PUT(8, lk_broadcast((double)t, (int)args.n));
    if (lk_wave_id() == 1)
        PUT(9, lk_shuffle_xor(LK_WAVE, t, 1));
    if (lane / 16 == 1)
        PUT(10, lk_shuffle(lk_segment(16), t, 2));
    if (lane < 3)
        return;
    PUT(11, lk_uniform(t));
}

/* x -> a x + b, whose composition is associative but not commutative. */
typedef struct {
    uint32_t a, b;
} affine;

LK_DEVICE affine compose(affine first, affine then)
{
    affine both = {first.a * then.a, first.b * then.a + then.b};
    return both;
}

LK_KERNEL(wave_collectives, test_args, args, THREADS)
{
    const affine same = {1, 0}, own = {3, (uint32_t)MINE};
    const lk_indexed indexed = {(float)MINE, lk_thread_id()};
    PUT(0, lk_reduce(LK_WAVE, lk_add, lk_lane_id()));
    PUT(1, lk_reduce(lk_segment(32), lk_min, MINE));
    PUT(2, lk_reduce(lk_segment(8), lk_multiply, (int64_t)MINE));
    PUT(3, lk_reduce(lk_segment(2), lk_abs_max, (float)MINE));
    PUT(4, lk_reduce(LK_WAVE, lk_arg_max, indexed).index);
    PUT(5, lk_scan(LK_WAVE, compose, same, own).b);
    PUT(6, lk_scan_exclusive(lk_segment(32), lk_add, 0, MINE));
    PUT(7, lk_scan(lk_segment(4), lk_abs_max, 0, MINE));
    uint64_t positive = lk_ballot(LK_WAVE, MINE > 0);
    lk_group alike = lk_masked(MINE > 0 ? positive : ~positive);
    if (MINE > 0)
        PUT(8, lk_reduce(alike, lk_add, MINE));
    else
        PUT(8, lk_scan_exclusive(alike, lk_add, 0, MINE));
}

LK_KERNEL(block_collectives, test_args, args, THREADS)
{
    LK_BLOCK_SCRATCH(scratch, THREADS);
    const affine same = {1, 0}, own = {3, (uint32_t)MINE};
    affine all;
    int total;
    for (int turn = 0; turn < (int)args.n; turn++) {
        PUT(0, lk_block_reduce(&scratch, lk_max, lk_thread_id()));
        PUT(1, lk_block_reduce(&scratch, lk_add, (float)lk_thread_id()));
        PUT(2, lk_block_scan(&scratch, compose, same, own, &all).b);
        PUT(3, all.b);
        PUT(4, lk_block_scan_exclusive(&scratch, lk_add, 0, MINE, &total));
        PUT(5, total);
        lk_welford seen =
            lk_block_reduce(&scratch, lk_welford_merge, lk_welford_of(1e6F + (float)MINE));
        PUT(6, (seen.mean - 1e6F) * 1000);
        PUT(7, lk_welford_variance(seen) * 1000);
    }
}

/* The DPP controls of rocPRIM's warp_reduce_dpp and warp_scan_dpp, which run on hardware. */
LK_KERNEL(known_dpp_sequences, test_args, args, THREADS)
{
#if LK_IS_CDNA
#define DPP(control, x) (int)LKI_DPP(control, (uint32_t)(x), UINT64_MAX, LKI_SITE)
#define SCAN_STEP(control, takes) other = DPP(control, scan), scan += (takes) ? other : 0
    int sum = MINE, scan = MINE, lane = lk_lane_id(), other;
    sum += DPP(0xB1, sum);
    sum += DPP(0x4E, sum);
    sum += DPP(0x114, sum);
    sum += DPP(0x118, sum);
    sum += DPP(0x142, sum);
    sum += DPP(0x143, sum);
    PUT(0, lk_broadcast(sum, 63));
    SCAN_STEP(0x111, lane % 16 >= 1);
    SCAN_STEP(0x112, lane % 16 >= 2);
    SCAN_STEP(0x114, lane % 16 >= 4);
    SCAN_STEP(0x118, lane % 16 >= 8);
    SCAN_STEP(0x142, lane % 32 >= 16);
    SCAN_STEP(0x143, lane >= 32);
    PUT(1, scan);
#else
    PUT(0, lk_reduce(LK_WAVE, lk_add, MINE));
    PUT(1, lk_scan(LK_WAVE, lk_add, 0, MINE));
#endif
}
