/* A wave's operand tiles in the MX formats, and their product. Each holds values and scales.
 *
 *     LK_MX_A_TILE(lk_e4m3, 32, 128, 16) a;
 *     LK_MX_B_TILE(lk_e2m1x2, 64, 128, 16) b;
 *     LK_SUM_TILE(float, 32, 64, 16) sums;
 *
 * gfx950 multiplies them directly. Other targets first widen each value, times its scale, to bf16,
 * which is exact while that product is a normal bf16. Every lane of the wave takes part in each
 * call. */
#ifndef LANEKIT_MX_TILE_H
#define LANEKIT_MX_TILE_H

#include <lanekit/internal/mx_tile.h>

/* These are types like LK_A_TILE and LK_B_TILE, where T is lk_e4m3, lk_e5m2, lk_e2m3x32, lk_e3m2x32
 * or lk_e2m1x2. `depth` counts single values, not packed elements, and is a multiple of
 * LK_MX_DEPTH(side). A depth of 128 is valid on every target. */
#define LK_MX_A_TILE(T, rows, depth, side) LKI_MX_TILE(T, LKI_ROLE_A, rows, depth, side)
#define LK_MX_B_TILE(T, columns, depth, side) LKI_MX_TILE(T, LKI_ROLE_B, columns, depth, side)
#define LK_MX_DEPTH(side) (LK_MX_BLOCK * LKI_MX_PARTS(LKI_SIDE(side)))

/* Loads an operand's values, as lk_operand_load does. The buffer holds the operand's type, or
 * uint32_t for fp6, and the tile's columns count the buffer's elements. `k` counts single values,
 * and is a multiple of 32. */
#define lk_mx_load(operand, buffer, tile, row, k)                                             \
    do {                                                                                      \
        LKI_AUTO lki_loaded = (operand);                                                      \
        LKI_BUFFER(lki_from, buffer);                                                         \
        LK_STATIC_ASSERT(                                                                     \
            (int)LK_ELEMENT_TYPE(lki_from) == (LKI_MX_BITS(LKI_MX_TYPE(*lki_loaded)) == 6     \
                                                   ? (int)LK_U32                              \
                                                   : (int)LKI_MX_TYPE(*lki_loaded)),          \
            "an MX operand loads from a buffer of its own type, or of uint32_t for fp6");     \
        lki_mx_load(lki_loaded->lki_words, LKI_MX_OPERAND(lki_loaded), LK_SPACE_OF(lki_from), \
                    LKI_VIEW(lki_from), tile, row, k);                                        \
    } while (0)

/* Loads the scales of those values, from a tile of lk_e8m0 with one column per 32 values of k. */
#define lk_mx_load_scales(operand, buffer, tile, row, k)                                 \
    do {                                                                                 \
        LKI_AUTO lki_loaded = (operand);                                                 \
        LKI_BUFFER(lki_from, buffer);                                                    \
        LK_STATIC_ASSERT(LK_ELEMENT_TYPE(lki_from) == LK_E8M0, "MX scales are lk_e8m0"); \
        lki_mx_load_scales(lki_loaded->lki_scales, LKI_MX_OPERAND(lki_loaded).shape,     \
                           LK_SPACE_OF(lki_from), LKI_VIEW(lki_from), tile, row, k);     \
    } while (0)

/* These add the product of *a and *b to float accumulators, as lk_sums_multiply and
 * lk_sums_multiply_at do. The two operands may have different formats. */
#define lk_mx_multiply(sums, a, b)                                                       \
    do {                                                                                 \
        LK_STATIC_ASSERT(LKI_SHAPE_OF(*(a), rows) == LKI_SHAPE_OF(*(sums), rows) &&      \
                             LKI_SHAPE_OF(*(b), rows) == LKI_SHAPE_OF(*(sums), columns), \
                         "the sums have the rows of A and the columns of B");            \
        lk_mx_multiply_at(sums, 0, 0, a, b);                                             \
    } while (0)
#define lk_mx_multiply_at(sums, row, column, a, b)                                              \
    do {                                                                                        \
        LKI_CHECK_PRODUCT_SHAPES(*(sums), *(a), *(b));                                          \
        LK_STATIC_ASSERT(LK_ELEMENT_TYPE(*(sums)) == LK_F32, "an MX product's sums are float"); \
        lki_mx_multiply((sums)->lki_data, LKI_SHAPE(*(sums)), row, column, LKI_MX_OPERAND(a),   \
                        LKI_MX_OPERAND(b), LKI_SITE);                                           \
    } while (0)

#define LKI_MX_BLOCKS(rows, depth, side) \
    LKI_CONSTANT((rows) / LKI_SIDE(side) * LKI_FRAGMENT_LINES * ((depth) / LK_MX_DEPTH(side)))

#define LKI_MX_TILE(T, its_role, its_rows, depth, its_side)                                        \
    struct {                                                                                       \
        LK_STATIC_ASSERT(LKI_MX_BITS(LK_TYPE_OF(T)) != 0,                                          \
                         "an MX tile holds OCP's fp8, fp6 or fp4");                                \
        LK_STATIC_ASSERT(((its_side) == 16 || (its_side) == 32) &&                                 \
                             (its_rows) % LKI_SIDE(its_side) == 0 &&                               \
                             (depth) % LK_MX_DEPTH(its_side) == 0,                                 \
                         "an MX tile is whole fragments, whose side is 16 or 32");                 \
        uint32_t lki_words[LKI_MX_BLOCKS(its_rows, depth, its_side) * LKI_MX_BITS(LK_TYPE_OF(T))]; \
        uint32_t lki_scales[LKI_MX_BLOCKS(its_rows, depth, its_side)];                             \
        struct {                                                                                   \
            char role[its_role], rows[its_rows], columns[depth], side[LKI_SIDE(its_side)],         \
                type[LK_TYPE_OF(T)];                                                               \
        } lki_shape_tag[0];                                                                        \
    }

#define LKI_MX_TYPE(tile) ((lk_type)LKI_SHAPE_OF(tile, type))
#define LKI_MX_OPERAND(tile)                                                                    \
    lki_mx_operand_of((tile)->lki_words, (tile)->lki_scales, LKI_MX_TYPE(*(tile)),              \
                      lki_shape_of(LKI_SHAPE_OF(*(tile), role), LKI_SHAPE_OF(*(tile), rows),    \
                                   LKI_SHAPE_OF(*(tile), columns), LKI_SHAPE_OF(*(tile), side), \
                                   0))

#endif
