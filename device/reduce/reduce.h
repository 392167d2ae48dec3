/* Reduces each row to one value. An instance defines NAME and ELEMENT, and what row_sum.h needs. */
#include "arguments.h"
#include "common/row_sum.h"

/* Integers are added without their sign, and compared with it. */
#ifndef ORDERED
#define ORDERED float
#define LEAST (-LK_INFINITY)
#define REVERSED(x) (-(x))
#define IS_NAN(x) ((x) != (x))
#define NOT_A_NUMBER (LK_INFINITY - LK_INFINITY)
#else
#define LEAST LK_LOWEST(ORDERED)
#define REVERSED(x) (~(x)) /* Unlike a negation, this cannot overflow. */
#define IS_NAN(x) false
#define NOT_A_NUMBER 0
#endif

/* Only rows of up to 2^30 elements are asked for their index, so it may wrap in longer ones. */
typedef struct candidate {
    ORDERED value;
    uint32_t index;
} candidate;

/* As in NumPy, a NaN beats every number, and the earlier of equal values wins. */
LK_DEVICE bool beats_later(ORDERED value, ORDERED later)
{
    return value >= later || IS_NAN(value);
}

LK_DEVICE candidate better(candidate a, candidate b)
{
    bool takes_a =
        a.index < b.index ? beats_later(a.value, b.value) : !beats_later(b.value, a.value);
    candidate best = {takes_a ? a.value : b.value, takes_a ? a.index : b.index};
    return best;
}

LK_DEVICE candidate best_in_tile(row_team team, reduce_arguments args, int64_t column)
{
    tile_place place = place_in_rows(team, column);
    row_tile tile;
    load_tile(&tile, args.rows.in, place);
    if (args.finds_least)
        EACH_HELD (i)
            LK_AT(tile, i) = REVERSED(LK_AT(tile, i));
    pad_tile(&tile, place, (NUMBER)LEAST);

    ORDERED largest = LEAST;
    bool has_nan = false;
    EACH_HELD (i) {
        largest = lk_max(largest, (ORDERED)LK_AT(tile, i));
        has_nan |= IS_NAN(LK_AT(tile, i));
    }
    /* The search goes backwards, so that it ends on the first match. */
    enum { LAST = ROW_HELD - 1 };
    int held_at = 0;
    if (has_nan)
        EACH_HELD (i)
            held_at = IS_NAN(LK_AT(tile, LAST - i)) ? LAST - i : held_at;
    else if (args.gives_index)
        EACH_HELD (i)
            held_at = (ORDERED)LK_AT(tile, LAST - i) == largest ? LAST - i : held_at;
    candidate best = {has_nan ? NOT_A_NUMBER : largest,
                      (uint32_t)(column + place.column + distance_to(place, held_at))};
    return best;
}

/* Finds the best of the team's part of the row or, in the second pass, that of all its parts. The
 * first pass leaves it in the workspace. A minimum is the maximum in the reversed order. */
LK_DEVICE candidate best_of_parts(row_team team, reduce_arguments args)
{
    candidate best = {LEAST, UINT32_MAX};
    if (team.pass == ROW_SECOND_PASS)
        EACH_PART (part, args.rows.parts)
            best = better(best, SUMMARIES(candidate, team, args.rows)[part]);
    else
        EACH_TILE (column, team)
            best = better(best, best_in_tile(team, args, column));
    best = TEAM_REDUCE(team, better, best);
    if (team.pass == ROW_FIRST_PASS && leads(team))
        SUMMARIES(candidate, team, args.rows)[team.part] = best;
    best.value = args.finds_least ? REVERSED(best.value) : best.value;
    return best;
}

LK_DEVICE void reduce(row_team team, reduce_arguments args)
{
    candidate result = {0, 0};
    if (args.sums)
        result.value = (ORDERED)sum_of_parts(team, args.rows, args.rows.parts);
    else
        result = best_of_parts(team, args);
    if (team.pass == ROW_FIRST_PASS || !leads(team))
        return;
    if (args.gives_index)
        ((int64_t *)args.rows.out)[row_of(team)] = (int64_t)result.index;
    else
        ((ELEMENT *)args.rows.out)[row_of(team)] = LK_CONVERT(ELEMENT, result.value);
}

LK_KERNEL(NAME, reduce_arguments, args, THREADS)
{
    lk_load_argument(args.gives_index);
    RUN_IN_TEAMS(reduce, args.rows, args);
}
