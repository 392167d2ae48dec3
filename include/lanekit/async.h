/* Asynchronous copies from global memory straight into LDS, which run while the block computes.
 * They use buffer_load ... lds on CDNA and cp.async on NVIDIA. RDNA has neither, so its copies go
 * through registers. */
#ifndef LANEKIT_ASYNC_H
#define LANEKIT_ASYNC_H

#include <lanekit/tile_copy.h>

/* Starts to fill an LDS tile whose start and rows are aligned to 16 bytes. The whole block calls
 * it, and `threads` is the block's size, a multiple of the wave size. Elements outside the global
 * tile, and any padding between rows, become zero. If the global rows are not whole, aligned
 * vectors of 16 bytes, the copy is synchronous. */
#define lk_tile_copy_async(shared, shared_tile, global, global_tile, threads)                      \
    do {                                                                                           \
        LKI_AUTO lki_lds = (shared);                                                               \
        LKI_AUTO lki_source = (global);                                                            \
        LK_STATIC_ASSERT(                                                                          \
            LK_SPACE_OF(lki_lds) == LK_SPACE_SHARED &&                                             \
                LK_SPACE_OF(lki_source) == LK_SPACE_GLOBAL &&                                      \
                LK_ELEMENT_TYPE(lki_lds) == LK_ELEMENT_TYPE(lki_source) &&                         \
                (threads) % LK_WAVE_SIZE == 0,                                                     \
            "an asynchronous copy is by whole waves, from global memory to LDS of the same type"); \
        LKI_REQUIRE(lk_thread_id() < (threads), LKI_COPY_RULE);                                    \
        LKI_WHEN_CHECKED(LKI_REQUIRE((threads) <= lk_block_threads(), LKI_COPY_RULE));             \
        lki_tile_copy_async(LKI_VIEW(lki_lds), shared_tile, LKI_VIEW(lki_source), global_tile,     \
                            sizeof(LK_ELEMENT(lki_lds)), threads);                                 \
    } while (0)

#define LKI_COPY_RULE "\"the block has the threads that lk_tile_copy_async was given\""

/* Waits for the copies that this thread started. Follow it with lk_barrier to read what other
 * threads copied. */
LK_DEVICE void lk_async_wait(void)
{
    lki_wait_async();
}

/* Waits until at most this thread's latest `pending` copies of 16 bytes are in flight. `pending`
 * should be a constant. A target may wait for more copies than that, because its counter stops at
 * 63 or its copies are narrower. For one tile, each thread starts at least the tile's bytes / (16 *
 * threads) copies, rounded down. */
LK_DEVICE void lk_async_wait_until(int pending)
{
    lki_wait_async_until(pending);
}

/* CDNA writes the lanes' pieces to consecutive LDS addresses. The loop therefore walks LDS in
 * order, and applies the swizzle, which is its own inverse, to the source. */
LK_DEVICE void lki_tile_copy_async(lki_view lds, lk_tile to, lki_view source, lk_tile from,
                                   int element, int threads)
{
    const int width = LKI_ASYNC_BYTES / element, vector = 16 / element, pitch = (int)to.pitch;
    const int pieces = (int)lk_tile_span(to) / width;
    from.columns = from.columns < to.columns ? from.columns : to.columns;
    bool whole = lk_is_aligned(source.base, 16) && from.pitch % vector == 0 &&
                 from.columns % vector == 0 && lk_tile_span(from) <= source.size &&
                 source.invalid == 0;
    LKI_WHEN_CHECKED(
        lk_emu_check_access(LK_SPACE_SHARED, lds.base, lds.size, element, 0, pieces * width));
    for (int first = 0; first < pieces; first += threads) {
        unsigned position = (unsigned)(first + lk_thread_id()) * (unsigned)width;
        if (first + lk_thread_id() >= pieces)
            break;
        if (to.lki_swizzle != 0)
            position =
                (unsigned)lk_tile_offset(to, (int)(position / pitch), (int)(position % pitch));
        int row = (int)(position / pitch), column = (int)(position % pitch);
        int count = row < from.rows ? from.columns - column : 0;
        int64_t at = lk_tile_offset(from, row, column);
        LKI_ASSUME(at >= 0);
        if (LKI_LIKELY(whole)) {
            lki_copy_async(lds.base + (first + lk_wave_id() * LK_WAVE_SIZE) * LKI_ASYNC_BYTES,
                           lk_lane_id(), lki_range_of(source, element),
                           lki_byte_offset(element, source, at, count > 0));
        } else {
            lki_words piece;
            lki_load(&piece, width, LK_SPACE_GLOBAL, element, source, at, count);
            lki_store_plain(&piece, width, LK_SPACE_SHARED, element, lds,
                            (first + lk_thread_id()) * width, true, 16);
        }
    }
    /* This path started no asynchronous copies, so lk_async_wait_until would count earlier ones in
     * their place. */
    if (!LKI_LIKELY(whole))
        lki_wait_async();
}

#endif
