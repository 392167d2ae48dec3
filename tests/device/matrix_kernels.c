#include "arguments.h"

#include <lanekit/device.h>

/* A = I, and B[k][n] = 16 k + n. Writes each lane's sums, and where the interface says they lie. */
LK_KERNEL(identity_times_ramp, test_args, args, LK_WAVE_SIZE)
{
    enum { RUN = LK_MMA_RUN_LENGTH(lk_f16) };
    LK_MMA_OPERAND(lk_f16) a, b;
    LK_MMA_SUMS(float) sums;
    LK_STATIC_FOR (i, LK_SIZE(a)) {
        int row = lk_mma_operand_row(i / RUN), k = lk_mma_operand_k(lk_f16, i / RUN) + i % RUN;
        LK_AT(a, i) = LK_CONVERT(lk_f16, row == k ? 1 : 0);
        LK_AT(b, i) = LK_CONVERT(lk_f16, 16 * k + row);
    }
    LK_CLEAR(sums);
    lk_mma(&sums, &a, &b);
    LK_STATIC_FOR (slot, LK_MMA_SLOTS) {
        int *out = (int *)args.out + (lk_lane_id() * 16 + slot) * 3;
        out[0] = (int)LK_AT(sums, slot);
        out[1] = lk_mma_sum_row(slot);
        out[2] = lk_mma_sum_column(slot);
    }
}

/* One bare instruction on the registers in `in`: per lane, 16 halves of A and 16 of B. */
LK_KERNEL(one_instruction, test_args, args, LK_WAVE_SIZE)
{
    uint32_t a[8], b[8];
    float d[16] = {0};
    LK_STATIC_FOR (i, 8) {
        a[i] = ((const uint32_t *)args.in)[lk_lane_id() * 16 + i];
        b[i] = ((const uint32_t *)args.in)[lk_lane_id() * 16 + 8 + i];
    }
#if LKI_CDNA
    lki_mfma_f32_32x32x8_f16(1, d, a, b, LKI_SITE);
#elif LKI_RDNA
    lki_wmma_f32_16x16x16_f16(1, d, a, b, LKI_SITE);
#else
    lki_mma_m16n8k16_f16(1, d, a, b, LKI_SITE);
#endif
    LK_STATIC_FOR (i, 16)
        ((float *)args.out)[lk_lane_id() * 16 + i] = d[i];
}
