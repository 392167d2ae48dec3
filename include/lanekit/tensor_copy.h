/* Tile loads, stores and additions through a tensor map. They use TMA on sm_90. Elsewhere the whole
 * block makes buffer copies, which leave the same bytes in LDS.
 *
 * Every thread of the block makes each of these calls, with the same arguments. `map` is the
 * address of an encoded map in the kernel's arguments. `corner` is the box's first element, as an
 * LK_INDEX with the innermost dimension first. The box may extend past any edge of the tensor:
 * loads fill that part, and stores skip it. */
#ifndef LANEKIT_TENSOR_COPY_H
#define LANEKIT_TENSOR_COPY_H

#include <lanekit/internal/box_copy.h>
#include <lanekit/shared.h>

/* Declares a shared buffer that is aligned for any swizzle. For a swizzled box, round its size up
 * to a multiple of 128 bytes. */
#define LK_TENSOR_TILE(T, name, size)                         \
    LKI_SHARED_ARRAY(T, lki_array_##name, #name, size, 1024); \
    LK_SHARED(T) name = lk_bind_shared(lki_array_##name, size)

/* Returns the offset in the tile of the box's element `index`, counted innermost first. */
#define lk_tensor_offset(tile, map, index)                                            \
    ((int)(lki_swizzled(LKI_MAP(map), (uint32_t)(index) * sizeof(LK_ELEMENT(tile))) / \
           sizeof(LK_ELEMENT(tile))))

/* Returns the map's address, in the form that PTX takes. */
#define lk_tensor_map_address(map) lki_map_address(LKI_MAP(map))

typedef struct lk_tensor_barrier {
    uint64_t *lki_word;
    int lki_loads, lki_started, lki_phase;
} lk_tensor_barrier;

/* Declares a barrier for lk_tensor_load. Each wait on it is for the next `loads` loads. */
#define LK_TENSOR_BARRIER(name, loads)                          \
    LKI_SHARED_ARRAY(uint64_t, lki_array_##name, #name, 1, 16); \
    lk_tensor_barrier name = lki_tensor_barrier(lki_array_##name, loads, LKI_SITE)

/* Starts to load the box at `corner` into the tile. */
#define lk_tensor_load(tile, map, corner, barrier) \
    LKI_TENSOR_CALL(true, tile, map, corner, lki_tensor_load(lki_box, barrier))
/* Waits for the barrier's loads, and acts as an lk_barrier too. */
#define lk_tensor_wait(barrier) lki_tensor_wait(barrier, LKI_SITE)

/* Starts to store the tile into the box at `corner`. It begins with an lk_barrier, so it includes
 * what every thread has written to the tile. */
#define lk_tensor_store(map, corner, tile) \
    LKI_TENSOR_CALL(true, tile, map, corner, lki_tensor_store(lki_box, LKI_BOX_STORE, LKI_SITE))
/* Acts as lk_tensor_store does, but adds each element to the tensor atomically. */
#define lk_tensor_add(map, corner, tile)                                    \
    LKI_TENSOR_CALL(LKI_ADDS(LK_ELEMENT_TYPE(lki_tile)), tile, map, corner, \
                    lki_tensor_store(lki_box, LKI_BOX_ADD, LKI_SITE))
/* Waits for all stores and additions, and acts as an lk_barrier too. Call it before their tiles are
 * written again, and before the kernel ends. */
#define lk_tensor_store_wait() (lki_tma_wait_for_stores(), lk_barrier())

#define LKI_ADDS(type) \
    ((type) == LK_F32 || (type) == LK_I32 || (type) == LK_U32 || (type) == LK_U64)

#define LKI_MAP(map)                                                                  \
    __extension__({                                                                   \
        LKI_AUTO lki_map = (map);                                                     \
        LK_STATIC_ASSERT(LKI_SAME_TYPE(__typeof__(lki_map), const lk_tensor_map *) || \
                             LKI_SAME_TYPE(__typeof__(lki_map), lk_tensor_map *),     \
                         "this takes the address of a tensor map, and nothing else"); \
        (const lk_tensor_map *)lki_map;                                               \
    })

#define LKI_TENSOR_CALL(type_fits, tile, map, corner, call)                                     \
    do {                                                                                        \
        LKI_AUTO lki_tile = (tile);                                                             \
        LK_STATIC_ASSERT(LK_SPACE_OF(lki_tile) == LK_SPACE_SHARED && (type_fits),               \
                         "a tile is a shared buffer; to add, of f32, i32, u32 or u64");         \
        const lki_box_copy lki_box = {LKI_MAP(map), corner, LKI_VIEW(lki_tile),                 \
                                      LK_ELEMENT_TYPE(lki_tile), sizeof(LK_ELEMENT(lki_tile))}; \
        LKI_WHEN_EMULATED(lk_emu_check_box(lki_box.map_of, lki_box.lds.base, lki_box.lds.size,  \
                                           lki_box.type, LKI_SITE));                            \
        call;                                                                                   \
    } while (0)

LK_DEVICE lk_tensor_barrier lki_tensor_barrier(uint64_t *word, int loads, const char *site)
{
    lk_tensor_barrier barrier = {word, loads, 0, 0};
    lki_tma_start_barrier(word, loads, site);
    return barrier;
}

/* TMA needs a corner aligned to 16 bytes, and cannot store at a negative one. Its stores write
 * whole chunks of 16 bytes, even past the end of a row. Where a row is narrower than its swizzle,
 * NVIDIA does not say where the bytes go. In those cases the threads make the copy instead. */
LK_DEVICE bool lki_suits_tma(lki_box_copy box, bool stores)
{
    const lk_tensor_map *map = box.map_of;
    bool suits = LK_HAS_TENSOR_UNIT && box.corner.at[0] % (16 / box.element) == 0 &&
                 (map->swizzle == 0 || (int)map->box[0] * box.element == map->swizzle);
    LK_STATIC_FOR (i, LK_MAX_MAP_RANK)
        suits &= !stores || i >= map->rank || box.corner.at[i] >= 0;
    suits &= !stores || map->dims[0] % (uint64_t)(16 / box.element) == 0 ||
             (int64_t)box.corner.at[0] + map->box[0] <= (int64_t)map->dims[0];
    return suits;
}

LK_DEVICE void lki_tensor_load(lki_box_copy box, lk_tensor_barrier *barrier)
{
    barrier->lki_started++;
    if (lki_suits_tma(box, false)) {
        lki_tma_load(box.lds.base, box.map_of, box.corner.at, barrier->lki_word);
    } else {
        lki_copy_box(box, LKI_BOX_LOAD, barrier->lki_word);
        lki_tma_arrive(barrier->lki_word);
    }
}

LK_DEVICE void lki_tensor_wait(lk_tensor_barrier *barrier, const char *site)
{
    LKI_WHEN_EMULATED(lk_emu_check_wait(barrier->lki_started, barrier->lki_loads, site));
    lki_tma_wait(barrier->lki_word, barrier->lki_phase);
    LKI_WHEN_CHECKED(lk_emu_wait_async(barrier->lki_word));
    lki_barrier(site);
    barrier->lki_started = 0;
    barrier->lki_phase ^= 1;
}

LK_DEVICE void lki_tensor_store(lki_box_copy box, int how, const char *site)
{
    lki_tma_fence();
    lki_barrier(site);
    if (lki_suits_tma(box, true))
        lki_tma_store(box.map_of, box.corner.at, box.lds.base, how == LKI_BOX_ADD);
    else
        lki_copy_box(box, how, NULL);
}

#endif
