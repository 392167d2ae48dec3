/* Sums along a row, for reduce and scan. A file that includes it for integers defines NUMBER and
 * TOTAL as unsigned types, so that sums may wrap. */
#ifndef DEVICE_COMMON_ROW_SUM_H
#define DEVICE_COMMON_ROW_SUM_H

#include "common/row_tile.h"

/* Tiles are added up in this type. In a row of millions, a float would drift. */
#ifndef TOTAL
#define TOTAL double
#endif

/* Returns the sum of the team's part of the row or, in the second pass, that of the row's first
 * `parts` parts. The first pass leaves it in the workspace. */
LK_DEVICE TOTAL sum_of_parts(row_team team, row_arguments args, int parts)
{
    TOTAL sum = 0;
    if (team.pass == ROW_SECOND_PASS)
        EACH_PART (part, parts)
            sum += *(const TOTAL *)summary_of(team, args, part);
    else
        EACH_TILE (column, team) {
            row_tile tile;
            load_tile(&tile, args.in, place_in_rows(team, column));
            sum += (TOTAL)sum_of(tile);
        }
    sum = TEAM_REDUCE(team, lk_add, sum);
    if (team.pass == ROW_FIRST_PASS && leads(team))
        *(TOTAL *)summary_of(team, args, team.part) = sum;
    return sum;
}

#endif
