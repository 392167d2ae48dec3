/* Two-dimensional tiles: where their elements lie in memory, and which thread holds each. */
#ifndef LANEKIT_TILE_H
#define LANEKIT_TILE_H

#include <lanekit/index.h>

/* Describes `rows` rows of `columns` valid elements each, whose starts are `pitch` elements
 * apart. */
typedef struct lk_tile {
    int rows, columns;
    int64_t pitch;
    uint32_t lki_swizzle;
    int lki_chunk;
} lk_tile;

typedef struct lk_point {
    int row, column;
} lk_point;

/* Returns a row-major tile. A pitch above `columns` is a matrix's leading dimension, or padding
 * against bank conflicts. */
LK_HOST_DEVICE lk_tile lk_tile_strided(int rows, int columns, int64_t pitch)
{
    lk_tile tile = {rows, columns, pitch, 0, 0};
    return tile;
}

/* Returns a tile of packed rows whose 16-byte chunks are permuted. `columns` is a power of two. Hex
 * digit b of the swizzle is xored into a chunk's index if bit b of its row is set, so 0x421 gives
 * chunk ^ row % 8. */
LK_HOST_DEVICE lk_tile lk_tile_swizzled(int rows, int columns, size_t element_bytes,
                                        uint32_t swizzle)
{
    lk_tile tile = {rows, columns, columns, swizzle, 16 / (int)element_bytes};
    return tile;
}

LK_HOST_DEVICE int lki_swizzle_term(uint32_t swizzle, int row, int bit)
{
    return (row >> bit & 1) * (int)(swizzle >> 4 * bit & 15);
}

/* Returns the offset, in elements, of this row and column. */
LK_HOST_DEVICE int64_t lk_tile_offset(lk_tile tile, int row, int column)
{
    uint32_t s = tile.lki_swizzle;
    if (s == 0)
        return row * tile.pitch + column;
    int chunks = lki_swizzle_term(s, row, 0) ^ lki_swizzle_term(s, row, 1) ^
                 lki_swizzle_term(s, row, 2) ^ lki_swizzle_term(s, row, 3) ^
                 lki_swizzle_term(s, row, 4) ^ lki_swizzle_term(s, row, 5) ^
                 lki_swizzle_term(s, row, 6) ^ lki_swizzle_term(s, row, 7);
    /* Whole periods of the swizzle stay outside the xor, so that a constant row can become an
     * immediate offset. */
    int within = row & ((2 << lki_highest_bit(s) / 4) - 1);
    int offset = (row - within) * tile.columns +
                 ((within * tile.columns + column) ^ chunks * tile.lki_chunk);
    return offset;
}

/* Returns how many elements a buffer or a window must have to hold the tile, from its first to its
 * last valid one. */
LK_HOST_DEVICE int64_t lk_tile_span(lk_tile tile)
{
    return tile.rows > 0 && tile.columns > 0 ? (tile.rows - 1) * tile.pitch + tile.columns : 0;
}

/* Describes how consecutive threads share rows x columns elements. `threads` is 1 for a single
 * lane, or the size of a wave or of the block. Each thread takes cells, which are `height` vectors
 * from consecutive rows. Consecutive threads take cells along a row or, if `downward`, down a
 * column. */
typedef struct lk_distribution {
    int threads, rows, columns;
    int height;
    bool downward;
} lk_distribution;

/* Returns a distribution in which consecutive threads take consecutive vectors of a row, so that
 * their accesses to global memory coalesce. */
LK_HOST_DEVICE lk_distribution lk_distribute(int threads, int rows, int columns)
{
    lk_distribution spread = {threads, rows, columns, 1, false};
    return spread;
}

/* Returns a distribution with cells of this height, taken in this direction. */
LK_HOST_DEVICE lk_distribution lk_distribute_cells(int threads, int rows, int columns, int height,
                                                   bool downward)
{
    lk_distribution spread = {threads, rows, columns, height, downward};
    return spread;
}

LK_HOST_DEVICE int lki_cells_down(lk_distribution spread)
{
    return (spread.rows + spread.height - 1) / spread.height;
}

LK_HOST_DEVICE int lki_cells_across(lk_distribution spread, int width)
{
    return (spread.columns + width - 1) / width;
}

/* Returns where a thread's vector with this index starts, for vectors of `width` elements. If the
 * vectors do not divide evenly among the threads, the spare ones lie outside the rows or the
 * columns. A row's last vector may also extend past the columns. */
LK_HOST_DEVICE lk_point lk_distribution_at(lk_distribution spread, int width, int thread,
                                           int vector)
{
    unsigned threads = (unsigned)spread.threads, height = (unsigned)spread.height;
    unsigned line =
        (unsigned)(spread.downward ? lki_cells_down(spread) : lki_cells_across(spread, width));
    unsigned own = (unsigned)thread % threads, skipped = (unsigned)vector / height * threads;
    /* In this form, the term that depends on the vector is a constant. */
    unsigned along = threads % line == 0 ? own % line : (own + skipped) % line;
    unsigned across = threads % line == 0 ? own / line + skipped / line : (own + skipped) / line;
    lk_point start = {
        (int)((spread.downward ? along : across) * height + (unsigned)vector % height),
        (int)(spread.downward ? across : along) * width};
    return start;
}

/* Returns the tile that a block works on, in a grid of rows x columns tiles. Blocks go down bands
 * of `band` rows, column by column, so that those that run together share their inputs in the
 * cache. */
LK_HOST_DEVICE lk_point lk_grouped_tile(uint32_t block, int rows, int columns, int band)
{
    uint32_t per_band = (uint32_t)band * (uint32_t)columns, within = block % per_band;
    int top = (int)(block / per_band) * band;
    uint32_t height = (uint32_t)(rows - top < band ? rows - top : band);
    lk_point tile = {top + (int)(within % height), (int)(within / height)};
    return tile;
}

/* Renumbers `blocks` blocks so that each chiplet gets one contiguous range. That helps because
 * MI300 assigns blocks to its chiplets round-robin, and each chiplet has its own L2. */
LK_HOST_DEVICE uint32_t lk_chiplet_order(uint32_t block, uint32_t blocks, int chiplets)
{
    uint32_t n = (uint32_t)chiplets, chiplet = block % n, longer = blocks % n;
    return chiplet * (blocks / n) + (chiplet < longer ? chiplet : longer) + block / n;
}

#endif
