/* Sums along a row, for reduce and scan. A file that includes it for integers defines NUMBER and
 * TOTAL as unsigned types, so that sums may wrap. */
#ifndef DEVICE_COMMON_ROW_SUM_H
#define DEVICE_COMMON_ROW_SUM_H

#include "common/row_tile.h"

/* Tiles are added up in this type. In a row of millions, a float would drift. */
#ifndef TOTAL
#define TOTAL double
#endif

/* Adds up a thread's share of the totals. One past their end loads as zero. */
LK_DEVICE TOTAL share_of_totals(const TOTAL *totals, int count)
{
    enum { IN_FLIGHT = 4 };
    LK_GLOBAL(TOTAL) all = lk_bind_global(totals, count);
    TOTAL sum = 0;
    for (int first = 0; first < count; first += IN_FLIGHT * THREADS) {
        LK_STATIC_BUFFER(TOTAL, IN_FLIGHT) loaded;
        LK_STATIC_FOR (i, IN_FLIGHT)
            LK_AT(loaded, i) = lk_get(all, first + i * THREADS + lk_thread_id());
        LK_STATIC_FOR (i, IN_FLIGHT)
            sum += LK_AT(loaded, i);
    }
    return sum;
}

/* Returns the sum of the team's part of the row or, in the second pass, that of the row's first
 * `parts` parts. The first pass leaves it in the workspace. */
LK_DEVICE TOTAL sum_of_parts(row_team team, row_arguments args, int parts)
{
    TOTAL sum = 0;
    if (team.pass == ROW_SECOND_PASS)
        sum = share_of_totals(SUMMARIES(TOTAL, team, args), parts);
    else
        EACH_TILE (column, team) {
            row_tile tile;
            load_tile(&tile, args.in, place_in_rows(team, column));
            sum += (TOTAL)sum_of(tile);
        }
    sum = TEAM_REDUCE(team, lk_add, sum);
    if (team.pass == ROW_FIRST_PASS && leads(team))
        SUMMARIES(TOTAL, team, args)[team.part] = sum;
    return sum;
}

#endif
