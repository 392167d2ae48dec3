#include "boxes.h"

#include <lanekit/device.h>

/* Four words from byte 0 + 8 of a range of 16 bytes, the 8 being the scalar offset. */
LK_KERNEL(scalar_offset, box_args, args, 1)
{
    lki_range range = {(char *)args.bytes, 16};
    lki_words loaded;
    lki_global_load(&loaded, 16, range, 0, 8, LK_CACHE_DEFAULT);
    LKI_COPY(args.bytes + 32, &loaded, 16);
}

/* Stores a tile of ones: as the library does or, if `how` is set, with the bare instruction. */
LK_KERNEL(store_ones, box_args, args, 32)
{
    LK_TENSOR_TILE(uint8_t, tile, 32);
    lk_set(tile, lk_thread_id(), 1);
    if (args.how) {
        lki_tma_fence();
        lk_barrier();
        lki_tma_store(&args.map, args.corner.at, (char *)lk_pointer(tile), false);
    } else {
        lk_tensor_store(&args.map, args.corner, tile);
    }
    lk_tensor_store_wait();
}
