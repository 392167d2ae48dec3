/* One result per row. An instance defines NAME and ELEMENT. */
#include "arguments.h"
#include "common/row.h"

LK_DEVICE float row_sum(row_team team, row_arguments args, lk_block_scratch *scratch)
{
    double sum = 0; /* a float would drift in a row of millions */
    for (int64_t first = 0; first < args.columns; first += team.stride) {
        numbers values = load_step(team, args, first, 0);
        float step_sum = 0;
        LK_STATIC_FOR (i, WIDTH)
            step_sum += LK_AT(values, i);
        sum += (double)step_sum;
    }
    return TEAM_REDUCE(team, scratch, lk_add, (float)sum);
}

/* A minimum is the maximum with a sign of -1. */
LK_DEVICE lk_indexed row_arg_max(row_team team, row_arguments args, lk_block_scratch *scratch,
                                 float sign)
{
    lk_indexed best = {-LK_INFINITY, INT32_MAX};
    for (int64_t first = 0; first < args.columns; first += team.stride) {
        numbers values = load_step(team, args, first, -sign * LK_INFINITY);
        LK_STATIC_FOR (i, WIDTH) {
            lk_indexed here = {sign * LK_AT(values, i), (int32_t)(first + team.rank * WIDTH + i)};
            best = lk_arg_max(best, here);
        }
    }
    return TEAM_REDUCE(team, scratch, lk_arg_max, best);
}

LK_KERNEL(NAME, reduce_arguments, args, THREADS)
{
    LK_BLOCK_SCRATCH(scratch, THREADS);
    row_team team = team_for(args.rows.columns);
    if (team.row >= args.rows.rows)
        return;
    float sign = args.negates ? -1.0F : 1.0F;
    lk_indexed result = {0, 0};
    if (args.sums)
        result.value = row_sum(team, args.rows, &scratch);
    else
        result = row_arg_max(team, args.rows, &scratch, sign);
    if (team.rank == 0 && args.gives_index)
        ((int64_t *)args.rows.out)[team.row] = result.index;
    else if (team.rank == 0)
        ((ELEMENT *)args.rows.out)[team.row] = LK_CONVERT(ELEMENT, sign * result.value);
}
