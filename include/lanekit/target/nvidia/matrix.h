/* Fragments on NVIDIA's tensor cores: two 16x8 instructions side by side make a square. As on AMD,
 * each lane feeds them from 16 contiguous bytes of a row. */
#ifndef LANEKIT_TARGET_NVIDIA_MATRIX_H
#define LANEKIT_TARGET_NVIDIA_MATRIX_H

#include <lanekit/target/nvidia/lanes.h>

enum { LK_MMA_SIZE = 16, LK_MMA_K_BYTES = 64, LK_MMA_RUNS = 2 };

LK_DEVICE int lki_operand_row(int lane, int run)
{
    return lane / 4 + 8 * run;
}

LK_DEVICE int lki_operand_k_bytes(int lane, int run)
{
    (void)run;
    return lane % 4 * 16;
}

LK_DEVICE int lki_sum_row(int lane, int slot)
{
    return lane / 4 + slot / 2 % 2 * 8;
}

LK_DEVICE int lki_sum_column(int lane, int slot)
{
    return slot / 4 * 8 + lane % 4 * 2 + slot % 2;
}

enum { LKI_SUM_RUN = 2 };

enum { LK_MMA_SUM_COLUMNS = 4 };
#define LK_MMA_SLOT(row, column) ((column) / 2 * 4 + (row) * 2 + (column) % 2)

LK_DEVICE uint32_t lki_operand_swizzle(int row_bytes)
{
    return row_bytes == 64 ? 0x4000 : 0x124;
}

LK_DEVICE uint32_t lki_sums_swizzle(void)
{
    return 0x25;
}

LK_DEVICE void lki_mma(lk_type a_type, lk_type b_type, void *sums, const void *a, const void *b,
                       const char *site)
{
    uint32_t rows[8], columns[8];
    LKI_COPY(rows, a, sizeof rows);
    LKI_COPY(columns, b, sizeof columns);
    /* A's registers alternate between the upper and the lower eight rows. */
    uint32_t woven[8] = {rows[0], rows[4], rows[1], rows[5], rows[2], rows[6], rows[3], rows[7]};
    lki_matrix_instructions(a_type, b_type, sizeof woven, sums, woven, columns, site);
    lki_matrix_instructions(a_type, b_type, sizeof woven, (char *)sums + 16, woven, columns + 4,
                            site);
}

/* Strips: see amd/matrix.h. Four neighbouring lanes share two rows. */
enum { LKI_STRIP_IS_TRANSPOSED = 0, LK_STRIP_LINES = 2 };

LK_DEVICE int lki_strip_source(int row)
{
    return row % 8 / 2 * 8 + row / 8 * 2 + row % 2;
}

LK_DEVICE int lki_strip_element(int square, int slot)
{
    return slot / 2 % 2 * 8 + square * 4 + slot / 4 * 2 + slot % 2;
}

LK_DEVICE int lki_strip_column(int lane, int element)
{
    return lane % 4 * 8 + element % 8;
}

enum { LKI_STRIP_PARTNERS = 2, LKI_STRIP_FIRST_PARTNER = 1 };

LK_DEVICE void lki_strip_operand(uint32_t *operand, const uint32_t *strip, int step,
                                 const char *site)
{
    (void)step, (void)site;
    LKI_COPY(operand, strip, 32);
}

#endif
