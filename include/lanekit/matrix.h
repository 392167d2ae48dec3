/* Matrix cores: MFMA, WMMA and mma.sync behind one interface.
 *
 * A wave multiplies LK_MMA_SIZE rows of A by LK_MMA_SIZE columns of B, over LK_MMA_K(T) values of
 * k, into an accumulator fragment, which names here call "sums". Both operands have the same
 * layout: a lane holds LK_MMA_RUNS runs of 16 bytes, each contiguous in k. */
#ifndef LANEKIT_MATRIX_H
#define LANEKIT_MATRIX_H

#include <lanekit/access.h>
#include <lanekit/tile.h>

/* A lane holds this many elements of an accumulator fragment, each in a numbered slot. */
enum { LK_MMA_SLOTS = LK_MMA_SIZE * LK_MMA_SIZE / LK_WAVE_SIZE };
/* These give the values of k in one lk_mma, and the elements in one run. */
#define LK_MMA_K(T) (LK_MMA_K_BYTES / (int)sizeof(T))
#define LK_MMA_RUN_LENGTH(T) (16 / (int)sizeof(T))

/* These are the types of an operand fragment and an accumulator fragment. Both are static
 * buffers. */
#define LK_MMA_OPERAND(T) LK_STATIC_BUFFER(T, LK_MMA_RUNS *LK_MMA_RUN_LENGTH(T))
#define LK_MMA_SUMS(T) LK_STATIC_BUFFER(T, LK_MMA_SLOTS)

/* Returns the row of A, or the column of B, that this lane's run belongs to. */
LK_DEVICE int lk_mma_operand_row(int run)
{
    return lki_operand_row(lk_lane_id(), run);
}
/* Returns the first k of this lane's run. */
#define lk_mma_operand_k(T, run) (lki_operand_k_bytes(lk_lane_id(), run) / (int)sizeof(T))

/* These return the row and the column of this lane's slot within the accumulator fragment. A lane
 * holds every element where one of its rows crosses one of its LK_MMA_SUM_COLUMNS columns, and
 * LK_MMA_SLOT(i, j) is the slot on its i-th row and its j-th column. */
LK_DEVICE int lk_mma_sum_row(int slot)
{
    return lki_sum_row(lk_lane_id(), slot);
}

LK_DEVICE int lk_mma_sum_column(int slot)
{
    return lki_sum_column(lk_lane_id(), slot);
}

/* Returns an LDS tile for `rows` rows of A, or columns of B, from which fragments load without bank
 * conflicts. A row has `k` elements, whose size in bytes is a power of two of at least 64. */
#define lk_mma_operand_tile(T, rows, k) \
    lk_tile_swizzled(rows, k, sizeof(T), lki_operand_swizzle((k) * (int)sizeof(T)))

/* lk_mma_sums_tile returns an LDS tile without bank conflicts for accumulators that are stored by
 * lk_mma_store, and then read in vectors of 8. */
enum { LK_MMA_SUMS_TILE_COLUMNS = 32 };
LK_DEVICE lk_tile lk_mma_sums_tile(int rows)
{
    return lk_tile_swizzled(rows, LK_MMA_SUMS_TILE_COLUMNS, 4, lki_sums_swizzle());
}

/* Loads the operand fragment that starts at this row and this k, from a tile aligned to 16
 * bytes. */
#define lk_mma_load(operand, buffer, tile, row, k) \
    LKI_MMA_LOAD(operand, LK_MMA_RUNS, buffer, tile, k, (row) + lk_mma_operand_row(lki_run))
#define LKI_MMA_LOAD(operand, runs, buffer, tile, k, row_of_run)                                \
    LK_STATIC_FOR (lki_run, runs) {                                                             \
        LK_STATIC_BUFFER(LK_ELEMENT(*(operand)), 16 / sizeof(LK_ELEMENT(*(operand)))) lki_part; \
        int lki_k = (k) + lk_mma_operand_k(LK_ELEMENT(lki_part), lki_run % LK_MMA_RUNS);        \
        lk_load_fast(&lki_part, buffer, lk_tile_offset(tile, row_of_run, lki_k), 0);            \
        LK_SET_RUN(*(operand), lki_run, lki_part);                                              \
    }

/* Stores an accumulator fragment, with its first element at this row and column of the tile. */
#define lk_mma_store(buffer, tile, row, column, sums)                                 \
    LK_STATIC_FOR (lki_run, LK_MMA_SLOTS / LKI_SUM_RUN) {                             \
        LK_STATIC_BUFFER(LK_ELEMENT(*(sums)), LKI_SUM_RUN) lki_part;                  \
        LK_GET_RUN(lki_part, *(sums), lki_run);                                       \
        lk_store(buffer,                                                              \
                 lk_tile_offset(tile, (row) + lk_mma_sum_row(lki_run * LKI_SUM_RUN),  \
                                (column) + lk_mma_sum_column(lki_run * LKI_SUM_RUN)), \
                 &lki_part);                                                          \
    }

/* Says, as a constant, whether the target multiplies A and B of these types. They may be two
 * different fp8 types. */
#define LK_MMA_SUPPORTS(A, B) LKI_HAS_MATRIX_INSTRUCTION(LK_TYPE_OF(A), LK_TYPE_OF(B))

/* Names the accumulator type for operands of T: int32_t for int8_t, double for double, and
 * otherwise float. */
#define LK_MMA_SUM_TYPE(T) __typeof__(LKI_SUM_OF((__typeof__(T) *)0))
#ifdef __cplusplus
LKI_BOTH_SIDES int32_t lki_sum_of(const int8_t *);
LKI_BOTH_SIDES double lki_sum_of(const double *);
LKI_BOTH_SIDES float lki_sum_of(const void *);
#define LKI_SUM_OF lki_sum_of
#else
#define LKI_SUM_OF(pointer) _Generic(*(pointer), int8_t: (int32_t)0, double: 0.0, default: 0.0F)
#endif

/* Adds the product of *a and *b to *sums. Every lane of the wave takes part. Accumulators of
 * int32_t wrap on overflow. */
#define lk_mma(sums, a, b)                                                              \
    do {                                                                                \
        LKI_AUTO lki_given_sums = (sums);                                               \
        LKI_AUTO lki_given_a = (a);                                                     \
        LKI_AUTO lki_given_b = (b);                                                     \
        LKI_EXPECT(LKI_IS_POINTER(lki_given_sums) && LKI_IS_POINTER(lki_given_a) &&     \
                       LKI_IS_POINTER(lki_given_b),                                     \
                   "lk_mma takes three addresses: is an & missing?");                   \
        LKI_AUTO lki_sums = LKI_PICK(lki_fits, lki_given_sums, (lki_stand_in_sums *)0); \
        LKI_AUTO lki_a = LKI_PICK(lki_fits, lki_given_a, (lki_stand_in_operand *)0);    \
        LKI_AUTO lki_b = LKI_PICK(lki_fits, lki_given_b, (lki_stand_in_operand *)0);    \
        LKI_MMA(lki_sums, lki_a, lki_b);                                                \
    } while (0)

typedef LK_MMA_SUMS(float) lki_stand_in_sums;
typedef LK_MMA_OPERAND(lk_f16) lki_stand_in_operand;

#define LKI_MMA(sums, a, b)                                                                \
    LKI_CHECK_MMA(LK_ELEMENT_TYPE(*(sums)), LK_ELEMENT_TYPE(*(a)), LK_ELEMENT_TYPE(*(b))); \
    LK_STATIC_ASSERT(sizeof(a)->lki_data == LK_MMA_RUNS * 16 &&                            \
                         sizeof(b)->lki_data == LK_MMA_RUNS * 16 &&                        \
                         LK_SIZE(*(sums)) == LK_MMA_SLOTS,                                 \
                     "lk_mma takes an LK_MMA_SUMS and two LK_MMA_OPERANDs");               \
    lki_mma(LK_ELEMENT_TYPE(*(a)), LK_ELEMENT_TYPE(*(b)), (sums)->lki_data, (a)->lki_data, \
            (b)->lki_data, LKI_SITE)

#define LKI_CHECK_MMA(sum, a, b) LKI_CHECK_TYPES(sum, a, b, false)
#define LKI_CHECK_TYPES(sum, a, b, has_f64)                                           \
    LK_STATIC_ASSERT((sum) == LK_F64 ? (has_f64) && (a) == LK_F64 && (b) == LK_F64    \
                                     : LKI_HAS_MATRIX_INSTRUCTION(a, b) &&            \
                                           (sum) == ((a) == LK_I8 ? LK_I32 : LK_F32), \
                     "the target has no matrix instruction for these types")

#endif
