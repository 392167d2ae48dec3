/* Sums of squares that neither overflow nor underflow, for the norms. A thread scales its share of
 * a tile into a safe range, and sums it in f32. Everything above that level is in f64, whose range
 * holds the square of any float. */
#ifndef DEVICE_COMMON_ROW_SQUARES_H
#define DEVICE_COMMON_ROW_SQUARES_H

#include "common/row_tile.h"

LK_DEVICE float sum_of_squares(const row_tile *tile)
{
    /* Four chains are shorter than one, so they lose less, and wait less for each other. */
    LK_STATIC_BUFFER(float, 4) sums;
    LK_CLEAR(sums);
    EACH_HELD (i)
        LK_AT(sums, i % 4) = lk_fma(LK_AT(*tile, i), LK_AT(*tile, i), LK_AT(sums, i % 4));
    return (LK_AT(sums, 0) + LK_AT(sums, 2)) + (LK_AT(sums, 1) + LK_AT(sums, 3));
}

/* Divides the tile by a power of two, which is exact, and returns that unit. */
LK_DEVICE double scale_into_range(row_tile *tile)
{
    if (LK_TYPE_OF(ELEMENT) == LK_F16) /* Every f16 is in range. */
        return 1;
    /* Even if this sum overflows or underflows, it tells which way to scale. */
    float squares = sum_of_squares(tile);
    bool is_huge = squares > 0x1p80F, is_tiny = squares < 0x1p-60F;
    float factor = is_huge ? 0x1p-70F : is_tiny ? 0x1p88F : 1.0F;
    EACH_HELD (i)
        LK_AT(*tile, i) *= factor;
    return is_huge ? 0x1p70 : is_tiny ? 0x1p-88 : 1.0;
}

#endif
