/* The fragments of wave_tile.h on NVIDIA, where the side is always 16. A lane's sums lie on two
 * rows, its lines, and the four lanes that share them are their parts. */
#ifndef LANEKIT_TARGET_NVIDIA_FRAGMENT_H
#define LANEKIT_TARGET_NVIDIA_FRAGMENT_H

#include <lanekit/target/nvidia/matrix.h>

#define LKI_SIDE(wanted) 16
#define LKI_STEP_BYTES(side) 64
#define LKI_ROW_PARTS(side) (4 + 0 * (side))
enum { LKI_FRAGMENT_LINES = 2 };

LK_DEVICE int lki_fragment_row(int side, int lane, int run)
{
    (void)side;
    return lki_operand_row(lane, run);
}

LK_DEVICE int lki_row_part(int side, int lane)
{
    (void)side;
    return lane & 3;
}

LK_DEVICE int lki_fragment_k_bytes(int side, int lane, int run)
{
    (void)side;
    return lki_operand_k_bytes(lane, run);
}

/* The part whose lane gets the sums of this row of B's fragment, and their number on each line. */
LK_DEVICE int lki_receiving_part(int side, int row)
{
    (void)side;
    return row >> 1 & 3;
}

LK_DEVICE int lki_receiving_place(int side, int row)
{
    (void)side;
    return row >> 3 << 1 | (row & 1);
}

#define LKI_FRAGMENT_SLOT LK_MMA_SLOT

LK_DEVICE int lki_row_partner(int side, int step)
{
    (void)side;
    return 1 << step;
}

#define LKI_COLUMN_LANES(side) 8
enum { LKI_COLUMN_LANES_ARE_NEIGHBOURS = 0 };

LK_DEVICE int lki_steps_at_once(lk_type type)
{
    (void)type;
    return 1;
}

LK_DEVICE void lki_fragment_mma(int side, int steps, lk_type a_type, lk_type b_type, void *sums,
                                const void *a, const void *b, const char *site)
{
    (void)side, (void)steps;
    lki_mma(a_type, b_type, sums, a, b, site);
}

/* One step of a fragment of A, from a run of eight 16-bit elements on each of a lane's lines. */
LK_DEVICE void lki_fragment_from_runs(uint32_t *operand, const uint32_t *runs, const char *site)
{
    lki_strip_operand(operand, runs, 0, site);
}

#endif
