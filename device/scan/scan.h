/* Computes the running sum along each row. An instance defines NAME and ELEMENT, and what row_sum.h
 * needs. */
#include "common/row_sum.h"

#define SUM_BEFORE(team, threads, value, total) \
    lk_team_scan_exclusive((team).scratch, threads, lk_add, (NUMBER)0, value, total)

/* Replaces the consecutive columns that a wave holds of a row by their running sums, and returns
 * their total. */
LK_DEVICE NUMBER scan_in_wave(row_team team, row_tile *tile)
{
    NUMBER earlier_vectors = 0;
    LK_STATIC_FOR (v, VECTORS) {
        LK_STATIC_FOR (i, WIDTH - 1)
            LK_AT(*tile, v * WIDTH + i + 1) += LK_AT(*tile, v * WIDTH + i);
        NUMBER own = LK_AT(*tile, v * WIDTH + WIDTH - 1), total;
        NUMBER before = earlier_vectors + SUM_BEFORE(team, team.lanes, own, &total);
        LK_STATIC_FOR (i, WIDTH)
            LK_AT(*tile, v * WIDTH + i) += before;
        earlier_vectors += total;
    }
    return earlier_vectors;
}

LK_DEVICE void scan(row_team team, row_arguments args)
{
    team.is_interleaved = false; /* A thread scans the elements of a vector by itself. */
    TOTAL earlier_tiles = team.pass == ROW_ONLY_PASS ? 0 : sum_of_parts(team, args, team.part);
    if (team.pass == ROW_FIRST_PASS)
        return;

    EACH_TILE (column, team) {
        tile_place place = place_in_rows(team, column);
        row_tile tile;
        load_tile(&tile, args.in, place);
        NUMBER total = scan_in_wave(team, &tile), earlier_waves = 0;
        if (team.threads > LK_WAVE_SIZE) {
            /* A wave's last lane offers its total, so that only later waves count it. */
            NUMBER offered = lk_lane_id() == LK_WAVE_SIZE - 1 ? total : 0;
            earlier_waves = SUM_BEFORE(team, team.threads, offered, &total);
        }
        NUMBER before = (NUMBER)(earlier_tiles + (TOTAL)earlier_waves);
        EACH_HELD (i)
            LK_AT(tile, i) += before;
        earlier_tiles += (TOTAL)total;
        store_tile(args.out, place, &tile);
    }
}

LK_KERNEL(NAME, row_arguments, args, THREADS)
{
    RUN_IN_TEAMS(scan, args, args);
}
