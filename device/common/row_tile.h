/* A thread's share of a tile of a row, in registers. The including file defines ELEMENT, and NUMBER
 * if it does not compute in f32.
 *
 * Each wave of a team holds consecutive columns. Within those, the lanes take vectors in rotation,
 * so that each load instruction reads consecutive bytes. If a row is not made of whole vectors,
 * they take single elements in rotation instead. Which columns a thread holds depends only on the
 * shape, so the tensors' addresses do not change the order of any sum. */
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
    int count;           /* Its first `count` elements lie inside the row. */
    int step;            /* The elements of one of its vectors are this far apart, */
    int stride;          /* and its vectors are this far apart. */
    bool is_aligned, is_in_weights;
} tile_place;

/* Returns how many elements a thread holds of the `left` columns that start at its first one. */
LK_DEVICE int count_held(row_team team, int left)
{
    left = lk_max(left, 0);
    int vectors = left / WIDTH >> team.log2_lanes, rest = left & (team.lanes * WIDTH - 1);
    int interleaved = (left + team.lanes - 1) >> team.log2_lanes;
    return lk_min(team.is_interleaved ? interleaved : vectors * WIDTH + lk_min(rest, (int)WIDTH),
                  (int)ROW_HELD);
}

/* Locates the tile that starts at `column` in a tensor that has one row, such as gamma. */
LK_DEVICE tile_place place_in_weights(row_team team, int64_t column)
{
    int lane = team.rank & (team.lanes - 1);
    int columns = lk_clamp_count(team.end - column, ROW_TILE_COLUMNS);
    tile_place place;
    place.start = column;
    place.size = columns;
    place.column = (team.rank - lane) * ROW_HELD + (team.is_interleaved ? lane : lane * WIDTH);
    place.at = place.column;
    place.count =
        count_held(team, team.row_in_block < team.block_rows ? columns - place.column : 0);
    place.step = team.is_interleaved ? team.lanes : 1;
    place.stride = team.lanes * WIDTH;
    place.is_aligned = team.is_aligned;
    place.is_in_weights = true;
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
    place.is_in_weights = false;
    return place;
}

/* Returns how many columns lie between the thread's first element and its element i. */
LK_DEVICE int distance_to(tile_place place, int i)
{
    return i / WIDTH * place.stride + i % WIDTH * place.step;
}

/* Keeps the compiler from computing the offsets of single elements ahead of the branch that needs
 * them, where they would cost aligned rows time and registers. */
LK_DEVICE tile_place from_here(tile_place place)
{
    place.count = lk_from_here(place.count);
    place.step = lk_from_here(place.step);
    place.stride = lk_from_here(place.stride);
    return place;
}

/* The last barrier keeps the compiler from using one load before it has started the others. The
 * first makes weights come half at a time, because each single element takes a register while it is
 * in flight, and a row's tile is already in registers by then. */
#define LOAD_RUNS(tile, from, place, width)                                                 \
    do {                                                                                    \
        tile_place runs = (place);                                                          \
        LK_STATIC_BUFFER(LK_ELEMENT(tile), width) run;                                      \
        LK_UNROLLED_FOR (r, ROW_HELD / (width)) {                                           \
            int i = r * (width);                                                            \
            lk_load_fast_if(&run, from, runs.at + distance_to(runs, i), 0, i < runs.count); \
            __builtin_memcpy(&LK_AT(tile, 0) + i, &run, sizeof run);                        \
            if ((width) == 1 && r == ROW_HELD / 2 - 1 && runs.is_in_weights)                \
                lk_schedule_barrier();                                                      \
        }                                                                                   \
        lk_schedule_barrier();                                                              \
    } while (0)

#define STORE_RUNS(to, place, tile, width)                                                 \
    do {                                                                                   \
        tile_place runs = (place);                                                         \
        LK_STATIC_BUFFER(LK_ELEMENT(tile), width) run;                                     \
        LK_UNROLLED_FOR (r, ROW_HELD / (width)) {                                          \
            int i = r * (width);                                                           \
            __builtin_memcpy(&run, &LK_AT(tile, 0) + i, sizeof run);                       \
            lk_store_fast_if(to, runs.at + distance_to(runs, i), 0, &run, i < runs.count); \
        }                                                                                  \
    } while (0)

/* Loads a ROW_TILE of any type as it is stored, with zeros past the row's end. It does not use the
 * values, so all its loads are in flight together. */
#define LOAD_STORED(tile, tensor, place)                                             \
    do {                                                                             \
        typedef LK_ELEMENT(tile) element;                                            \
        LK_GLOBAL(element) from =                                                    \
            lk_bind_global((const element *)(tensor) + (place).start, (place).size); \
        if ((place).is_aligned)                                                      \
            LOAD_RUNS(tile, from, place, WIDTH);                                     \
        else                                                                         \
            LOAD_RUNS(tile, from, from_here(place), 1);                              \
    } while (0)

/* Does the same for a tensor that may be NULL, which loads as zeros with no trip to memory. */
#define LOAD_OPTIONAL(tile, tensor, place)                 \
    do {                                                   \
        tile_place if_any = (place);                       \
        if (!(tensor))                                     \
            if_any.start = if_any.size = if_any.count = 0; \
        LOAD_STORED(tile, tensor, if_any);                 \
    } while (0)

/* Stores those elements of a ROW_TILE of any type that lie inside the row. */
#define STORE_STORED(tensor, place, tile)                                                          \
    do {                                                                                           \
        typedef LK_ELEMENT(tile) element;                                                          \
        LK_GLOBAL(element) to = lk_bind_global((element *)(tensor) + (place).start, (place).size); \
        if ((place).is_aligned)                                                                    \
            STORE_RUNS(to, place, tile, WIDTH);                                                    \
        else                                                                                       \
            STORE_RUNS(to, from_here(place), tile, 1);                                             \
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
    if (place.count == ROW_HELD)
        return;
    int count = lk_from_here(place.count);
    EACH_HELD (i)
        LK_AT(*tile, i) = i < count ? LK_AT(*tile, i) : padding;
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
