/* Work on a whole LK_SUM_TILE: moving it, mapping it, and reducing or broadcasting along its rows
 * and columns. Every lane of the wave takes part in each call. */
#ifndef LANEKIT_SUMS_H
#define LANEKIT_SUMS_H

#include <lanekit/wave.h>
#include <lanekit/wave_tile.h>

/* Move the sums whose first row and column in the tile these are, converting between the element
 * types. What lies outside the tile is not stored, and loads as the buffer's invalid value. */
#define lk_sums_load(sums, buffer, tile, row, column)                    \
    LKI_EACH_RUN(sums, buffer, tile, row, column,                        \
                 lk_load_first(&lki_run, lki_memory, lki_at, lki_count); \
                 LKI_TAKE_RUN)
#define lk_sums_store(buffer, tile, row, column, sums)          \
    LKI_EACH_RUN(sums, buffer, tile, row, column, LKI_GIVE_RUN; \
                 lk_store_first(lki_memory, lki_at, &lki_run, lki_count))

/* With the promises of lk_load_fast: each run is aligned, and wholly inside or outside the tile. */
#define lk_sums_load_fast(sums, buffer, tile, row, column)             \
    LKI_EACH_RUN(sums, buffer, tile, row, column, LKI_CHECK_WHOLE_RUN; \
                 lk_load_fast_if(&lki_run, lki_memory, lki_at, 0, lki_count > 0); LKI_TAKE_RUN)
#define lk_sums_store_fast(buffer, tile, row, column, sums)                          \
    LKI_EACH_RUN(sums, buffer, tile, row, column, LKI_CHECK_WHOLE_RUN; LKI_GIVE_RUN; \
                 lk_store_fast_if(lki_memory, lki_at, 0, &lki_run, lki_count > 0))

/* Sets each sum to op(sum), or to op(sum, row, column) with its place in the tile. */
#define lk_sums_map(sums, op) LKI_UPDATE_SUMS(sums, op(lki_sum))
#define lk_sums_map_at(sums, op) \
    LKI_UPDATE_SUMS(sums, op(lki_sum, lk_sums_row(*(sums), lki_i), lk_sums_column(*(sums), lki_j)))
/* Sets each sum to op(sum, its twin in another tile of the same shape). */
#define lk_sums_combine(sums, op, other)                                       \
    do {                                                                       \
        LKI_CHECK_SAME_SHAPE(*(sums), *(other));                               \
        LKI_UPDATE_SUMS(sums, op(lki_sum, LK_SUM_AT(*(other), lki_i, lki_j))); \
    } while (0)

/* Static buffers with a value for each of a lane's rows, or columns, of such a tile. */
#define LK_ROW_VALUES(T, rows, side) \
    LK_STATIC_BUFFER(T, (rows) / LKI_SIDE(side) * LKI_FRAGMENT_LINES)
#define LK_COLUMN_VALUES(T, columns, side) \
    LK_STATIC_BUFFER(T, (columns) / LKI_ROW_PARTS(LKI_SIDE(side)))

/* Set each sum to op(sum, the value of its row), or of its column. */
#define lk_sums_with_rows(sums, op, values)                            \
    do {                                                               \
        LKI_CHECK_VALUES(values, LK_LANE_ROWS(*(sums)));               \
        LKI_UPDATE_SUMS(sums, op(lki_sum, (values)->lki_data[lki_i])); \
    } while (0)
#define lk_sums_with_columns(sums, op, values)                         \
    do {                                                               \
        LKI_CHECK_VALUES(values, LK_LANE_COLUMNS(*(sums)));            \
        LKI_UPDATE_SUMS(sums, op(lki_sum, (values)->lki_data[lki_j])); \
    } while (0)

/* Set each value to the reduction of its row, or column. `op` is associative and commutative. */
#define lk_sums_reduce_rows(values, op, sums)                                                 \
    do {                                                                                      \
        LKI_CHECK_VALUES(values, LK_LANE_ROWS(*(sums)));                                      \
        LKI_EACH (lki_i, LK_LANE_ROWS(*(sums))) {                                             \
            LK_ELEMENT(*(values)) lki_all = LK_SUM_AT(*(sums), lki_i, 0);                     \
            LKI_FOLD(op, LK_LANE_COLUMNS(*(sums)) - 1, LK_SUM_AT(*(sums), lki_i, lki_n + 1)); \
            LKI_FOLD(op, LKI_ROW_PARTS(LKI_SHAPE_OF(*(sums), side)) / 2,                      \
                     lk_shuffle_xor(LK_WAVE, lki_all,                                         \
                                    lki_row_partner(LKI_SHAPE_OF(*(sums), side), lki_n)));    \
            (values)->lki_data[lki_i] = lki_all;                                              \
        }                                                                                     \
    } while (0)
#define lk_sums_reduce_columns(values, op, sums)                                           \
    do {                                                                                   \
        LKI_CHECK_VALUES(values, LK_LANE_COLUMNS(*(sums)));                                \
        LKI_EACH (lki_j, LK_LANE_COLUMNS(*(sums))) {                                       \
            LK_ELEMENT(*(values)) lki_all = LK_SUM_AT(*(sums), 0, lki_j);                  \
            LKI_FOLD(op, LK_LANE_ROWS(*(sums)) - 1, LK_SUM_AT(*(sums), lki_n + 1, lki_j)); \
            LKI_FOLD(op, LKI_COLUMN_STEPS(LKI_SHAPE_OF(*(sums), side)),                    \
                     LKI_COLUMN_PARTNER(lki_all, LKI_SHAPE_OF(*(sums), side), lki_n));     \
            (values)->lki_data[lki_j] = lki_all;                                           \
        }                                                                                  \
    } while (0)

/* Rounds the sums from `column` on, a compile-time multiple of 32, into an A of f16 or bf16 with
 * the same rows and side. Their columns, a multiple of 32, become its values of k. */
#define lk_sums_to_operand(operand, sums, column) LKI_SUMS_TO_OPERAND(operand, sums, column, false)
/* Does the same for sums that are finite, such as a softmax's weights. Where the target rounds to
 * bf16 in software, this takes under half the instructions, and a tie goes away from zero. */
#define lk_sums_to_operand_fast(operand, sums, column) \
    LKI_SUMS_TO_OPERAND(operand, sums, column,         \
                        LK_ELEMENT_TYPE(*(operand)) == LK_BF16 && LKI_ROUNDS_BF16_IN_SOFTWARE)

#define LKI_ROUNDS_BF16_IN_SOFTWARE (!LK_IS_NVIDIA && LK_FAMILY != LK_FAMILY_CDNA4)

/* Adding half of the last place rounds the upper half of each float. */
LK_DEVICE void lki_round_finite_to_bf16(void *to, const float *from, int count)
{
    LKI_EACH (i, count / 2)
        lki_put_bits((char *)to + 4 * i, 4,
                     lki_pick_bytes(lki_bits_of(from[2 * i]) + 0x8000,
                                    lki_bits_of(from[2 * i + 1]) + 0x8000, 0x07060302));
}

#define LKI_SUMS_TO_OPERAND(operand, sums, column, is_finite_bf16)                               \
    do {                                                                                         \
        LKI_CHECK_CONVERSION(*(operand), *(sums));                                               \
        const int lki_steps = lki_operand_steps(LKI_SHAPE(*(operand)));                          \
        const int lki_first = (column) / LKI_ROW_PARTS(LKI_SHAPE_OF(*(sums), side));             \
        LKI_REQUIRE((column) % 32 == 0 && lki_first + 8 * lki_steps <= LK_LANE_COLUMNS(*(sums)), \
                    "\"the operand's columns lie inside the sums\"");                            \
        LKI_EACH (lki_n, LK_LANE_ROWS(*(sums)) / LKI_FRAGMENT_LINES * lki_steps) {               \
            LK_STATIC_BUFFER(float, 8 * LKI_FRAGMENT_LINES) lki_exact;                           \
            LK_STATIC_BUFFER(LK_ELEMENT(*(operand)), 8 * LKI_FRAGMENT_LINES) lki_rounded;        \
            LKI_EACH (lki_e, 8 * LKI_FRAGMENT_LINES)                                             \
                lki_exact.lki_data[lki_e] =                                                      \
                    LK_SUM_AT(*(sums), lki_n / lki_steps * LKI_FRAGMENT_LINES + lki_e / 8,       \
                              lki_first + lki_n % lki_steps * 8 + lki_e % 8);                    \
            if (is_finite_bf16)                                                                  \
                lki_round_finite_to_bf16(lki_rounded.lki_data, lki_exact.lki_data,               \
                                         LK_SIZE(lki_exact));                                    \
            else                                                                                 \
                LK_CONVERT_EACH(lki_rounded, lki_exact);                                         \
            lki_set_operand_step((operand)->lki_data, lki_n, lki_rounded.lki_data, LKI_SITE);    \
        }                                                                                        \
    } while (0)

LK_DEVICE void lki_set_operand_step(void *operand, int step, const void *rounded, const char *site)
{
    uint32_t runs[8] = {0}, words[8];
    /* Copied whole, they end up in scratch on gfx950. */
    LKI_EACH (i, 4 * LKI_FRAGMENT_LINES)
        runs[i] = (uint32_t)(lki_get_bits((const char *)rounded + 4 * i, 2) |
                             lki_get_bits((const char *)rounded + 4 * i + 2, 2) << 16);
    lki_fragment_from_runs(words, runs, site);
    LKI_COPY((char *)operand + step * LKI_STEP_REGISTER_BYTES, words, LKI_STEP_REGISTER_BYTES);
}

#define LKI_UPDATE_SUMS(sums, value)                                        \
    do {                                                                    \
        LK_EACH_SUM (lki_i, lki_j, *(sums)) {                               \
            LK_ELEMENT(*(sums)) lki_sum = LK_SUM_AT(*(sums), lki_i, lki_j); \
            LK_SUM_AT(*(sums), lki_i, lki_j) = value;                       \
        }                                                                   \
    } while (0)

#define LKI_FOLD(op, count, next)            \
    LKI_EACH (lki_n, count) {                \
        __typeof__(lki_all) lki_next = next; \
        lki_all = op(lki_all, lki_next);     \
    }

/* On AMD the lanes of a column are neighbours, which DPP reaches without LDS. */
#define LKI_COLUMN_STEPS(side) (LKI_COLUMN_LANES(side) == 8 ? 3 : LKI_COLUMN_LANES(side) / 16 + 3)
#define LKI_COLUMN_PARTNER(value, side, step)                                                      \
    (LKI_COLUMN_LANES_ARE_NEIGHBOURS                                                               \
         ? LKI_EXCHANGED(lki_neighbour, value, lki_lanes_in_a_row(side, true), LKI_REDUCE_PARTNER, \
                         1 << (step), LKI_SITE)                                                    \
         : lk_shuffle_xor(LK_WAVE, value, LKI_ROW_PARTS(side) << (step)))

#define LKI_EACH_RUN(sums, buffer, tile, top, left, statement)                                 \
    do {                                                                                       \
        LKI_AUTO lki_tile_of_sums = (sums);                                                    \
        LKI_AUTO lki_memory = (buffer);                                                        \
        const lk_tile lki_bounds = (tile);                                                     \
        const lk_point lki_corner = {top, left};                                               \
        enum { lki_length = sizeof(char[LK_SUM_RUN(*lki_tile_of_sums)]) };                     \
        LKI_EACH (lki_i, LK_LANE_ROWS(*lki_tile_of_sums))                                      \
            LKI_EACH (lki_r, LK_LANE_COLUMNS(*lki_tile_of_sums) / lki_length) {                \
                LK_STATIC_BUFFER(LK_ELEMENT(*lki_tile_of_sums), lki_length) lki_held;          \
                LK_STATIC_BUFFER(LK_ELEMENT(lki_memory), lki_length) lki_run;                  \
                lk_point lki_place =                                                           \
                    lki_point_after(lki_corner, lk_sums_row(*lki_tile_of_sums, lki_i),         \
                                    lk_sums_column(*lki_tile_of_sums, lki_r * lki_length));    \
                int64_t lki_at = lk_tile_offset(lki_bounds, lki_place.row, lki_place.column);  \
                int lki_count = lki_count_inside(lki_bounds, lki_place.row, lki_place.column); \
                statement;                                                                     \
            }                                                                                  \
    } while (0)

LK_DEVICE lk_point lki_point_after(lk_point point, int rows, int columns)
{
    lk_point moved = {point.row + rows, point.column + columns};
    return moved;
}

#define LKI_SUM_IN_RUN LK_SUM_AT(*lki_tile_of_sums, lki_i, lki_r *lki_length + lki_e)
#define LKI_TAKE_RUN                    \
    LK_CONVERT_EACH(lki_held, lki_run); \
    LKI_EACH (lki_e, lki_length)        \
    LKI_SUM_IN_RUN = lki_held.lki_data[lki_e]
#define LKI_GIVE_RUN                               \
    LKI_EACH (lki_e, lki_length)                   \
        lki_held.lki_data[lki_e] = LKI_SUM_IN_RUN; \
    LK_CONVERT_EACH(lki_run, lki_held)
#define LKI_CHECK_WHOLE_RUN                                                      \
    LKI_WHEN_CHECKED(LKI_REQUIRE(lki_count <= 0 || lki_count >= (int)lki_length, \
                                 "\"a fast run is wholly inside or outside its tile\""))

#define LKI_CHECK_VALUES(values, count)                    \
    LK_STATIC_ASSERT(LK_STATIC_SIZE(*(values)) == (count), \
                     "these values are for a tile of another shape or side")
#define LKI_CHECK_SAME_SHAPE(a, b)                                               \
    LK_STATIC_ASSERT(LKI_SHAPE_OF(a, rows) == LKI_SHAPE_OF(b, rows) &&           \
                         LKI_SHAPE_OF(a, columns) == LKI_SHAPE_OF(b, columns) && \
                         LKI_SHAPE_OF(a, side) == LKI_SHAPE_OF(b, side),         \
                     "the two tiles differ in shape or side")
#define LKI_CHECK_CONVERSION(operand, sums)                                              \
    LK_STATIC_ASSERT(                                                                    \
        LKI_SHAPE_OF(operand, role) == LKI_ROLE_A && sizeof(LK_ELEMENT(operand)) == 2 && \
            LKI_SHAPE_OF(operand, rows) == LKI_SHAPE_OF(sums, rows) &&                   \
            LKI_SHAPE_OF(operand, side) == LKI_SHAPE_OF(sums, side) &&                   \
            LKI_SHAPE_OF(sums, columns) % 32 == 0,                                       \
        "sums of 32 n columns become an LK_A_TILE of f16 or bf16, of their rows and side")

#endif
