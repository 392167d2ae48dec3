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

/* One bare instruction on the registers in `in`: per lane, 32 bytes of A and 32 of B. Their type is
 * args.n, if the target has it. */
LK_KERNEL(one_instruction, test_args, args, LK_WAVE_SIZE)
{
    uint32_t a[8], b[8], d[16], *out = (uint32_t *)args.out + lk_lane_id() * 16;
    LK_STATIC_FOR (i, 8) {
        a[i] = ((const uint32_t *)args.in)[lk_lane_id() * 16 + i];
        b[i] = ((const uint32_t *)args.in)[lk_lane_id() * 16 + 8 + i];
    }
    /* Each branch stores its own sums. Where branches join right after an MFMA, LLVM 22 may leave
     * out wait states. */
#define IF_ASKED(a_type, b_type, bytes, ...)                               \
    if (args.n * 33 == (a_type) * 32 + (b_type)) {                         \
        LK_STATIC_FOR (i, 16)                                              \
            d[i] = out[i];                                                 \
        lki_matrix_instructions(a_type, b_type, bytes, d, a, b, LKI_SITE); \
        LK_STATIC_FOR (i, 16)                                              \
            out[i] = d[i];                                                 \
    }
    LKI_MATRIX_INSTRUCTIONS(IF_ASKED)
}

/* gfx1100's sums of small integers are only close to whole. */
LK_DEVICE int nearest(float sum)
{
    return (int)lk_floor(sum + 0.5F);
}

/* Rows of A and of B are in `in`, as 2 x 32 x 64 small integers. Writes 32 x 32 sums. */
#define PRODUCT(A, B)                                                             \
    do {                                                                          \
        LK_MMA_OPERAND(A) a;                                                      \
        LK_MMA_OPERAND(B) b;                                                      \
        LK_MMA_SUMS(LK_MMA_SUM_TYPE(A)) sums;                                     \
        LK_STATIC_FOR (i, LK_SIZE(a)) {                                           \
            int run = i / LK_MMA_RUN_LENGTH(A);                                   \
            const int *at = (const int *)args.in + lk_mma_operand_row(run) * 64 + \
                            lk_mma_operand_k(A, run) + i % LK_MMA_RUN_LENGTH(A);  \
            LK_AT(a, i) = LK_CONVERT(A, (float)at[0]);                            \
            LK_AT(b, i) = LK_CONVERT(B, (float)at[32 * 64]);                      \
        }                                                                         \
        LK_FILL(sums, 1000);                                                      \
        lk_mma(&sums, &a, &b);                                                    \
        LK_STATIC_FOR (slot, LK_MMA_SLOTS)                                        \
            out[lk_mma_sum_row(slot) * 32 + lk_mma_sum_column(slot)] =            \
                nearest((float)LK_AT(sums, slot));                                \
        if (lk_lane_id() == 0)                                                    \
            out[32 * 32] = LK_MMA_K(A);                                           \
    } while (0)

/* Product number args.n, if the target has it. */
LK_KERNEL(product, test_args, args, LK_WAVE_SIZE)
{
    int *out = (int *)args.out;
    if (args.n == 0)
        PRODUCT(lk_bf16, lk_bf16);
    if (args.n == 1)
        PRODUCT(int8_t, int8_t);
#if LK_MMA_HAS_F32
    if (args.n == 2)
        PRODUCT(float, float);
#endif
#if LK_MMA_HAS_FP8
    if (args.n == 3)
        PRODUCT(lk_e4m3, lk_e5m2);
#elif LK_MMA_HAS_FP8_FNUZ
    if (args.n == 3)
        PRODUCT(lk_e4m3fnuz, lk_e5m2fnuz);
#endif
}

/* `in` holds A and B, each 32 x 16 with k along the rows. Writes A B, then its first 16 columns
 * again from a tile that is only so wide. A target without the instruction writes nothing. */
LK_KERNEL(product_of_doubles, test_args, args, LK_WAVE_SIZE)
{
    (void)args;
#if LK_MMA_HAS_F64
    lk_global_f64 in = lk_bind_global((const double *)args.in, 64 * 16);
    lk_global_f64 out = lk_bind_global((double *)args.out, 32 * 48);
    LK_A_TILE(double, 32, 16, 16) a;
    LK_B_TILE(double, 32, 16, 16) b;
    LK_B_TILE(double, 16, 16, 16) narrow_b;
    LK_SUM_TILE(double, 32, 32, 16) sums;
    LK_SUM_TILE(double, 32, 16, 16) narrow_sums;
    LK_CLEAR(sums);
    LK_CLEAR(narrow_sums);
    lk_operand_load(&a, in, lk_tile_strided(64, 16, 16), 0, 0);
    lk_operand_load(&b, in, lk_tile_strided(64, 16, 16), 32, 0);
    lk_operand_load(&narrow_b, in, lk_tile_strided(64, 16, 16), 32, 0);
    lk_sums_multiply(&sums, &a, &b);
    lk_sums_multiply(&narrow_sums, &a, &narrow_b);
    lk_sums_store(out, lk_tile_strided(32, 48, 48), 0, 0, &sums);
    lk_sums_store(out, lk_tile_strided(32, 48, 48), 0, 32, &narrow_sums);
#endif
}

/* `in` holds A, B and C, each 32 x 32, with k along the rows. Writes the first LK_MMA_SIZE rows of
 * (A B) C, then the largest of each row. */
LK_KERNEL(chained_strips, test_args, args, LK_WAVE_SIZE)
{
    enum { STEPS = 32 / LK_MMA_K(lk_f16) };
    LK_SHARED_BUFFER(lk_f16, lds, 96 * 32);
    lk_tile tile = lk_mma_operand_tile(lk_f16, 96, 32);
    lk_tile_copy(lds, tile, lk_bind_global((const int *)args.in, 96 * 32),
                 lk_tile_strided(96, 32, 32), lk_distribute(LK_WAVE_SIZE, 96, 32), 8, lk_identity);
    lk_wave_barrier();
    lk_strip first, second;
    LK_CLEAR(first);
    LK_CLEAR(second);
    LK_MMA_OPERAND(lk_f16) a;
    LK_STRIP_OPERAND(lk_f16) b;
    LK_STATIC_FOR (step, STEPS) {
        lk_mma_load(&a, lds, tile, 0, step * LK_MMA_K(lk_f16));
        lk_strip_load(&b, lds, tile, 32, step * LK_MMA_K(lk_f16));
        lk_strip_mma(&first, &a, &b);
    }
    LK_STATIC_FOR (step, STEPS) {
        lk_strip_to_operand(&a, &first, step);
        lk_strip_load(&b, lds, tile, 64, step * LK_MMA_K(lk_f16));
        lk_strip_mma(&second, &a, &b);
    }
    LK_STATIC_BUFFER(float, LK_STRIP_LINES) largest;
    LK_FILL(largest, -LK_INFINITY);
    LK_STATIC_FOR (i, LK_STRIP_ELEMENTS) {
        float sum = LK_AT(second, i);
        ((int *)args.out)[lk_strip_row(LK_STRIP_LINE(i)) * 32 + lk_strip_column(i)] = nearest(sum);
        LK_AT(largest, LK_STRIP_LINE(i)) = lk_max(LK_AT(largest, LK_STRIP_LINE(i)), sum);
    }
    LK_STATIC_FOR (line, LK_STRIP_LINES) {
        float most = lk_strip_reduce(lk_max, LK_AT(largest, line));
        if (lk_strip_column(0) == 8)
            ((int *)args.out)[32 * 32 + lk_strip_row(line)] = nearest(most);
    }
}
