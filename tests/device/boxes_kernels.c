#include "boxes.h"

#include <lanekit/device.h>

enum { THREADS = 96 };

/* The load is made twice, to use both phases of the barrier. */
#define DEFINE(name, T, add)                                          \
    LK_KERNEL(name, box_args, args, THREADS)                          \
    {                                                                 \
        LK_TENSOR_TILE(T, tile, TILE_BYTES / sizeof(T));              \
        LK_TENSOR_BARRIER(loaded, 1);                                 \
        T *outside = (T *)args.bytes;                                 \
        for (int i = lk_thread_id(); i < LK_SIZE(tile); i += THREADS) \
            lk_set(tile, i, outside[i]);                              \
        if (args.how == STORE)                                        \
            lk_tensor_store(&args.map, args.corner, tile);            \
        else if (args.how == ADD)                                     \
            add;                                                      \
        lk_tensor_store_wait();                                       \
        for (int turn = 0; turn < 2 && args.how == LOAD; turn++) {    \
            lk_tensor_load(tile, &args.map, args.corner, &loaded);    \
            lk_tensor_wait(&loaded);                                  \
        }                                                             \
        for (int i = lk_thread_id(); i < LK_SIZE(tile); i += THREADS) \
            outside[i] = lk_get(tile, i);                             \
    }
DEFINE(box_u8, uint8_t, (void)0)
DEFINE(box_f16, lk_f16, (void)0)
DEFINE(box_f32, float, lk_tensor_add(&args.map, args.corner, tile))
DEFINE(box_u64, uint64_t, lk_tensor_add(&args.map, args.corner, tile))

/* The rank, read through the map's raw address. */
LK_KERNEL(rank_by_address, box_args, args, 1)
{
    args.bytes[0] =
        (uint8_t)((const lk_tensor_map *)(uintptr_t)lk_tensor_map_address(&args.map))->rank;
}
