/* Attention's keys and values on their way to LDS. Values are transposed there, since the matrix
 * cores sum along the keys. */
#include <lanekit/device.h>

enum { KEYS = 4096 / DIM, WIDTH = 8, VECTORS = KEYS * DIM / WIDTH / THREADS };

typedef LK_SHARED(ELEMENT) shared;
typedef LK_STATIC_BUFFER(ELEMENT, WIDTH) vector;

/* Of one head. */
typedef struct rows {
    ELEMENT *start;
    int64_t pitch;
    int count;
} rows;

typedef LK_STATIC_BUFFER(vector, VECTORS) share;
typedef struct next_tiles {
    share keys, values;
} next_tiles;

typedef LK_STRIP_OPERAND(ELEMENT) strip_operand;

/* From a tile in LDS whose rows are `depth` long. A window makes the strip an immediate offset. */
LK_DEVICE void load_strip(strip_operand *operand, shared tile, int depth, int strip, int step)
{
    lk_strip_load(
        operand, lk_window(tile, strip * LK_STRIP_COLUMNS * depth, LK_STRIP_COLUMNS * depth),
        lk_mma_operand_tile(ELEMENT, LK_STRIP_COLUMNS, depth), 0, step * LK_MMA_K(ELEMENT));
}

LK_DEVICE bool allows_fast(rows source)
{
    return lk_is_aligned(source.start, 16) && source.pitch % WIDTH == 0 &&
           source.pitch < INT32_MAX / (KEYS * (int)sizeof(ELEMENT));
}

LK_DEVICE lk_distribution key_spread(void)
{
    return lk_distribute(THREADS, KEYS, DIM);
}

/* To be transposed, a thread's vectors are neighbouring keys. */
LK_DEVICE lk_distribution value_spread(void)
{
    return lk_distribute_cells(THREADS, KEYS, DIM, VECTORS, true);
}

/* The buffer ends with the last key, so the rest of a tile reads as zero. */
LK_DEVICE void fetch(share *own, rows source, int first, lk_distribution spread, bool fast)
{
    int pitch = fast ? (int)source.pitch : 0;
    int count = fast ? lk_clamp_count(source.count - first, KEYS) : 0;
    LK_GLOBAL(ELEMENT) memory = lk_bind_global(source.start + (int64_t)first * pitch,
                                               count > 0 ? (count - 1) * pitch + DIM : 0);
    lk_tile_load_fast(own, memory, lk_tile_strided(KEYS, DIM, pitch), spread, 0);
}

LK_DEVICE void fetch_tiles(next_tiles *next, rows k, rows v, int first, bool fast)
{
    fetch(&next->keys, k, first, key_spread(), fast);
    fetch(&next->values, v, first, value_spread(), fast);
}

LK_DEVICE void stash_tiles(shared keys, shared values, const next_tiles *next)
{
    lk_tile_store_fast(keys, lk_mma_operand_tile(ELEMENT, KEYS, DIM), key_spread(), 0, &next->keys);
    typedef LK_STATIC_BUFFER(ELEMENT, VECTORS) run_of_keys;
    LK_STATIC_BUFFER(run_of_keys, WIDTH) runs;
    lk_tile_transpose(&runs, &next->values);
    lk_tile_store_fast(values, lk_mma_operand_tile(ELEMENT, DIM, KEYS),
                       lk_distribute_cells(THREADS, DIM, KEYS, WIDTH, false), 0, &runs);
}

/* Fetch and stash in one, for rows at any address. */
LK_DEVICE void copy_tiles(shared keys, shared values, rows k, rows v, int first)
{
    LK_NO_UNROLL
    for (int turn = 0; turn < VECTORS; turn++) {
        lk_point at = lk_distribution_at(key_spread(), WIDTH, lk_thread_id(), turn);
        lk_point turned = lk_distribution_at(value_spread(), WIDTH, lk_thread_id(), turn);
        vector key, value;
        lk_load_from(&key, k.start + (first + at.row) * k.pitch + at.column,
                     first + at.row < k.count ? WIDTH : 0);
        lk_load_from(&value, v.start + (first + turned.row) * v.pitch + turned.column,
                     first + turned.row < v.count ? WIDTH : 0);
        lk_store_fast(keys,
                      lk_tile_offset(lk_mma_operand_tile(ELEMENT, KEYS, DIM), at.row, at.column), 0,
                      &key);
        LK_STATIC_FOR (i, WIDTH)
            lk_set(values,
                   lk_tile_offset(lk_mma_operand_tile(ELEMENT, DIM, KEYS), turned.column + i,
                                  turned.row),
                   LK_AT(value, i));
    }
}
