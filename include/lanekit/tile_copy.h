/* Copies of tiles between memory and registers.
 *
 * A thread's share of a tile is a static buffer of vectors, which are static buffers too:
 *
 *     typedef LK_STATIC_BUFFER(float, 4) vector;
 *     LK_STATIC_BUFFER(vector, ROWS * COLUMNS / 4 / THREADS) share;
 *
 * A share must hold all of its thread's vectors, so round up if they do not divide evenly. `spread`
 * is an lk_distribution. Its elements that lie outside the tile's rows or columns are invalid. */
#ifndef LANEKIT_TILE_COPY_H
#define LANEKIT_TILE_COPY_H

#include <lanekit/access.h>
#include <lanekit/target/debug.h>
#include <lanekit/tile.h>

/* These load and store this thread's share of the tile. */
#define lk_tile_load(share, buffer, tile, spread) \
    LKI_EACH_VECTOR(share, buffer, tile, spread,  \
                    lk_load_first(lki_vector, lki_memory, lki_offset, lki_count))
#define lk_tile_store(buffer, tile, spread, share) \
    LKI_EACH_VECTOR(share, buffer, tile, spread,   \
                    lk_store_first(lki_memory, lki_offset, lki_vector, lki_count))

/* These do the same with fast accesses. The caller promises what lk_load_fast needs: each vector is
 * aligned, and lies wholly inside or wholly outside the tile. */
#define lk_tile_load_fast(share, buffer, tile, spread, scalar_at) \
    LKI_EACH_VECTOR(share, buffer, tile, spread, LKI_FAST_VECTOR(lki_load_fast, false, scalar_at))
#define lk_tile_store_fast(buffer, tile, spread, scalar_at, share) \
    LKI_EACH_VECTOR(share, buffer, tile, spread, LKI_FAST_VECTOR(lki_store_fast, true, scalar_at))

/* Sets to[i] = op(from[i]) for each element of two shares, converted to the type of `to`. */
#define lk_tile_map(to, from, op)                              \
    LK_STATIC_FOR (lki_v, LK_SIZE(*(from)))                    \
        LK_STATIC_FOR (lki_e, LK_SIZE(LKI_FIRST_VECTOR(from))) \
    LK_AT(LK_AT(*(to), lki_v), lki_e) =                        \
        LK_CONVERT(LK_ELEMENT(LKI_FIRST_VECTOR(to)), op((from)->lki_data[lki_v].lki_data[lki_e]))
/* This is the `op` that changes nothing. */
#define lk_identity(x) (x)

/* Transposes a share in registers: V vectors of W elements become W vectors of V. */
#define lk_tile_transpose(to, from)                                                              \
    do {                                                                                         \
        LK_STATIC_ASSERT(LK_SIZE(*(to)) == LK_SIZE(LKI_FIRST_VECTOR(from)) &&                    \
                             LK_SIZE(*(from)) == LK_SIZE(LKI_FIRST_VECTOR(to)),                  \
                         "V vectors of W elements transpose into W vectors of V");               \
        LK_STATIC_FOR (lki_v, LK_SIZE(*(from)))                                                  \
            LK_STATIC_FOR (lki_e, LK_SIZE(*(to)))                                                \
                (to)->lki_data[lki_e].lki_data[lki_v] = (from)->lki_data[lki_v].lki_data[lki_e]; \
    } while (0)

/* Copies a tile between any two address spaces and element types, and applies `op` to each element.
 * Each thread moves one vector of `width` elements at a time. */
#define lk_tile_copy(to, to_tile, from, from_tile, spread, width, op)                        \
    do {                                                                                     \
        LKI_AUTO lki_read_from = (from);                                                     \
        LKI_AUTO lki_written_to = (to);                                                      \
        typedef LK_STATIC_BUFFER(LK_ELEMENT(lki_read_from), width) lki_in_vector;            \
        typedef LK_STATIC_BUFFER(LK_ELEMENT(lki_written_to), width) lki_out_vector;          \
        LK_STATIC_BUFFER(lki_in_vector, 1) lki_in;                                           \
        LK_STATIC_BUFFER(lki_out_vector, 1) lki_out;                                         \
        LK_NO_UNROLL                                                                         \
        for (int lki_turn = 0; lki_turn < lki_vectors_each(spread, width); lki_turn++) {     \
            LKI_VECTORS_FROM(lki_turn, false, &lki_in, lki_read_from, from_tile, spread,     \
                             lk_load_first(lki_vector, lki_memory, lki_offset, lki_count));  \
            lk_tile_map(&lki_out, &lki_in, op);                                              \
            LKI_VECTORS_FROM(lki_turn, false, &lki_out, lki_written_to, to_tile, spread,     \
                             lk_store_first(lki_memory, lki_offset, lki_vector, lki_count)); \
        }                                                                                    \
    } while (0)

#define LKI_FIRST_VECTOR(share) ((share)->lki_data[0])

/* In global memory, a vector outside the tile gets an out-of-range offset in place of a branch. The
 * compiler can compute that offset outside the caller's loop. */
#define LKI_FAST_VECTOR(function, writes, scalar_at)                                         \
    LKI_WHEN_CHECKED(LKI_REQUIRE(lki_count <= 0 || lki_count >= LK_SIZE(*lki_vector),        \
                                 "\"a fast vector is wholly inside or outside its tile\"")); \
    LKI_MOVE_FAST(function, writes, lki_vector, lki_memory,                                  \
                  lki_count > 0 || LK_SPACE_OF(lki_memory) != LK_SPACE_GLOBAL                \
                      ? lki_offset                                                           \
                      : LKI_VIEW(lki_memory).size,                                           \
                  scalar_at, false, lki_count > 0 || LK_SPACE_OF(lki_memory) == LK_SPACE_GLOBAL)

#define LKI_TILE_ORDER_RULE                                                                   \
    "arguments are swapped, or an & is missing: lk_tile_load(&share, buffer, tile, spread), " \
    "lk_tile_store(buffer, tile, spread, &share)"
typedef LK_STATIC_BUFFER(lki_stand_in_registers, 1) lki_stand_in_share;
#define LKI_TILE_OPERANDS(share, buffer, tile, spread)                                       \
    LKI_AUTO lki_given_share = (share);                                                      \
    LKI_AUTO lki_given_memory = (buffer);                                                    \
    LKI_EXPECT(LKI_IS_POINTER(lki_given_share) && LKI_IS_STRUCT(lki_given_memory),           \
               LKI_TILE_ORDER_RULE);                                                         \
    LKI_AUTO lki_share = LKI_PICK(lki_fits, lki_given_share, (lki_stand_in_share *)0);       \
    LKI_AUTO lki_memory = LKI_PICK(lki_fits, lki_given_memory, LKI_STAND_IN(lk_global_f32)); \
    const lk_tile lki_tile = LKI_PICK(lki_fits, (tile), LKI_STAND_IN(lk_tile));              \
    const lk_distribution lki_spread = LKI_PICK(lki_fits, (spread), LKI_STAND_IN(lk_distribution))

#define LKI_EACH_VECTOR(...) LKI_VECTORS_FROM(0, true, __VA_ARGS__)
#define LKI_VECTORS_FROM(first, is_whole_share, share, buffer, tile, spread, access)               \
    do {                                                                                           \
        LKI_TILE_OPERANDS(share, buffer, tile, spread);                                            \
        LKI_WHEN_CHECKED(lki_check_spread(lki_tile, lki_spread,                                    \
                                          LK_SIZE(LKI_FIRST_VECTOR(lki_share)),                    \
                                          (is_whole_share) ? LK_SIZE(*lki_share) : 0, LKI_SITE));  \
        LK_STATIC_FOR (lki_v, LK_SIZE(*lki_share)) {                                               \
            LKI_AUTO lki_vector = &lki_share->lki_data[lki_v];                                     \
            lk_point lki_at = lk_distribution_at(lki_spread, LK_SIZE(*lki_vector), lk_thread_id(), \
                                                 (first) + lki_v);                                 \
            int64_t lki_offset = lk_tile_offset(lki_tile, lki_at.row, lki_at.column);              \
            int lki_count = lki_valid_count(lki_tile, lki_spread, LK_SIZE(*lki_vector), lki_at);   \
            LKI_ASSUME(lki_offset >= 0);                                                           \
            access;                                                                                \
        }                                                                                          \
    } while (0)

LK_DEVICE int lki_valid_count(lk_tile tile, lk_distribution spread, int width, lk_point at)
{
    bool inside = at.row < tile.rows && at.row < spread.rows && at.column < spread.columns;
    bool cuts_a_vector = spread.columns % width != 0 && spread.columns < tile.columns;
    return inside ? (cuts_a_vector ? spread.columns : tile.columns) - at.column : 0;
}

LK_DEVICE int lki_vectors_each(lk_distribution spread, int width)
{
    int cells = lki_cells_down(spread) * lki_cells_across(spread, width);
    return (cells + spread.threads - 1) / spread.threads * spread.height;
}

#ifdef LKI_CHECKED
/* Reports any part of the tile that no register would hold. `vectors` is the size of the thread's
 * share, or zero for a copy, which takes as many as it needs. */
LK_DEVICE_NOINLINE void lki_check_spread(lk_tile tile, lk_distribution spread, int width,
                                         int vectors, const char *site)
{
    int thread = lk_thread_id(),
        present = lk_block_threads() - thread / spread.threads * spread.threads;
    if (present < spread.threads &&
        lki_valid_count(tile, spread, width, lk_distribution_at(spread, width, present, 0)) > 0)
        lk_emu_assertion_failed(site, "\"the block has all the threads of the distribution\"");
    if (vectors != 0 && vectors < lki_vectors_each(spread, width) &&
        lki_valid_count(tile, spread, width, lk_distribution_at(spread, width, thread, vectors)) >
            0)
        lk_emu_assertion_failed(site, "\"the share holds all of its thread's vectors\"");
}
#endif

#endif
