/* The running sum along each row. An instance defines NAME and ELEMENT. One for integers defines
 * NUMBER and CARRY too, all unsigned, so that sums may wrap. */
#include "common/row.h"

#ifndef CARRY
#define CARRY double /* a float would drift in a row of millions */
#endif

/* The sum of the values of the team's earlier threads, and in *total of all. */
LK_DEVICE NUMBER sum_before(row_team team, lk_block_scratch *scratch, NUMBER value, NUMBER *total)
{
    if (!team.is_wave)
        return lk_block_scan_exclusive(scratch, lk_add, (NUMBER)0, value, total);
    NUMBER before = lk_scan_exclusive(LK_WAVE, lk_add, (NUMBER)0, value);
    *total = lk_broadcast(before + value, LK_WAVE_SIZE - 1);
    return before;
}

LK_KERNEL(NAME, row_arguments, args, THREADS)
{
    LK_BLOCK_SCRATCH(scratch, THREADS);
    row_team team = team_for(args.columns);
    if (team.row >= args.rows)
        return;
    CARRY carried = 0;
    for (int64_t first = 0; first < args.columns; first += team.stride) {
        numbers values = load_step(team, args, first, 0);
        LK_STATIC_FOR (i, WIDTH - 1)
            LK_AT(values, i + 1) += LK_AT(values, i);
        NUMBER total, before = sum_before(team, &scratch, LK_AT(values, WIDTH - 1), &total);
        before = (NUMBER)(carried + (CARRY)before);
        LK_STATIC_FOR (i, WIDTH)
            LK_AT(values, i) += before;
        store_step(team, args, first, values);
        carried += (CARRY)total;
    }
}
