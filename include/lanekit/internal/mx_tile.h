/* The work behind mx_tile.h.
 *
 * In one step along k, each of the lanes that share a row holds one block of 32 values, which fill
 * as many words as each has bits, and that block's scale. An operand's registers hold its fragments
 * in turn, each fragment its steps, and each step a block for each of the lane's lines. */
#ifndef LANEKIT_INTERNAL_MX_TILE_H
#define LANEKIT_INTERNAL_MX_TILE_H

#include <lanekit/internal/mx_widening.h>
#include <lanekit/schedule.h>
#include <lanekit/target/scaled_matrix.h>
#include <lanekit/wave_tile.h>

/* How many lanes hold different blocks of one row. */
#define LKI_MX_PARTS(side) (LKI_STEP_BYTES(side) * LKI_FRAGMENT_LINES / LKI_STEP_REGISTER_BYTES)

typedef struct lki_mx_operand {
    const uint32_t *words, *scales;
    lk_type type;
    lki_shape shape;
} lki_mx_operand;

LK_DEVICE lki_mx_operand lki_mx_operand_of(const uint32_t *words, const uint32_t *scales,
                                           lk_type type, lki_shape shape)
{
    lki_mx_operand operand = {words, scales, type, shape};
    return operand;
}

LK_DEVICE int lki_mx_steps(lki_shape shape)
{
    return shape.columns / LK_MX_BLOCK / LKI_MX_PARTS(shape.side);
}

LK_DEVICE int lki_mx_blocks(lki_shape shape)
{
    return shape.rows / shape.side * lki_mx_steps(shape) * LKI_FRAGMENT_LINES;
}

/* Where the lane's block number `held` lies: its rows as lki_operand_source splits them, and its
 * number along k as the step's first and the lane's part. */
typedef struct lki_mx_source {
    lk_point rows;
    int first, part;
} lki_mx_source;

LK_DEVICE lki_mx_source lki_mx_source_of(lki_shape shape, int held)
{
    int step = held / LKI_FRAGMENT_LINES, steps = lki_mx_steps(shape);
    lki_mx_source source = {
        lki_operand_source(shape, step / steps, held % LKI_FRAGMENT_LINES),
        step % steps * LKI_MX_PARTS(shape.side),
        (int)((unsigned)lki_fragment_k_bytes(shape.side, lk_lane_id(), 0) / 16)};
    return source;
}

LK_DEVICE void lki_mx_load(uint32_t *to, lki_mx_operand operand, lk_space space, lki_view view,
                           lk_tile tile, int row, int k)
{
    const int bits = LKI_MX_BITS(operand.type), element = bits == 6 ? 4 : 1;
    const int piece = bits == 6 ? 8 : 16, pieces = 4 * bits / piece;
    LKI_WHEN_CHECKED(
        LKI_REQUIRE(k % LK_MX_BLOCK == 0 && (space != LK_SPACE_SHARED || row % 16 == 0),
                    "\"an MX operand starts at a block, and in LDS at a multiple of 16 rows\""));
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < lki_mx_blocks(operand.shape) * pieces; i++) {
        lki_mx_source source = lki_mx_source_of(operand.shape, i / pieces);
        /* The instruction takes fp8 as 16 values from each half of the step, though the lane's
         * scale is still that of one block. */
        int within = LKI_HAS_SCALED_MATRIX && bits == 8
                         ? (i % pieces * LKI_MX_PARTS(operand.shape.side) + source.part) * piece
                         : (source.part * pieces + i % pieces) * piece;
        unsigned byte = ((unsigned)k / LK_MX_BLOCK + (unsigned)source.first) * 4 * (unsigned)bits +
                        (unsigned)within;
        lki_load_of_operand((char *)to + piece * i, piece / element, element, space, view, tile,
                            row, source.rows, (int)(byte / (unsigned)element));
    }
}

LK_DEVICE void lki_mx_load_scales(uint32_t *to, lki_shape shape, lk_space space, lki_view view,
                                  lk_tile tile, int row, int k)
{
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < lki_mx_blocks(shape); i++) {
        lki_mx_source source = lki_mx_source_of(shape, i);
        uint8_t scale;
        lki_load_of_operand(&scale, 1, 1, space, view, tile, row, source.rows,
                            (int)((unsigned)k / LK_MX_BLOCK) + source.first + source.part);
        to[i] = scale;
    }
}

#if LKI_HAS_SCALED_MATRIX

/* B is the instruction's first operand, as in every product of tiles. */
LK_DEVICE void lki_mx_multiply_step(float *sums, int fragments_across, lki_mx_operand a,
                                    lki_mx_operand b, int step, const char *site)
{
    const int side = a.shape.side, steps = lki_mx_steps(a.shape), across = b.shape.rows / side;
    LKI_UNROLL_ON_GPU
    for (int n = 0; n < a.shape.rows / side * across; n++) {
        int i = n / across, j = n % across, of_a = i * steps + step, of_b = j * steps + step;
        lki_scaled_block row = {a.type, a.words + of_a * LKI_MX_BITS(a.type), a.scales[of_a]};
        lki_scaled_block column = {b.type, b.words + of_b * LKI_MX_BITS(b.type), b.scales[of_b]};
        lki_scaled_instruction(side, sums + (i * fragments_across + j) * side * side / LK_WAVE_SIZE,
                               column, row, site);
    }
}

#else

/* A product of bf16 takes eight values in each of a lane's runs, so a step is several of them. */
enum {
    LKI_MX_RUNS_OF_A_LINE = LK_MMA_RUNS / LKI_FRAGMENT_LINES,
    LKI_MX_PASSES = 4 / LKI_MX_RUNS_OF_A_LINE
};
enum { LKI_MX_MOST_ACROSS = 4 }; /* of B's fragments that are held widened at once */

LK_DEVICE void lki_mx_widen_fragment(uint32_t *to, lki_mx_operand from, int fragment, int step,
                                     int pass)
{
    LKI_UNROLL_ON_GPU
    for (int run = 0; run < LK_MMA_RUNS; run++) {
        int held = (fragment * lki_mx_steps(from.shape) + step) * LKI_FRAGMENT_LINES +
                   run % LKI_FRAGMENT_LINES;
        lki_mx_widen(to + 4 * run, from.type, from.words + held * LKI_MX_BITS(from.type),
                     from.scales[held], pass * LKI_MX_RUNS_OF_A_LINE + run / LKI_FRAGMENT_LINES);
    }
}

LK_DEVICE void lki_mx_multiply_step(float *sums, int fragments_across, lki_mx_operand a,
                                    lki_mx_operand b, int step, const char *site)
{
    const int side = a.shape.side, across = b.shape.rows / side;
    const int groups = (across + LKI_MX_MOST_ACROSS - 1) / LKI_MX_MOST_ACROSS;
    LKI_UNROLL_ON_GPU
    for (int n = 0; n < groups * LKI_MX_PASSES; n++) {
        int pass = n % LKI_MX_PASSES, first = n / LKI_MX_PASSES * LKI_MX_MOST_ACROSS;
        uint32_t row[4 * LK_MMA_RUNS], columns[LKI_MX_MOST_ACROSS][4 * LK_MMA_RUNS];
        LKI_UNROLL_ON_GPU
        for (int j = 0; j < LKI_MX_MOST_ACROSS; j++)
            if (first + j < across)
                lki_mx_widen_fragment(columns[j], b, first + j, step, pass);
        LKI_UNROLL_ON_GPU
        for (int i = 0; i < a.shape.rows / side; i++) {
            lki_mx_widen_fragment(row, a, i, step, pass);
            LKI_UNROLL_ON_GPU
            for (int j = 0; j < LKI_MX_MOST_ACROSS; j++)
                if (first + j < across)
                    lki_fragment_mma(side, 1, LK_BF16, LK_BF16,
                                     sums + (i * fragments_across + first + j) * side * side /
                                                LK_WAVE_SIZE,
                                     row, columns[j], site);
        }
        /* Widening the next pass early would only take registers. */
        lk_schedule_barrier();
    }
}

#endif

LK_DEVICE void lki_mx_multiply(float *sums, lki_shape shape, int row, int column, lki_mx_operand a,
                               lki_mx_operand b, const char *site)
{
    const int side = shape.side, across = shape.columns / side;
    lki_check_part_of_sums(shape, row, column, a.shape, b.shape);
    LKI_UNROLL_ON_GPU
    for (int step = 0; step < lki_mx_steps(a.shape); step++)
        lki_mx_multiply_step(sums +
                                 (row / side * across + column / side) * side * side / LK_WAVE_SIZE,
                             across, a, b, step, site);
}

#endif
