/* Operands of wave_tile.h from a tile in LDS whose rows are values of k, such as a row-major B or
 * attention's V. gfx950 transposes 16-bit elements as it reads them. Every other type and target
 * reads one element at a time, so there it is faster to transpose on the way into LDS. */
#ifndef LANEKIT_TRANSPOSED_OPERAND_H
#define LANEKIT_TRANSPOSED_OPERAND_H

#include <lanekit/wave_tile.h>

/* Whether lk_operand_load_transposed reads 16-bit elements as fast as lk_operand_load does. */
#define LK_HAS_TRANSPOSING_READS LKI_HAS_TRANSPOSING_READS

/* A layout in LDS for `k` rows, a multiple of 32, of `rows` elements each: a power of two of at
 * least 64 bytes. 16-bit operands load from it without bank conflicts, with one exception. On
 * gfx950 and NVIDIA, a B of side 16 with a multiple of 32 columns takes two cycles for one. */
#define lk_transposed_operand_tile(T, k, rows) \
    lk_tile_swizzled(k, rows, sizeof(T), lki_transposed_swizzle((rows) * (int)sizeof(T)))

/* Like lk_operand_load, but the operand's rows are the tile's columns from `row` on, a multiple of
 * 16. Its first k is a multiple of LK_TILE_DEPTH. The tile and its rows are aligned to 16 bytes. */
#define lk_operand_load_transposed(operand, buffer, tile, row, k)                        \
    do {                                                                                 \
        LKI_AUTO lki_loaded = (operand);                                                 \
        LKI_BUFFER(lki_from, buffer);                                                    \
        LK_STATIC_ASSERT(LKI_SHAPE_OF(*lki_loaded, role) != LKI_ROLE_SUMS &&             \
                             LK_SPACE_OF(lki_from) == LK_SPACE_SHARED &&                 \
                             LK_ELEMENT_TYPE(*lki_loaded) == LK_ELEMENT_TYPE(lki_from),  \
                         "a transposed operand loads from LDS of its own element type"); \
        lki_operand_load_transposed(lki_loaded->lki_data, LKI_SHAPE(*lki_loaded),        \
                                    LKI_VIEW(lki_from), tile, row, k, LKI_SITE);         \
    } while (0)

/* The lanes that LDS serves together read from rows 8 apart, and a transposing read also from four
 * neighbouring rows. The swizzle moves each of those to banks of its own. */
LK_DEVICE uint32_t lki_transposed_swizzle(int row_bytes)
{
    if (LKI_HAS_TRANSPOSING_READS)
        return row_bytes == 64 ? 0x2000 : row_bytes == 128 ? 0x2040 : 0x2084;
    return LK_IS_NVIDIA ? 0x24000 : 0x4000;
}

/* The bits of a row's number that the tile's swizzle reads or changes. */
LK_DEVICE int lki_swizzled_row_bits(lk_tile tile)
{
    int bits = 0;
    LKI_UNROLL_ON_GPU
    for (int bit = 0; bit < 8; bit++) {
        int chunks = (int)(tile.lki_swizzle >> 4 * bit & 15);
        if (chunks != 0)
            bits |= 1 << bit | (chunks * tile.lki_chunk) >> lki_lowest_bit((uint64_t)tile.columns);
    }
    return bits;
}

/* The offset at row `own + common`, where the two share no bit. The bits of `common` that are not
 * swizzled stay outside the xor, where they can become an immediate offset. */
LK_DEVICE int64_t lki_offset_in_parts(lk_tile tile, int swizzled, int own, int common, int column)
{
    return lk_tile_offset(tile, own + (common & swizzled), column) +
           (common & ~swizzled) * tile.pitch;
}

LK_DEVICE void lki_operand_load_transposed(void *to, lki_shape shape, lki_view view, lk_tile tile,
                                           int row, int k, const char *site)
{
    const int steps = lki_operand_steps(shape), depth = LKI_STEP_BYTES(shape.side) / shape.element;
    const int lane = lk_lane_id(), swizzled = lki_swizzled_row_bits(tile);
    (void)site;
    LKI_WHEN_CHECKED(LKI_REQUIRE(
        row % 16 == 0 && k % depth == 0,
        "\"a transposed operand starts at a multiple of 16 rows, and of LK_TILE_DEPTH in k\""));
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < shape.rows / shape.side * steps * LK_MMA_RUNS; i++) {
        int run = i % LK_MMA_RUNS, fragment = i / LK_MMA_RUNS / steps;
        int step_k = k + i / LK_MMA_RUNS % steps * depth;
        int own_k =
            (int)((unsigned)lki_fragment_k_bytes(shape.side, lane, run) / (unsigned)shape.element);
        char *vector = (char *)to + 16 * i;
#if LKI_HAS_TRANSPOSING_READS
        if (shape.element == 2) {
            /* Each four lanes want neighbouring rows of the operand, and each 16 the same k. Lane
             * 4r + q of those 16 supplies value r of k to their q-th four. */
            lk_point wanted =
                lki_source_of_lane(shape, (lane & ~15) | (lane & 3) << 2, fragment, run);
            LKI_UNROLL_ON_GPU
            for (int half = 0; half < 2; half++) {
                int64_t at =
                    lki_offset_in_parts(tile, swizzled, own_k + (lane >> 2 & 3), step_k + 4 * half,
                                        row + wanted.row + wanted.column);
                LKI_WHEN_CHECKED(
                    lk_emu_check_access(LK_SPACE_SHARED, view.base, view.size, 2, at, 4));
                lki_read_transposed(vector + 8 * half, view.base + 2 * at, site);
            }
            continue;
        }
#endif
        lk_point source = lki_operand_source(shape, fragment, run);
        LKI_UNROLL_ON_GPU
        for (int e = 0; e < 16 / shape.element; e++)
            lki_load(vector + e * shape.element, 1, LK_SPACE_SHARED, shape.element, view,
                     lki_offset_in_parts(tile, swizzled, own_k, step_k + e,
                                         row + source.row + source.column),
                     1);
    }
}

#endif
