/* A thread's share of a tile of a row, in registers. The including file defines ELEMENT, and NUMBER
 * if it does not compute in f32.
 *
 * Each wave of a team holds consecutive columns. Within those, the lanes take vectors in rotation,
 * so that each load instruction reads consecutive bytes. */
#ifndef DEVICE_COMMON_ROW_TILE_H
#define DEVICE_COMMON_ROW_TILE_H

#include "common/row_team.h"

#ifndef NUMBER
#define NUMBER float
#endif

enum { WIDTH = ROW_VECTOR_WIDTH(sizeof(ELEMENT)), VECTORS = ROW_HELD / WIDTH };

#define ROW_TILE(T) LK_STATIC_BUFFER(T, ROW_HELD)
typedef ROW_TILE(NUMBER) row_tile;
typedef ROW_TILE(ELEMENT) stored_tile;

#define EACH_HELD(i) LK_STATIC_FOR (i, ROW_HELD)

/* Where a thread's share of a tile lies in a tensor. All members count elements. */
typedef struct tile_place {
    int64_t start, size; /* This range of the tensor holds the tiles of the whole block. */
    int at;              /* The thread's first element is this far into that range, */
    int column;          /* and this far into its tile. */
    int left;            /* The row has this many more from there on, which may be negative. */
    int stride;          /* The thread's vectors are this far apart. */
    bool is_aligned;
} tile_place;

/* Locates the tile that starts at `column` in a tensor that has one row, such as gamma. */
LK_DEVICE tile_place place_in_weights(row_team team, int64_t column)
{
    int lane = team.rank & (team.lanes - 1);
    int columns = lk_clamp_count(team.end - column, ROW_TILE_COLUMNS);
    tile_place place;
    place.start = column;
    place.size = columns;
    place.at = place.column = (team.rank - lane) * ROW_HELD + lane * WIDTH;
    place.left = team.row_in_block < team.block_rows ? columns - place.column : 0;
    place.stride = team.lanes * WIDTH;
    place.is_aligned = team.is_aligned;
    return place;
}

/* Locates it in the team's row. If a block has several rows, each is one tile. */
LK_DEVICE tile_place place_in_rows(row_team team, int64_t column)
{
    tile_place place = place_in_weights(team, column);
    int columns = (int)place.size;
    place.start += team.block_row * team.columns;
    place.size = team.block_rows * columns;
    place.at += team.row_in_block * columns;
    return place;
}

/* Returns how many columns lie between the thread's first element and its element i. */
LK_DEVICE int distance_to(tile_place place, int i)
{
    return i / WIDTH * place.stride + i % WIDTH;
}

/* Returns how many of the thread's elements lie inside the row. */
LK_DEVICE int count_inside(tile_place place)
{
    int count = 0;
    LK_STATIC_FOR (v, VECTORS)
        count += lk_min(lk_max(place.left - v * place.stride, 0), WIDTH);
    return count;
}

/* Loads a ROW_TILE of any type as it is stored, with zeros past the row's end. It does not use the
 * values, so all its loads are in flight together. */
#define LOAD_STORED(tile, tensor, place)                                                   \
    do {                                                                                   \
        typedef LK_ELEMENT(tile) element;                                                  \
        LK_GLOBAL(element) from =                                                          \
            lk_bind_global((const element *)(tensor) + (place).start, (place).size);       \
        LK_STATIC_BUFFER(element, WIDTH) vector;                                           \
        if ((place).is_aligned)                                                            \
            LK_STATIC_FOR (v, VECTORS) {                                                   \
                int skip = v * (place).stride;                                             \
                lk_load_fast_if(&vector, from, (place).at + skip, 0, skip < (place).left); \
                LK_SET_RUN(tile, v, vector);                                               \
            }                                                                              \
        else                                                                               \
            LK_STATIC_FOR (v, VECTORS) {                                                   \
                int skip = v * (place).stride;                                             \
                lk_load_first(&vector, from, lk_from_here((place).at) + skip,              \
                              (place).left - skip);                                        \
                LK_SET_RUN(tile, v, vector);                                               \
            }                                                                              \
    } while (0)

/* Stores those elements of a ROW_TILE of any type that lie inside the row. */
#define STORE_STORED(tensor, place, tile)                                                          \
    do {                                                                                           \
        typedef LK_ELEMENT(tile) element;                                                          \
        LK_GLOBAL(element) to = lk_bind_global((element *)(tensor) + (place).start, (place).size); \
        LK_STATIC_BUFFER(element, WIDTH) vector;                                                   \
        if ((place).is_aligned)                                                                    \
            LK_STATIC_FOR (v, VECTORS) {                                                           \
                int skip = v * (place).stride;                                                     \
                LK_GET_RUN(vector, tile, v);                                                       \
                lk_store_fast_if(to, (place).at + skip, 0, &vector, skip < (place).left);          \
            }                                                                                      \
        else                                                                                       \
            LK_STATIC_FOR (v, VECTORS) {                                                           \
                int skip = v * (place).stride;                                                     \
                LK_GET_RUN(vector, tile, v);                                                       \
                lk_store_first(to, lk_from_here((place).at) + skip, &vector, (place).left - skip); \
            }                                                                                      \
    } while (0)

LK_DEVICE void load_tile(row_tile *tile, const void *tensor, tile_place place)
{
    stored_tile stored;
    LOAD_STORED(stored, tensor, place);
    LK_CONVERT_EACH(*tile, stored);
}

LK_DEVICE void store_tile(void *tensor, tile_place place, const row_tile *tile)
{
    stored_tile stored;
    LK_CONVERT_EACH(stored, *tile);
    STORE_STORED(tensor, place, stored);
}

/* Sets the elements past the row's end to `padding`. */
LK_DEVICE void pad_tile(row_tile *tile, tile_place place, NUMBER padding)
{
    if (distance_to(place, ROW_HELD - 1) < place.left)
        return;
    EACH_HELD (i)
        LK_AT(*tile, i) = distance_to(place, i) < place.left ? LK_AT(*tile, i) : padding;
}

/* Adds in pairs, which loses less than adding in order. */
LK_DEVICE NUMBER sum_of(row_tile tile)
{
    LK_STATIC_FOR (level, 5)
        LK_STATIC_FOR (i, ROW_HELD / 2)
            if (i < ROW_HELD / 2 >> level)
                LK_AT(tile, i) += LK_AT(tile, i + (ROW_HELD / 2 >> level));
    return LK_AT(tile, 0);
}

#endif
