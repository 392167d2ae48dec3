/* Softmax of each row. The head of a row stays in registers, so most rows are read once; what lies
 * beyond is read twice. An instance defines NAME and ELEMENT. */
#include "common/row.h"

enum { HELD_STEPS = 32 / WIDTH };

LK_DEVICE float largest_of(numbers values, float largest)
{
    LK_STATIC_FOR (i, WIDTH)
        largest = lk_max(largest, LK_AT(values, i));
    return largest;
}

/* While all that was seen is masked, subtracting its maximum would give NaN. */
LK_DEVICE float shift_for(float largest)
{
    return largest == -LK_INFINITY ? 0.0F : largest;
}

/* Replaces x by exp(x - shift), and returns the sum. */
LK_DEVICE float exponentiate(numbers *values, float shift)
{
    float sum = 0;
    LK_STATIC_FOR (i, WIDTH) {
        LK_AT(*values, i) = lk_exp(LK_AT(*values, i) - shift);
        sum += LK_AT(*values, i);
    }
    return sum;
}

LK_DEVICE numbers scaled(numbers values, float factor)
{
    LK_STATIC_FOR (i, WIDTH)
        LK_AT(values, i) *= factor;
    return values;
}

LK_KERNEL(NAME, row_arguments, args, THREADS)
{
    LK_BLOCK_SCRATCH(scratch, THREADS);
    row_team team = team_for(args.columns);
    if (team.row >= args.rows)
        return;
    int head = lk_clamp_count(args.columns, HELD_STEPS * team.stride);

    float tail_largest = -LK_INFINITY;
    double tail_sum = 0; /* a float would drift in a row of millions */
    for (int64_t first = head; first < args.columns; first += team.stride) {
        numbers values = load_step(team, args, first, -LK_INFINITY);
        float largest = largest_of(values, tail_largest);
        tail_sum *= (double)lk_exp(tail_largest - shift_for(largest));
        tail_sum += (double)exponentiate(&values, shift_for(largest));
        tail_largest = largest;
    }

    LK_STATIC_BUFFER(numbers, HELD_STEPS) held;
    LK_CLEAR(held);
    float largest = tail_largest;
    LK_STATIC_FOR (step, HELD_STEPS)
        if (step * team.stride < head)
            LK_AT(held, step) = load_step(team, args, step * team.stride, -LK_INFINITY);
    LK_STATIC_FOR (step, HELD_STEPS)
        if (step * team.stride < head)
            largest = largest_of(LK_AT(held, step), largest);
    float shift = shift_for(TEAM_REDUCE(team, &scratch, lk_max, largest));

    float sum = (float)tail_sum * lk_exp(tail_largest - shift);
    LK_STATIC_FOR (step, HELD_STEPS)
        if (step * team.stride < head)
            sum += exponentiate(&LK_AT(held, step), shift);
    sum = TEAM_REDUCE(team, &scratch, lk_add, sum);
    float factor = sum == 0 ? 0.0F : 1 / sum;

    LK_STATIC_FOR (step, HELD_STEPS)
        if (step * team.stride < head)
            store_step(team, args, step * team.stride, scaled(LK_AT(held, step), factor));
    for (int64_t first = head; first < args.columns; first += team.stride) {
        numbers values = load_step(team, args, first, -LK_INFINITY);
        exponentiate(&values, shift);
        store_step(team, args, first, scaled(values, factor));
    }
}
