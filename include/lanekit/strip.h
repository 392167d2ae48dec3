/* A strip is a matrix-core accumulator that is laid out for work along its rows.
 *
 * It has LK_MMA_SIZE rows of LK_STRIP_COLUMNS floats. A lane holds two runs of eight consecutive
 * columns, on LK_STRIP_LINES rows, which names here call the lane's "lines". Reducing a row
 * therefore takes few shuffles, and a strip becomes the next product's A without passing through
 * LDS. */
#ifndef LANEKIT_STRIP_H
#define LANEKIT_STRIP_H

#include <lanekit/matrix.h>
#include <lanekit/wave.h>

enum { LK_STRIP_COLUMNS = 32, LK_STRIP_ELEMENTS = 16 };
typedef LK_STATIC_BUFFER(float, LK_STRIP_ELEMENTS) lk_strip;

/* Gives the line that one of a lane's elements is on, as a compile-time index. */
#define LK_STRIP_LINE(element) ((element) * LK_STRIP_LINES / LK_STRIP_ELEMENTS)

/* Returns the strip's row for one of this lane's lines. */
LK_DEVICE int lk_strip_row(int line)
{
    return lk_mma_operand_row(line);
}

/* Returns the strip's column for one of this lane's elements. */
LK_DEVICE int lk_strip_column(int element)
{
    return lki_strip_column(lk_lane_id(), element);
}

/* This is the type of a strip's B operand, which has 32 columns and LK_MMA_K(T) values of k. */
#define LK_STRIP_OPERAND(T) \
    LK_STATIC_BUFFER(T, LKI_STRIP_SQUARES * LK_MMA_RUNS * LK_MMA_RUN_LENGTH(T))
enum { LKI_STRIP_SQUARES = LK_STRIP_COLUMNS / LK_MMA_SIZE };

/* Loads the B operand that starts at this column and this k, from an lk_mma_operand_tile. */
#define lk_strip_load(operand, buffer, tile, column, k)                            \
    LKI_MMA_LOAD(operand, LKI_STRIP_SQUARES *LK_MMA_RUNS, buffer, tile, k,         \
                 (column) + lki_strip_source(lki_run / LK_MMA_RUNS * LK_MMA_SIZE + \
                                             lk_mma_operand_row(lki_run % LK_MMA_RUNS)))

/* Adds the product of *a and *b to *strip. Every lane of the wave takes part. */
#define lk_strip_mma(strip, a, b)                                                         \
    do {                                                                                  \
        LKI_CHECK_MMA(LK_F32, LK_ELEMENT_TYPE(*(a)), LK_ELEMENT_TYPE(*(b)));              \
        LK_STATIC_ASSERT(sizeof(a)->lki_data == LK_MMA_RUNS * 16 &&                       \
                             sizeof(b)->lki_data == LKI_STRIP_SQUARES * LK_MMA_RUNS * 16, \
                         "lk_strip_mma takes an LK_MMA_OPERAND and an LK_STRIP_OPERAND"); \
        lki_strip_mma(strip, LK_ELEMENT_TYPE(*(a)), (a)->lki_data, LK_ELEMENT_TYPE(*(b)), \
                      (b)->lki_data, LKI_SITE);                                           \
    } while (0)

/* Reduces `value` over the lanes that share a row, and returns the result to all of them. */
#define lk_strip_reduce(op, value)                                                       \
    LKI_VALUE(({                                                                         \
        LKI_AUTO lki_along = (value);                                                    \
        LK_STATIC_FOR (lki_step, LKI_STRIP_PARTNERS) {                                   \
            LKI_AUTO lki_rest =                                                          \
                lk_shuffle_xor(LK_WAVE, lki_along, LKI_STRIP_FIRST_PARTNER << lki_step); \
            lki_along = op(lki_along, lki_rest);                                         \
        }                                                                                \
        lki_along;                                                                       \
    }))

/* Rounds LK_MMA_K(T) of the strip's columns, starting at step * LK_MMA_K(T), into an A operand of
 * f16 or bf16. */
#define lk_strip_to_operand(operand, strip, step)                                    \
    do {                                                                             \
        LK_STATIC_ASSERT(sizeof(LK_ELEMENT(*(operand))) == 2 &&                      \
                             sizeof(operand)->lki_data == LK_MMA_RUNS * 16,          \
                         "a strip becomes an LK_MMA_OPERAND of f16 or bf16");        \
        LK_STATIC_BUFFER(LK_ELEMENT(*(operand)), LK_STRIP_ELEMENTS) lki_rounded;     \
        LK_CONVERT_EACH(lki_rounded, *(strip));                                      \
        lki_strip_to_operand((operand)->lki_data, lki_rounded.lki_data,              \
                             LKI_STATIC_INDEX(step, 64 / LK_MMA_K_BYTES), LKI_SITE); \
    } while (0)

LK_DEVICE void lki_strip_mma(lk_strip *strip, lk_type a_type, const void *a, lk_type b_type,
                             const void *b, const char *site)
{
    const bool swaps = LKI_STRIP_IS_TRANSPOSED;
    LK_STATIC_FOR (square, LKI_STRIP_SQUARES) {
        const void *own = (const char *)b + square * LK_MMA_RUNS * 16;
        float sums[LK_MMA_SLOTS];
        LK_STATIC_FOR (slot, LK_MMA_SLOTS)
            sums[slot] = strip->lki_data[lki_strip_element(square, slot)];
        lki_mma(swaps ? b_type : a_type, swaps ? a_type : b_type, sums, swaps ? own : a,
                swaps ? a : own, site);
        LK_STATIC_FOR (slot, LK_MMA_SLOTS)
            strip->lki_data[lki_strip_element(square, slot)] = sums[slot];
    }
}

LK_DEVICE void lki_strip_to_operand(void *operand, const void *rounded, int step, const char *site)
{
    uint32_t from[8], to[8];
    /* A single copy of the whole array would put it in scratch memory on gfx950. */
    LK_STATIC_FOR (i, 8)
        from[i] = (uint32_t)(lki_get_bits((const char *)rounded + 4 * i, 2) |
                             lki_get_bits((const char *)rounded + 4 * i + 2, 2) << 16);
    lki_strip_operand(to, from, step, site);
    LKI_COPY(operand, to, LK_MMA_RUNS * 16);
}

#endif
