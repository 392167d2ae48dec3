/* Applies LayerNorm or RMSNorm to each row. An instance defines NAME and ELEMENT, and WEIGHT if
 * gamma and beta are of another type.
 *
 * A thread centres its share of a tile on that share's own mean, and shifts it once the row's mean
 * is known. So a row of one tile is read once, and a large offset costs no precision. RMSNorm is
 * the same with every mean held at zero. */
#include "arguments.h"
#include "common/row_squares.h"

#ifndef WEIGHT
#define WEIGHT ELEMENT
#endif

/* `squares` adds up (x - mean) * (x - mean) over `count` elements. */
typedef struct summary {
    double count, mean, squares;
} summary;

/* This is the pairwise update of Chan, Golub and LeVeque. */
LK_DEVICE summary merge(summary a, summary b, bool centres)
{
    summary both = {a.count + b.count, 0, a.squares + b.squares};
    if (centres) {
        double gap = b.mean - a.mean;
        double share = (double)((float)b.count / lk_max((float)both.count, 1.0F));
        both.mean = a.mean + gap * share;
        both.squares += gap * gap * share * a.count;
    }
    return both;
}

/* `count` is the number of elements that the whole team has seen. */
LK_DEVICE summary merge_across(row_team team, summary own, int64_t count, bool centres)
{
    summary all = own;
    if (centres) {
        all.count = (double)count;
        all.mean = TEAM_REDUCE(team, lk_add, own.count * own.mean) / all.count;
        own.squares += own.count * (own.mean - all.mean) * (own.mean - all.mean);
    }
    all.squares = TEAM_REDUCE(team, lk_add, own.squares);
    return all;
}

/* A thread's share of a tile: x = mean + values * unit, and `values` is zero past the row's end. */
typedef struct centred_tile {
    row_tile values;
    double mean, unit;
} centred_tile;

LK_DEVICE void subtract(row_tile *tile, tile_place place, float amount)
{
    EACH_HELD (i)
        LK_AT(*tile, i) -= amount;
    pad_tile(tile, place, 0);
}

LK_DEVICE void load_centred(centred_tile *tile, const void *in, tile_place place, bool centres)
{
    load_tile(&tile->values, in, place);
    tile->unit = scale_into_range(&tile->values);
    tile->mean = 0;
    if (!centres)
        return;
    /* Subtracting one element first takes any offset out of the sum. Elements of 16 bits need no
     * such help, because f32 has bits to spare for their sum. */
    float pivot = 0;
    if (sizeof(ELEMENT) > 2) {
        pivot = LK_AT(tile->values, 0);
        subtract(&tile->values, place, pivot);
    }
    float rest = sum_of(tile->values) / (float)lk_max(place.count, 1);
    subtract(&tile->values, place, rest);
    tile->mean = ((double)pivot + (double)rest) * tile->unit;
}

typedef ROW_TILE(WEIGHT) weight_tile;

/* A row of one tile has loaded its weights already. */
LK_DEVICE void apply_weights(row_tile *tile, weight_tile *gamma, weight_tile *beta, row_team team,
                             normalize_arguments args, int64_t column)
{
    tile_place place = place_in_weights(team, column);
    if (args.gamma) {
        if (!team.is_one_tile)
            LOAD_STORED(*gamma, args.gamma, place);
        EACH_HELD (i)
            LK_AT(*tile, i) *= lk_to_f32(LK_AT(*gamma, i));
    }
    if (args.beta) {
        if (!team.is_one_tile)
            LOAD_STORED(*beta, args.beta, place);
        EACH_HELD (i)
            LK_AT(*tile, i) += lk_to_f32(LK_AT(*beta, i));
    }
}

LK_DEVICE void normalize(row_team team, normalize_arguments args)
{
    bool centres = args.centres != 0;
    weight_tile gamma, beta;
    if (team.is_one_tile) { /* Its weights are then in flight together with the row. */
        LOAD_OPTIONAL(gamma, args.gamma, place_in_weights(team, 0));
        LOAD_OPTIONAL(beta, args.beta, place_in_weights(team, 0));
    }

    centred_tile tile;
    LK_CLEAR(tile.values);
    tile.mean = tile.unit = 0;
    summary row = {0, 0, 0};
    if (team.pass == ROW_SECOND_PASS)
        EACH_PART (part, args.rows.parts)
            row = merge(row, SUMMARIES(summary, team, args.rows)[part], centres);
    else
        EACH_TILE (column, team) {
            tile_place place = place_in_rows(team, column);
            load_centred(&tile, args.rows.in, place, centres);
            summary in_tile = {(double)place.count, tile.mean,
                               (double)sum_of_squares(&tile.values) * tile.unit * tile.unit};
            row = column == team.first ? in_tile : merge(row, in_tile, centres);
        }
    int64_t count = team.pass == ROW_FIRST_PASS ? team.end - team.first : team.columns;
    row = merge_across(team, row, count, centres);
    if (team.pass == ROW_FIRST_PASS) {
        if (leads(team))
            SUMMARIES(summary, team, args.rows)[team.part] = row;
        return;
    }

    double factor = lk_rsqrt(row.squares * args.one_over_columns + (double)args.eps);
    EACH_TILE_BACKWARDS (column, team) {
        tile_place place = place_in_rows(team, column);
        if (!stays_in_registers(team, column))
            load_centred(&tile, args.rows.in, place, centres);
        /* Only a row with no spread has a slope that overflows, and its zeros must stay zeros. */
        float slope = lk_min((float)(factor * tile.unit), LK_LARGEST(float));
        float offset = (float)(factor * (tile.mean - row.mean));
        EACH_HELD (i)
            LK_AT(tile.values, i) = lk_fma(LK_AT(tile.values, i), slope, offset);
        apply_weights(&tile.values, &gamma, &beta, team, args, column);
        store_tile(args.rows.out, place, &tile.values);
    }
}

LK_KERNEL(NAME, normalize_arguments, args, THREADS)
{
    lk_load_argument(args.gamma);
    lk_load_argument(args.beta);
    lk_load_argument(args.one_over_columns);
    lk_load_argument(args.centres);
    RUN_IN_TEAMS(normalize, args.rows, args);
}
