/* One exact result per row of integers. An instance defines NAME and ELEMENT. */
#define NUMBER ELEMENT
#include "arguments.h"
#include "common/row.h"

typedef struct candidate {
    ELEMENT value;
    ELEMENT index;
} candidate;

LK_DEVICE candidate better(candidate a, candidate b)
{
    bool take_b = b.value > a.value || (b.value == a.value && b.index < a.index);
    candidate best = {take_b ? b.value : a.value, take_b ? b.index : a.index};
    return best;
}

LK_DEVICE ELEMENT row_sum(row_team team, row_arguments args, lk_block_scratch *scratch)
{
    uint64_t sum = 0;
    for (int64_t first = 0; first < args.columns; first += team.stride) {
        numbers values = load_step(team, args, first, 0);
        LK_STATIC_FOR (i, WIDTH)
            sum += (uint64_t)LK_AT(values, i);
    }
    return (ELEMENT)TEAM_REDUCE(team, scratch, lk_add, sum);
}

/* A minimum is the maximum with every bit flipped, which unlike negation cannot overflow. */
LK_DEVICE candidate row_arg_max(row_team team, row_arguments args, lk_block_scratch *scratch,
                                ELEMENT flip)
{
    candidate best = {LK_LOWEST(ELEMENT), INT32_MAX};
    for (int64_t first = 0; first < args.columns; first += team.stride) {
        numbers values = load_step(team, args, first, LK_LOWEST(ELEMENT) ^ flip);
        LK_STATIC_FOR (i, WIDTH) {
            candidate here = {LK_AT(values, i) ^ flip, (ELEMENT)(first + team.rank * WIDTH + i)};
            best = better(best, here);
        }
    }
    best = TEAM_REDUCE(team, scratch, better, best);
    best.value ^= flip;
    return best;
}

LK_KERNEL(NAME, reduce_arguments, args, THREADS)
{
    LK_BLOCK_SCRATCH(scratch, THREADS);
    row_team team = team_for(args.rows.columns);
    if (team.row >= args.rows.rows)
        return;
    candidate result = {0, 0};
    if (args.sums)
        result.value = row_sum(team, args.rows, &scratch);
    else
        result = row_arg_max(team, args.rows, &scratch, args.negates ? -1 : 0);
    if (team.rank == 0 && args.gives_index)
        ((int64_t *)args.rows.out)[team.row] = result.index;
    else if (team.rank == 0)
        ((ELEMENT *)args.rows.out)[team.row] = result.value;
}
