/* Computes the softmax of each row. An instance defines NAME and ELEMENT.
 *
 * A thread exponentiates its share of a tile relative to its own largest value, and rescales it
 * once the row's largest is known. So a row of one tile is read once, and costs one exponential for
 * each element. */
#include "common/row_tile.h"

/* `sum` adds up exp(x - largest). In a row of millions, a float would drift. */
typedef struct summary {
    double sum;
    float largest;
} summary;

/* The largest value starts finite, so that subtracting it from -infinity gives no NaN. */
#define NOTHING_SEEN LK_LOWEST(float)

/* Results of 16 bits do not show the error of the bare instruction. */
LK_DEVICE float exponential(float x)
{
    return sizeof(ELEMENT) == 2 ? lk_exp2_normal(x * 0x1.715476p0F) : lk_exp(x);
}

LK_DEVICE summary merge(summary a, summary b)
{
    bool b_is_larger = b.largest > a.largest;
    double shrink = (double)exponential(-lk_abs(a.largest - b.largest));
    summary both = {b_is_larger ? a.sum * shrink + b.sum : b.sum * shrink + a.sum,
                    lk_max(a.largest, b.largest)};
    return both;
}

/* Loads exp(x - largest) for the thread's own largest x, which it returns. */
LK_DEVICE float load_exponentials(row_tile *tile, const void *in, tile_place place)
{
    load_tile(tile, in, place);
    pad_tile(tile, place, -LK_INFINITY);
    float largest = NOTHING_SEEN;
    EACH_HELD (i)
        largest = lk_max(largest, LK_AT(*tile, i));
    EACH_HELD (i)
        LK_AT(*tile, i) = exponential(LK_AT(*tile, i) - largest);
    return largest;
}

LK_DEVICE void softmax(row_team team, row_arguments args)
{
    row_tile tile;
    LK_CLEAR(tile);
    summary in_tile = {0, NOTHING_SEEN}, seen = in_tile;
    if (team.pass == ROW_SECOND_PASS)
        EACH_PART (part, args.parts)
            seen = merge(seen, SUMMARIES(summary, team, args)[part]);
    else
        EACH_TILE (column, team) {
            in_tile.largest = load_exponentials(&tile, args.in, place_in_rows(team, column));
            in_tile.sum = (double)sum_of(tile);
            seen = merge(seen, in_tile);
        }
    float largest = TEAM_REDUCE(team, lk_max, seen.largest);
    float sum = TEAM_REDUCE(team, lk_add, (float)seen.sum * exponential(seen.largest - largest));
    if (team.pass == ROW_FIRST_PASS) {
        summary part = {(double)sum, largest};
        if (leads(team))
            SUMMARIES(summary, team, args)[team.part] = part;
        return;
    }

    EACH_TILE_BACKWARDS (column, team) {
        tile_place place = place_in_rows(team, column);
        if (!stays_in_registers(team, column))
            in_tile.largest = load_exponentials(&tile, args.in, place);
        float factor = sum == 0 ? 0.0F : exponential(in_tile.largest - largest) / sum;
        EACH_HELD (i)
            LK_AT(tile, i) *= factor;
        store_tile(args.out, place, &tile);
    }
}

LK_KERNEL(NAME, row_arguments, args, THREADS)
{
    RUN_IN_TEAMS(softmax, args, args);
}
