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

LK_DEVICE uint32_t lki_operand_swizzle(int row_bytes)
{
    return row_bytes == 64 ? 0x4000 : 0x4004;
}

LK_DEVICE uint32_t lki_sums_swizzle(void)
{
    return 0x25;
}

LK_DEVICE void lki_mma_f16(void *sums, const void *a, const void *b, const char *site)
{
    uint32_t rows[8], columns[8];
    LKI_COPY(rows, a, sizeof rows);
    LKI_COPY(columns, b, sizeof columns);
    /* A's registers alternate between the upper and the lower eight rows. */
    uint32_t woven[8] = {rows[0], rows[4], rows[1], rows[5], rows[2], rows[6], rows[3], rows[7]};
    lki_mma_m16n8k16_f16(2, sums, woven, columns, site);
    lki_mma_m16n8k16_f16(2, (char *)sums + 16, woven, columns + 4, site);
}

#endif
