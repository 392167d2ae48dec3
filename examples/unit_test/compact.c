/* The kernel under test: moves each block's positive values to the front of its part, in order. */
#include "compact.h"
#include "rank.h"

LK_KERNEL(compact, compact_args, args, THREADS)
{
    LK_SHARED_BUFFER(int, kept_by_wave, THREADS / LK_WAVE_SIZE);
    int first = lk_block_id(LK_X) * THREADS;
    int value = lk_get(lk_bind_global(args.in, args.n), first + lk_thread_id());
    bool keep = value > 0;
    int place = rank_in_wave(keep);
    if (lk_lane_id() == LK_WAVE_SIZE - 1)
        lk_set(kept_by_wave, lk_wave_id(), place + keep);
    lk_barrier();

    for (int wave = 0; wave < lk_wave_id(); wave++)
        place += lk_get(kept_by_wave, wave);
    LK_ASSERT(place <= lk_thread_id());
    if (keep)
        args.out[first + place] = value;
    if (lk_thread_id() == THREADS - 1) {
        args.counts[lk_block_id(LK_X)] = place + keep;
        LK_PRINTF("block %d keeps %d\n", lk_block_id(LK_X), place + keep);
    }
}
