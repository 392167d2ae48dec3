/* Seeded tensor maps, and one copy through each. */
#ifndef TESTS_RANDOM_BOXES_H
#define TESTS_RANDOM_BOXES_H

#include "boxes.h"

#include <lanekit/lanekit.h>

enum { TENSOR_BYTES = 1 << 18 };

static inline int draw(int least, int most)
{
    static uint64_t drawn;
    return least + (int)(lk_random(90, drawn++) % (uint32_t)(most - least + 1));
}

/* A valid map with no base, whose box fits a tile and whose tensor fits TENSOR_BYTES. */
static inline lk_tensor_map random_map(int rank)
{
    static const lk_type types[] = {LK_U8, LK_F16, LK_F32, LK_U64};
    lk_tensor_map map = {.type = types[draw(0, 3)],
                         .rank = rank,
                         .swizzle = 16 << draw(0, 3) & ~16,
                         .l2_promotion = 32 << draw(0, 3) & ~32};
    int element = (int)lk_type_bytes(map.type), widest = map.swizzle ? map.swizzle / 16 : 6,
        most = rank <= 2   ? 40
               : rank == 3 ? 7
               : rank == 4 ? 4
                           : 2;
    map.nan_fill = (map.type == LK_F64 || map.type == LK_F32 || map.type == LK_F16) && draw(0, 1);
    uint64_t stride = (uint64_t)element;
    for (int i = 0; i < rank; i++) {
        map.dims[i] = (uint64_t)(i == 0 ? draw(1, 200 / element) : draw(1, most + 2));
        map.box[i] = (uint32_t)(i == 0 ? (draw(0, 1) ? widest : draw(1, widest)) * 16 / element
                                       : draw(1, most));
        map.element_strides[i] = (uint32_t)(i > 0 && draw(0, 2) == 0 ? draw(2, 3) : 1);
        stride = (uint64_t)(lk_align_up((int64_t)(stride * map.dims[i]), 16) + 16 * draw(0, 1));
        if (i + 1 < rank)
            map.strides[i] = stride;
    }
    return map;
}

/* Half of the corners are such that TMA takes them. */
static inline box_args random_copy(int rank)
{
    box_args args = {.map = random_map(rank), .how = draw(LOAD, STORE)};
    int width = 16 / (int)lk_type_bytes(args.map.type), plain = draw(0, 1);
    if (width <= 4 && draw(0, 2) == 0)
        args.how = ADD;
    for (int i = 0; i < rank; i++)
        args.corner.at[i] = draw(plain && args.how != LOAD ? 0 : -(int)args.map.box[i] / 2 - 1,
                                 (int)args.map.dims[i] - (draw(0, 9) > 0));
    args.corner.at[0] -= plain ? args.corner.at[0] % width : 0;
    return args;
}

/* Small whole numbers, whose sums are exact. */
static inline void fill_with_numbers(uint8_t *memory, int bytes, lk_type type)
{
    int element = (int)lk_type_bytes(type), offset = draw(0, 99);
    for (int at = 0; at < bytes; at += element) {
        int value = 1 + (at / element + offset) % 251;
        lki_convert(memory + at, type, element, &value, LK_I32, 4, LKI_NEAREST, 0);
    }
}

LK_DECLARE_KERNEL(box_u8);
LK_DECLARE_KERNEL(box_f16);
LK_DECLARE_KERNEL(box_f32);
LK_DECLARE_KERNEL(box_u64);

/* `memory` is the tensor and then the tile, before and after the copy. */
static inline lk_status run_copy(lk_device *on, box_args args,
                                 uint8_t memory[TENSOR_BYTES + TILE_BYTES])
{
    lk_type type = args.map.type;
    const lk_kernel *kernel = type == LK_U8    ? &box_u8
                              : type == LK_F16 ? &box_f16
                              : type == LK_F32 ? &box_f32
                                               : &box_u64;
    lk_stream *stream = lk_default_stream(on);
    lk_status status = lk_malloc(on, TENSOR_BYTES + TILE_BYTES, LK_ALIGN_DEFAULT, &args.map.base);
    if (status != LK_OK)
        return status;
    args.bytes = (uint8_t *)args.map.base + TENSOR_BYTES;
    status = lk_upload(stream, args.map.base, memory, TENSOR_BYTES + TILE_BYTES);
    status = status ? status : lk_tensor_map_encode(on, &args.map);
    status = status ? status : lk_launch(stream, kernel, lk_grid_1d(1), &args, sizeof args);
    status =
        status ? status : lk_download(stream, memory, args.map.base, TENSOR_BYTES + TILE_BYTES);
    return status ? status : lk_free(on, args.map.base);
}

#endif
