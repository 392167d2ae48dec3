/* Adds a residual to each row, applies RMSNorm, and quantises the result. An instance defines NAME
 * and ELEMENT.
 *
 * The weights are applied before the row's factor is known. One exchange then finds both the sum of
 * squares and the largest weighted value, from which the row's scale follows. */
#include "arguments.h"
#include "common/row_squares.h"

typedef struct summary {
    double squares, largest;
} summary;

LK_DEVICE summary merge(summary a, summary b)
{
    summary both = {a.squares + b.squares, b.largest > a.largest ? b.largest : a.largest};
    return both;
}

/* A thread's share of (x + residual) * gamma, in multiples of `unit`. */
typedef struct weighted_tile {
    row_tile values;
    double unit;
    float squares; /* This sums the squares before the weights, in multiples of unit * unit. */
} weighted_tile;

LK_DEVICE float largest_magnitude(const row_tile *tile)
{
    float largest = 0;
    EACH_HELD (i)
        largest = lk_max(largest, lk_abs(LK_AT(*tile, i)));
    return largest;
}

LK_DEVICE void add_to(stored_tile *x, const stored_tile *residual)
{
    row_tile sum, addend;
    LK_CONVERT_EACH(sum, *x);
    LK_CONVERT_EACH(addend, *residual);
    EACH_HELD (i)
        LK_AT(sum, i) += LK_AT(addend, i);
    LK_CONVERT_EACH(*x, sum);
}

/* The sum may overwrite an input, so only the last read of a tile may store it. */
LK_DEVICE void load_weighted(weighted_tile *tile, row_team team, add_rmsnorm_arguments args,
                             int64_t column, bool is_last_read)
{
    tile_place place = place_in_rows(team, column), in_gamma = place_in_weights(team, column);
    bool gamma_is_wider = sizeof(ELEMENT) == 2 && args.weight_type == LK_F32;
    stored_tile x, residual, gamma;
    LOAD_STORED(x, args.rows.in, place);
    LOAD_OPTIONAL(residual, args.residual, place);
    LOAD_OPTIONAL(gamma, gamma_is_wider ? NULL : args.gamma, in_gamma);

    if (args.residual)
        add_to(&x, &residual);
    if (args.sum && is_last_read)
        STORE_STORED(args.sum, place, x);

    LK_CONVERT_EACH(tile->values, x);
    tile->unit = scale_into_range(&tile->values);
    tile->squares = sum_of_squares(&tile->values);
    if (args.gamma && !gamma_is_wider)
        EACH_HELD (i)
            LK_AT(tile->values, i) *= lk_to_f32(LK_AT(gamma, i));
    /* Wide weights are loaded last, when there are registers to spare. */
    if (args.gamma && gamma_is_wider) {
        row_tile wide;
        LOAD_STORED(wide, args.gamma, in_gamma);
        EACH_HELD (i)
            LK_AT(tile->values, i) *= LK_AT(wide, i);
    }
}

#define QUANTIZE(bytes, T, values)                    \
    do {                                              \
        ROW_TILE(T) rounded;                          \
        LK_CONVERT_EACH_SATURATING(rounded, values);  \
        EACH_HELD (i)                                 \
            LK_AT(bytes, i) = LK_AT(rounded, i).bits; \
    } while (0)

/* This gives the bits of LK_CONVERT(int8_t, x) in a third of the instructions. Adding 1.5 * 2^23
 * rounds to an integer, and leaves it in the low bits of the float. */
LK_DEVICE uint8_t round_to_i8(float x)
{
    float clamped = x == x ? lk_min(lk_max(x, -128.0F), 127.0F) : 0;
    union {
        float number;
        uint32_t bits;
    } sum = {clamped + 0x1.8p23F};
    return (uint8_t)sum.bits;
}

LK_DEVICE void store_quantized(void *out, lk_type type, tile_place place, const row_tile *values)
{
    ROW_TILE(uint8_t) bytes;
    if (type == LK_E4M3)
        QUANTIZE(bytes, lk_e4m3, *values);
    else if (type == LK_E4M3FNUZ)
        QUANTIZE(bytes, lk_e4m3fnuz, *values);
    else
        EACH_HELD (i)
            LK_AT(bytes, i) = round_to_i8(LK_AT(*values, i));
    STORE_STORED(out, place, bytes);
}

LK_DEVICE void add_rmsnorm(row_team team, add_rmsnorm_arguments args)
{
    float scale = args.scale ? *args.scale : 1.0F;

    weighted_tile tile;
    LK_CLEAR(tile.values);
    tile.unit = 1;
    summary row = {0, 0};
    if (team.pass == ROW_SECOND_PASS)
        EACH_PART (part, args.rows.parts)
            row = merge(row, SUMMARIES(summary, team, args.rows)[part]);
    else
        EACH_TILE (column, team) {
            load_weighted(&tile, team, args, column, stays_in_registers(team, column));
            summary own = {(double)tile.squares * tile.unit * tile.unit,
                           (double)largest_magnitude(&tile.values) * tile.unit};
            row = merge(row, own);
        }
    row = TEAM_REDUCE(team, merge, row);
    if (team.pass == ROW_FIRST_PASS) {
        if (leads(team))
            SUMMARIES(summary, team, args.rows)[team.part] = row;
        return;
    }

    double factor = lk_rsqrt(row.squares * args.one_over_columns + (double)args.eps);
    if (args.row_scales) {
        scale = (float)(row.largest * factor) / args.largest_quantized;
        scale = scale < LK_SMALLEST_NORMAL(float) ? 1.0F : scale;
        if (leads(team) && team.part == 0)
            args.row_scales[row_of(team)] = scale;
    }
    factor *= (double)(1 / scale);

    EACH_TILE_BACKWARDS (column, team) {
        if (!stays_in_registers(team, column))
            load_weighted(&tile, team, args, column, true);
        float own_factor = (float)(factor * tile.unit);
        EACH_HELD (i)
            LK_AT(tile.values, i) *= own_factor;
        if (args.out_type == LK_TYPE_OF(ELEMENT))
            store_tile(args.rows.out, place_in_rows(team, column), &tile.values);
        else
            store_quantized(args.rows.out, args.out_type, place_in_rows(team, column),
                            &tile.values);
    }
}

LK_KERNEL(NAME, add_rmsnorm_arguments, args, THREADS)
{
    lk_load_argument(args.residual);
    lk_load_argument(args.sum);
    lk_load_argument(args.row_scales);
    lk_load_argument(args.out_type);
    RUN_IN_TEAMS(add_rmsnorm, args.rows, args);
}
