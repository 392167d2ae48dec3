/* Tiles that a wave holds in its registers: the operands of the matrix cores, and their sums.
 *
 *     LK_A_TILE(lk_bf16, 64, 32, 16) a;
 *     LK_B_TILE(lk_bf16, 64, 32, 16) b;
 *     LK_SUM_TILE(float, 64, 64, 16) sums;
 *
 * `side` chooses the matrix instruction: 16 or 32. A target without that choice takes 16. Rows and
 * columns are multiples of the side, and `depth` is a multiple of LK_TILE_DEPTH. Tiles are static
 * buffers, so LK_CLEAR and LK_FILL work on them. Every lane of the wave takes part in each call. */
#ifndef LANEKIT_WAVE_TILE_H
#define LANEKIT_WAVE_TILE_H

#include <lanekit/internal/wave_tile.h>

/* `rows` rows of A, or `columns` columns of B, over `depth` values of k. */
#define LK_A_TILE(T, rows, depth, side) LKI_OPERAND_TILE(T, LKI_ROLE_A, rows, depth, side)
#define LK_B_TILE(T, columns, depth, side) LKI_OPERAND_TILE(T, LKI_ROLE_B, columns, depth, side)
/* T is the LK_MMA_SUM_TYPE of the operands. */
#define LK_SUM_TILE(T, rows, columns, side)                                                 \
    LKI_WAVE_TILE(T, (rows) * (columns) / LK_WAVE_SIZE, LKI_ROLE_SUMS, rows, columns, side, \
                  (columns) % LKI_SIDE(side) == 0)

/* The least depth that runs at the matrix cores' full rate. 64 bytes are valid on every target. */
#define LK_TILE_DEPTH(T, side)                                                                  \
    (LKI_STEP_BYTES(LKI_SIDE(side)) * (LKI_HAS_DEEP_FP8 && LKI_IS_FP8(LK_TYPE_OF(T)) ? 2 : 1) / \
     (int)sizeof(T))

/* Loads the operand whose first row and first k these are, from a tile whose rows are contiguous in
 * k: for B, those are its columns. In LDS the tile is aligned to 16 bytes and `row` is a multiple
 * of 16; an lk_mma_operand_tile has no bank conflicts, but for a B of f64. Elsewhere, what the tile
 * lacks is zero. */
#define lk_operand_load(operand, buffer, tile, row, k)                                        \
    do {                                                                                      \
        LKI_AUTO lki_loaded = (operand);                                                      \
        LKI_BUFFER(lki_from, buffer);                                                         \
        LK_STATIC_ASSERT(LKI_SHAPE_OF(*lki_loaded, role) != LKI_ROLE_SUMS &&                  \
                             LK_ELEMENT_TYPE(*lki_loaded) == LK_ELEMENT_TYPE(lki_from),       \
                         "an operand loads from a buffer of its own element type");           \
        lki_operand_load(lki_loaded->lki_data, LKI_SHAPE(*lki_loaded), LK_SPACE_OF(lki_from), \
                         LKI_VIEW(lki_from), tile, row, k);                                   \
    } while (0)

/* A lane holds an operand as this many vectors of 16 bytes, and lk_operand_at gives the row and the
 * first k of each. With LK_SET_RUN, they fill an operand whose rows have no common pitch. */
#define LK_LANE_VECTORS(operand) ((int)sizeof((operand).lki_data) / 16)
#define lk_operand_at(operand, vector) lki_operand_at(LKI_SHAPE(operand), vector)

/* Adds the product of *a and *b to *sums. Sums of int32_t wrap. */
#define lk_sums_multiply(sums, a, b)                                                     \
    do {                                                                                 \
        LK_STATIC_ASSERT(LKI_SHAPE_OF(*(a), rows) == LKI_SHAPE_OF(*(sums), rows) &&      \
                             LKI_SHAPE_OF(*(b), rows) == LKI_SHAPE_OF(*(sums), columns), \
                         "the sums have the rows of A and the columns of B");            \
        lk_sums_multiply_at(sums, 0, 0, a, b);                                           \
    } while (0)
/* The same for a part of the sums, whose first row and column are compile-time indices. The row is
 * a multiple of the side. B's columns and `column` are multiples of 32 if the sums' columns are. */
#define lk_sums_multiply_at(sums, row, column, a, b)                                         \
    do {                                                                                     \
        LKI_CHECK_PRODUCT(*(sums), *(a), *(b));                                              \
        lki_sums_multiply((sums)->lki_data, LKI_SHAPE(*(sums)), row, column, LKI_OPERAND(a), \
                          LKI_OPERAND(b), LKI_SITE);                                         \
    } while (0)

/* A lane's sums are where its LK_LANE_ROWS rows cross its LK_LANE_COLUMNS columns. Those columns
 * come in evenly spaced runs of LK_SUM_RUN neighbours: 8 if the tile has a multiple of 32, and at
 * least 4. */
#define LK_LANE_ROWS(sums) \
    (LKI_SHAPE_OF(sums, rows) / LKI_SHAPE_OF(sums, side) * LKI_FRAGMENT_LINES)
#define LK_LANE_COLUMNS(sums) \
    (LKI_SHAPE_OF(sums, columns) / LKI_ROW_PARTS(LKI_SHAPE_OF(sums, side)))
#define LK_SUM_RUN(sums) LKI_SUM_RUN_OF(LKI_SHAPE_OF(sums, columns), LKI_SHAPE_OF(sums, side))

/* The sum on the lane's row i and column j, which are compile-time indices, and where it lies. */
#define LK_SUM_AT(sums, i, j) \
    ((sums).lki_data[lki_sum_index(LKI_SHAPE_OF(sums, columns), LKI_SHAPE_OF(sums, side), i, j)])
#define lk_sums_row(sums, i) lki_line_row(LKI_SHAPE_OF(sums, side), i)
#define lk_sums_column(sums, j)                                          \
    lki_column_of(LKI_SHAPE_OF(sums, columns), LKI_SHAPE_OF(sums, side), \
                  lki_row_part(LKI_SHAPE_OF(sums, side), lk_lane_id()), j)

/* A loop over the i and j of a lane's sums. */
#define LK_EACH_SUM(i, j, sums)      \
    LKI_EACH (i, LK_LANE_ROWS(sums)) \
        LKI_EACH (j, LK_LANE_COLUMNS(sums))

#define LKI_EACH LK_UNROLLED_FOR

#define LKI_OPERAND_TILE(T, role, rows, depth, side)                            \
    LKI_WAVE_TILE(T,                                                            \
                  (rows) / LKI_SIDE(side) * (depth) * LKI_STEP_REGISTER_BYTES / \
                      LKI_STEP_BYTES(LKI_SIDE(side)),                           \
                  role, rows, depth, side,                                      \
                  (depth) * sizeof(T) % LKI_STEP_BYTES(LKI_SIDE(side)) == 0)

#define LKI_WAVE_TILE(T, count, its_role, its_rows, its_columns, its_side, fits)                 \
    struct {                                                                                     \
        LK_STATIC_ASSERT(((its_side) == 16 || (its_side) == 32) &&                               \
                             (its_rows) % LKI_SIDE(its_side) == 0 && (fits),                     \
                         "a wave's tile is whole fragments, whose side is 16 or 32");            \
        __typeof__(T) lki_data[LKI_CONSTANT(count)];                                             \
        LKI_TAG(T, LK_TYPE_OF(T), LK_SPACE_LOCAL, LKI_CONSTANT(count), true);                    \
        lki_view lki_view_of[0] __attribute__((packed));                                         \
        struct {                                                                                 \
            char role[its_role], rows[its_rows], columns[its_columns], side[LKI_SIDE(its_side)]; \
        } lki_shape_tag[0];                                                                      \
    }

#define LKI_SHAPE_OF(tile, member) ((int)sizeof((tile).lki_shape_tag[0].member))
#define LKI_SHAPE(tile)                                                                           \
    lki_shape_of(LKI_SHAPE_OF(tile, role), LKI_SHAPE_OF(tile, rows), LKI_SHAPE_OF(tile, columns), \
                 LKI_SHAPE_OF(tile, side), (int)sizeof(LK_ELEMENT(tile)))
#define LKI_OPERAND(tile) \
    lki_operand_of((tile)->lki_data, LKI_SHAPE(*(tile)), LK_ELEMENT_TYPE(*(tile)))

#define LKI_CHECK_PRODUCT(sums, a, b)                                              \
    LKI_CHECK_PRODUCT_SHAPES(sums, a, b);                                          \
    LKI_CHECK_TYPES(LK_ELEMENT_TYPE(sums), LK_ELEMENT_TYPE(a), LK_ELEMENT_TYPE(b), \
                    LK_MMA_HAS_F64 &&LKI_SHAPE_OF(sums, side) == 16)
#define LKI_CHECK_PRODUCT_SHAPES(sums, a, b)                                           \
    LK_STATIC_ASSERT(LKI_SHAPE_OF(sums, role) == LKI_ROLE_SUMS &&                      \
                         LKI_SHAPE_OF(a, role) == LKI_ROLE_A &&                        \
                         LKI_SHAPE_OF(b, role) == LKI_ROLE_B,                          \
                     "a product takes an LK_SUM_TILE, an LK_A_TILE and an LK_B_TILE"); \
    LK_STATIC_ASSERT(LKI_SHAPE_OF(a, columns) == LKI_SHAPE_OF(b, columns) &&           \
                         LKI_SHAPE_OF(a, side) == LKI_SHAPE_OF(sums, side) &&          \
                         LKI_SHAPE_OF(b, side) == LKI_SHAPE_OF(sums, side),            \
                     "the tiles of a product have one depth and one side");            \
    LK_STATIC_ASSERT(LKI_SUM_RUN_OF(LKI_SHAPE_OF(b, rows), LKI_SHAPE_OF(b, side)) ==   \
                         LK_SUM_RUN(sums),                                             \
                     "B has a multiple of 32 columns if, and only if, the sums have")

#endif
