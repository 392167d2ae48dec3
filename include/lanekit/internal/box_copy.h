/* A tensor map's box, moved by the threads of a block, 16 bytes each at a time. */
#ifndef LANEKIT_INTERNAL_BOX_COPY_H
#define LANEKIT_INTERNAL_BOX_COPY_H

#include <lanekit/atomic.h>
#include <lanekit/layout.h>
#include <lanekit/target/tensor.h>

typedef struct lki_box_copy {
    const lk_tensor_map *map_of;
    lk_index corner;
    lki_view lds;
    lk_type type;
    int element;
} lki_box_copy;

enum { LKI_BOX_LOAD, LKI_BOX_STORE, LKI_BOX_ADD };

LK_DEVICE uint32_t lki_swizzled(const lk_tensor_map *map, uint32_t byte)
{
    return map->swizzle == 0 ? byte : byte ^ (byte >> 3 & (uint32_t)(map->swizzle - 16));
}

/* The tensor from the box's first element that is inside it, so that offsets stay small. */
LK_DEVICE lki_view lki_box_window(lki_box_copy box)
{
    const lk_tensor_map *map = box.map_of;
    int64_t first = 0, size = 1;
    LK_STATIC_FOR (i, LK_MAX_MAP_RANK)
        if (i < map->rank) {
            int64_t stride = i == 0 ? 1 : (int64_t)map->strides[(i + 3) % 4] / box.element;
            first += lk_max(box.corner.at[i], 0) * stride;
            size += ((int64_t)map->dims[i] - 1) * stride;
        }
    return lki_window(lki_bind(LK_SPACE_GLOBAL, map->base, size, box.element), LK_SPACE_GLOBAL,
                      box.element, first, size);
}

/* Moves `width` elements between `lds` and element `at` of the window, or fills them. */
LK_DEVICE void lki_move_piece(lki_box_copy box, int how, lki_view window, char *lds, int64_t at,
                              int width, bool valid, const void *barrier)
{
    lki_words piece;
    int bytes = width * box.element;
    if (how == LKI_BOX_LOAD) {
        lki_load_fast(&piece, width, LK_SPACE_GLOBAL, box.element, window, at, 0, true, valid);
        lki_write_async(lds, &piece, bytes, barrier);
    } else if (valid) {
        lki_read(&piece, LK_SPACE_SHARED, lds, bytes, bytes);
        if (how == LKI_BOX_STORE)
            lki_store_global_vector(&piece, width, box.element, window,
                                    (uint32_t)at * (uint32_t)box.element, 0);
        else
            lki_update(&piece, width, LK_SPACE_GLOBAL, box.element, window, box.type,
                       LK_UPDATE_ATOMIC_ADD, at, true);
    }
}

LK_DEVICE void lki_copy_box(lki_box_copy box, int how, const void *barrier)
{
    const lk_tensor_map *map = box.map_of;
    const int width = 16 / box.element;
    lki_view window = lki_box_window(box);
    window.invalid = map->nan_fill ? LKI_TMA_NAN : 0;
    LK_NO_UNROLL
    for (uint32_t chunk = (uint32_t)lk_thread_id(); chunk < map->lki_box_bytes / 16;
         chunk += (uint32_t)lk_block_threads()) {
        int64_t x = box.corner.at[0] + (int64_t)lk_remainder(chunk, map->lki_taken[0]) * width;
        int64_t at = x - lk_max(box.corner.at[0], 0);
        uint32_t row = lk_divide(chunk, map->lki_taken[0]);
        bool valid = true;
        LK_STATIC_FOR (outer, LK_MAX_MAP_RANK - 1)
            if (outer + 1 < map->rank) {
                int corner = box.corner.at[outer + 1];
                int64_t index = corner + (int64_t)(lk_remainder(row, map->lki_taken[outer + 1]) *
                                                   map->element_strides[outer + 1]);
                valid &= (uint64_t)index < map->dims[outer + 1];
                at += (index - lk_max(corner, 0)) * ((int64_t)map->strides[outer] / box.element);
                row = lk_divide(row, map->lki_taken[outer + 1]);
            }
        char *lds = box.lds.base + lki_swizzled(map, chunk * 16);
        if (x >= 0 && x + width <= (int64_t)map->dims[0] && box.corner.at[0] % width == 0) {
            lki_move_piece(box, how, window, lds, at, width, valid, barrier);
            continue;
        }
        LK_NO_UNROLL
        for (int i = 0; i < width; i++)
            lki_move_piece(box, how, window, lds + i * box.element, at + i, 1,
                           valid && (uint64_t)(x + i) < map->dims[0], barrier);
    }
}

#endif
