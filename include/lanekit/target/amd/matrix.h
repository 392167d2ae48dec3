/* Fragments on AMD's matrix cores. A sum over k does not care which k a register holds, as long
 * as A and B agree, so each lane feeds its instructions from 16 contiguous bytes of a row. */
#ifndef LANEKIT_TARGET_AMD_MATRIX_H
#define LANEKIT_TARGET_AMD_MATRIX_H

#include <lanekit/target/amd/lanes.h>

#define LKI_MATRIX LKI_TRAIT(MATRIX)

/* Where there are two runs, both halves of the wave hold every row, whole. A lane's twin in the
 * other half is the one whose sums are in the same column. */
#if LKI_MATRIX == LKI_MFMA
enum { LK_MMA_SIZE = 32, LK_MMA_K_BYTES = 32, LK_MMA_RUNS = 1, LKI_TWIN = 32 };
#elif LKI_MATRIX == LKI_WMMA_REPEATED
enum { LK_MMA_SIZE = 16, LK_MMA_K_BYTES = 32, LK_MMA_RUNS = 2, LKI_TWIN = 16 };
#elif LKI_MATRIX == LKI_WMMA
enum { LK_MMA_SIZE = 16, LK_MMA_K_BYTES = 32, LK_MMA_RUNS = 1, LKI_TWIN = 16 };
#elif LKI_MATRIX == LKI_DOT_PRODUCTS
/* Each half reads A from its even lanes, so in the upper half those hold the odd rows. */
enum { LK_MMA_SIZE = 16, LK_MMA_K_BYTES = 32, LK_MMA_RUNS = 2, LKI_TWIN = 17 };
#else
#error "this kind of matrix instruction has no layout"
#endif

LK_DEVICE int lki_operand_row(int lane, int run)
{
    (void)run;
    return LKI_MATRIX == LKI_DOT_PRODUCTS ? lane % 16 ^ lane / 16 : lane % LK_MMA_SIZE;
}

LK_DEVICE int lki_operand_k_bytes(int lane, int run)
{
    return 16 * (LK_MMA_RUNS == 2 ? run : lane / LK_MMA_SIZE);
}

LK_DEVICE int lki_sum_row(int lane, int slot)
{
    int half = lane / LK_MMA_SIZE;
    if (LKI_MATRIX == LKI_MFMA)
        return slot / 4 * 8 + half * 4 + slot % 4;
    return LK_MMA_RUNS == 2 ? 2 * slot + half : 8 * half + slot;
}

LK_DEVICE int lki_sum_column(int lane, int slot)
{
    return lki_operand_row(lane, slot);
}

/* How many of a lane's sums lie side by side in a row. */
enum { LKI_SUM_RUN = 1 };

enum { LK_MMA_SUM_COLUMNS = 1 };
#define LK_MMA_SLOT(row, column) ((row) + 0 * (column))

/* Swizzles (see lk_tile) that let LDS serve fragments without a bank conflict: for operands, in
 * rows of 64, 128 or more bytes, and for sums, in rows of 32 that are read 8 at a time. */
LK_DEVICE uint32_t lki_operand_swizzle(int row_bytes)
{
    if (LK_SHARED_BANKS == 64)
        return row_bytes == 64 ? 0x7200 : row_bytes == 128 ? 0x5420 : 0x9842;
    return row_bytes == 64 ? 0x6210 : 0x4421;
}

LK_DEVICE uint32_t lki_sums_swizzle(void)
{
    if (LKI_MATRIX == LKI_MFMA)
        return LK_SHARED_BANKS == 64 ? 0x10 : 0x1;
    return LK_MMA_RUNS == 2 ? 0x5 : 0x4001;
}

LK_DEVICE void lki_mma(lk_type a_type, lk_type b_type, void *sums, const void *a, const void *b,
                       const char *site)
{
    lki_matrix_instructions(a_type, b_type, 16 * LK_MMA_RUNS, sums, a, b, site);
}

/* Strips (see strip.h). A lane's sums share a column, so a strip is the transposed product. */
enum { LKI_STRIP_IS_TRANSPOSED = 1, LK_STRIP_LINES = 1 };

/* The column of a strip that this row of the operands, counted across the squares, must hold. */
LK_DEVICE int lki_strip_source(int row)
{
    if (LKI_MATRIX == LKI_MFMA)
        return (row & 0x13) | (row & 4) << 1 | (row & 8) >> 1;
    return LK_MMA_RUNS == 2 ? (row & 16) | (row & 1) << 3 | (row & 14) >> 1 : row;
}

LK_DEVICE int lki_strip_element(int square, int slot)
{
    return 8 * square + slot;
}

LK_DEVICE int lki_strip_column(int lane, int element)
{
    return element / 8 * 16 + lane / LK_MMA_SIZE * 8 + element % 8;
}

/* The lane that holds the rest of this one's row, in a step of a reduction. */
enum { LKI_STRIP_PARTNERS = 1, LKI_STRIP_FIRST_PARTNER = LKI_TWIN };

/* From a strip of 16-bit elements, in eight words. */
LK_DEVICE void lki_strip_operand(uint32_t *operand, const uint32_t *strip, int step,
                                 const char *site)
{
    LKI_UNROLL
    for (int i = 0; i < 4; i++) {
        operand[i] = strip[4 * step + i];
        if (LK_MMA_RUNS == 2) {
            int lane = lki_lane_id();
            uint32_t own = operand[i], other = lki_shuffle(own, lane ^ LKI_TWIN, UINT64_MAX, site);
            operand[i] = lane < 16 ? own : other;
            operand[4 + i] = lane < 16 ? other : own;
        }
    }
}

#endif
