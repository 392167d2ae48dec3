/* The fragments of wave_tile.h on AMD: squares of `side` sums, and their operands.
 *
 * The product is issued transposed, with B as the instruction's first operand. A lane's sums then
 * share a row, and the lanes that share that row are its parts. */
#ifndef LANEKIT_TARGET_AMD_FRAGMENT_H
#define LANEKIT_TARGET_AMD_FRAGMENT_H

#include <lanekit/target/amd/matrix.h>
#include <lanekit/target/matrix_instructions.h>

/* Only MFMA has a choice of sides. */
#define LKI_SIDE(wanted) (LKI_MATRIX == LKI_MFMA ? (wanted) : 16)
#define LKI_STEP_BYTES(side) (LKI_MATRIX == LKI_MFMA ? 1024 / (side) : 32)
#define LKI_ROW_PARTS(side) (LK_WAVE_SIZE / (side))
enum { LKI_FRAGMENT_LINES = 1 };

LK_DEVICE int lki_fragment_row(int side, int lane, int run)
{
    return LKI_MATRIX == LKI_MFMA ? lane & (side - 1) : lki_operand_row(lane, run);
}

LK_DEVICE int lki_row_part(int side, int lane)
{
    return (int)((unsigned)lane / (unsigned)side);
}

LK_DEVICE int lki_fragment_k_bytes(int side, int lane, int run)
{
    return 16 * (LK_MMA_RUNS == 2 ? run : lki_row_part(side, lane));
}

/* The part whose lane gets the sums of this row of B's fragment, and their number in that lane. */
LK_DEVICE int lki_receiving_part(int side, int row)
{
    if (LKI_MATRIX == LKI_MFMA)
        return row >> 2 & (LKI_ROW_PARTS(side) - 1);
    return LK_MMA_RUNS == 2 ? row & 1 : row >> 3;
}

LK_DEVICE int lki_receiving_place(int side, int row)
{
    if (LKI_MATRIX == LKI_MFMA)
        return (side == 32 ? row >> 3 << 2 : 0) | (row & 3);
    return LK_MMA_RUNS == 2 ? row >> 1 : row & 7;
}

#define LKI_FRAGMENT_SLOT(line, place) (place)

/* The bit of a lane's number that tells it from a lane with the same row, or the same columns. */
LK_DEVICE int lki_row_partner(int side, int step)
{
    return LKI_MATRIX == LKI_MFMA ? side << step : LKI_TWIN;
}

#define LKI_COLUMN_LANES(side) (side)
enum { LKI_COLUMN_LANES_ARE_NEIGHBOURS = 1 };

/* gfx950 reaches its fp8 peak only with the instruction that takes two steps at once. The emulator
 * gets the same products from two instructions. */
LK_DEVICE int lki_steps_at_once(lk_type type)
{
    return LKI_ON_GPU && LKI_HAS_DEEP_FP8 && LKI_IS_FP8(type) ? 2 : 1;
}

LK_DEVICE void lki_fragment_mma(int side, int steps, lk_type a_type, lk_type b_type, void *sums,
                                const void *a, const void *b, const char *site)
{
    (void)side, (void)steps;
#if LKI_ON_GPU && LKI_HAS_DEEP_FP8
    if (steps == 2) {
        lki_deep_fp8_instruction(side, b_type, a_type, sums, b, a);
        return;
    }
#endif
#if LKI_MATRIX == LKI_MFMA
    if (side == 16) {
        lki_small_matrix_instructions(b_type, a_type, sums, b, a, site);
        return;
    }
#endif
    lki_mma(b_type, a_type, sums, b, a, site);
}

/* One step of a fragment of A, from a lane's run of eight 16-bit elements. */
LK_DEVICE void lki_fragment_from_runs(uint32_t *operand, const uint32_t *runs, const char *site)
{
    lki_strip_operand(operand, runs, 0, site);
}

#endif
