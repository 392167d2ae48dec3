/* The k largest logits of each row, and their softmax. A team of lanes takes a row. Each of k
 * rounds finds the best logit that ranks below the last round's, so nothing is sorted or struck
 * out. The row's first step stays in registers, and any further ones are read again in each round.
 */
#include "arguments.h"
#include "common/float_run.h"

#define TEAM lk_segment(TOP_K_LANES)

enum { STEP = TOP_K_LANES * RUN, NO_COLUMN = INT32_MAX };

/* A NaN becomes infinity. That leaves NaN for the columns past the end, which no comparison picks.
 */
LK_DEVICE float_run load_logits(top_k_softmax_arguments args, int64_t row, int column)
{
    int count = args.columns - column;
    float_run logits =
        widen_run(args.type, load_run(args.type, args.logits, row * args.columns + column, count));
    LK_STATIC_FOR (i, RUN)
        LK_AT(logits, i) = i < count ? lk_min(LK_AT(logits, i), LK_INFINITY) : __builtin_nanf("");
    return logits;
}

/* Improves on `best` with the logits that rank below `last`. It must meet columns in rising order.
 */
LK_DEVICE lk_indexed best_below(lk_indexed last, lk_indexed best, float_run logits, int column)
{
    LK_STATIC_FOR (i, RUN) {
        float x = LK_AT(logits, i);
        bool is_left = column + i > last.index ? x <= last.value : x < last.value;
        bool wins = is_left && (x > best.value || best.index == NO_COLUMN);
        best.value = wins ? x : best.value;
        best.index = wins ? column + i : best.index;
    }
    return best;
}

/* Minus infinity has no share, even of a row that holds nothing else; nor has a missing column. */
LK_DEVICE float power_of(float logit, float largest)
{
    return logit > -LK_INFINITY ? lk_exp(logit - largest) : 0.0F;
}

LK_DEVICE float sum_of_powers(float_run logits, float largest)
{
    float sum = 0;
    LK_STATIC_FOR (i, RUN)
        sum += power_of(LK_AT(logits, i), largest);
    return sum;
}

LK_KERNEL(top_k_softmax_any, top_k_softmax_arguments, args, THREADS)
{
    int64_t row = lk_flat_block_id() * (THREADS / TOP_K_LANES) + lk_thread_id() / TOP_K_LANES;
    int lane = lk_thread_id() % TOP_K_LANES, own_column = lane * RUN;
    if (row >= args.rows)
        return;
    float_run held = load_logits(args, row, own_column);

    /* Choice j goes to lane j % TOP_K_LANES. */
    LK_STATIC_BUFFER(float, TOP_K_PER_LANE) chosen_logits;
    LK_STATIC_BUFFER(int32_t, TOP_K_PER_LANE) chosen_columns;
    LK_FILL(chosen_logits, -LK_INFINITY);
    LK_CLEAR(chosen_columns);
    lk_indexed last = {LK_INFINITY, -1};
    float largest = -LK_INFINITY;
    for (int j = 0; j < args.k; j++) {
        lk_indexed best = {-LK_INFINITY, NO_COLUMN};
        best = best_below(last, best, held, own_column);
        for (int column = own_column + STEP; column < args.columns; column += STEP)
            best = best_below(last, best, load_logits(args, row, column), column);
        last.value = lk_reduce(TEAM, lk_max, best.value);
        last.index =
            lk_reduce(TEAM, lk_min, best.value == last.value ? best.index : (int)NO_COLUMN);
        largest = lk_max(largest, last.value);
        LK_STATIC_FOR (i, TOP_K_PER_LANE)
            if (j == i * TOP_K_LANES + lane) {
                LK_AT(chosen_logits, i) = last.value;
                LK_AT(chosen_columns, i) = last.index;
            }
    }

    float sum = 0;
    if (args.renormalize) {
        LK_STATIC_FOR (i, TOP_K_PER_LANE)
            sum += power_of(LK_AT(chosen_logits, i), largest);
    } else {
        sum = sum_of_powers(held, largest);
        for (int column = own_column + STEP; column < args.columns; column += STEP)
            sum += sum_of_powers(load_logits(args, row, column), largest);
    }
    sum = lk_reduce(TEAM, lk_add, sum);
    LK_STATIC_FOR (i, TOP_K_PER_LANE) {
        int j = i * TOP_K_LANES + lane;
        if (j < args.k) {
            args.weights[row * args.k + j] =
                sum == 0 ? 0.0F : power_of(LK_AT(chosen_logits, i), largest) / sum;
            args.choices[row * args.k + j] = LK_AT(chosen_columns, i);
        }
    }
}
