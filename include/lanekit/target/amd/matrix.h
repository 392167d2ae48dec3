/* Fragments on AMD's matrix cores. A sum over k does not care which k a register holds, as long
 * as A and B agree, so each lane feeds its instructions from 16 contiguous bytes of a row. */
#ifndef LANEKIT_TARGET_AMD_MATRIX_H
#define LANEKIT_TARGET_AMD_MATRIX_H

#include <lanekit/target/amd/lanes.h>

#if LKI_CDNA
enum { LK_MMA_SIZE = 32, LK_MMA_K_BYTES = 32, LK_MMA_RUNS = 1 };
#elif LKI_ISA == LKI_RDNA3
/* Both halves of the wave hold every row, whole. */
enum { LK_MMA_SIZE = 16, LK_MMA_K_BYTES = 32, LK_MMA_RUNS = 2 };
#else
enum { LK_MMA_SIZE = 16, LK_MMA_K_BYTES = 32, LK_MMA_RUNS = 1 };
#endif

LK_DEVICE int lki_operand_row(int lane, int run)
{
    (void)run;
    return lane % LK_MMA_SIZE;
}

LK_DEVICE int lki_operand_k_bytes(int lane, int run)
{
    return 16 * (LKI_ISA == LKI_RDNA3 ? run : lane / LK_MMA_SIZE);
}

LK_DEVICE int lki_sum_row(int lane, int slot)
{
    int half = lane / LK_MMA_SIZE;
    if (LKI_CDNA)
        return slot / 4 * 8 + half * 4 + slot % 4;
    return LKI_ISA == LKI_RDNA3 ? 2 * slot + half : 8 * half + slot;
}

LK_DEVICE int lki_sum_column(int lane, int slot)
{
    (void)slot;
    return lane % LK_MMA_SIZE;
}

/* How many of a lane's sums lie side by side in a row. */
enum { LKI_SUM_RUN = 1 };

/* Swizzles (see lk_tile) that let LDS serve fragments without a bank conflict: for operands, in
 * rows of 64, 128 or more bytes, and for sums, in rows of 32 that are read 8 at a time. */
LK_DEVICE uint32_t lki_operand_swizzle(int row_bytes)
{
    if (LK_SHARED_BANKS == 64)
        return row_bytes == 64 ? 0x6100 : row_bytes == 128 ? 0x4210 : 0x8421;
    return row_bytes == 64 ? 0x4210 : 0x4421;
}

LK_DEVICE uint32_t lki_sums_swizzle(void)
{
    return LKI_ISA == LKI_CDNA4   ? 0x10
           : LKI_ISA == LKI_RDNA3 ? 0x5
           : LKI_ISA == LKI_RDNA4 ? 0x4001
                                  : 0x1;
}

LK_DEVICE void lki_mma_f16(void *sums, const void *a, const void *b, const char *site)
{
#if LKI_CDNA
    lki_mfma_f32_32x32x8_f16(2, sums, a, b, site);
#else
    lki_wmma_f32_16x16x16_f16(1, sums, a, b, site);
#endif
}

#endif
