/* activation(gate) * up. A thread makes one run of the output from two of the input. */
#include "arguments.h"
#include "common/float_run.h"

LK_KERNEL(gated_activation_any, gated_activation_arguments, args, THREADS)
{
    if (own_run() >= args.grid.runs)
        return;
    int64_t row_start = lk_divide(own_run(), args.grid.per_row) * args.columns;
    int64_t column = (int64_t)lk_remainder(own_run(), args.grid.per_row) * RUN;
    int count = lk_clamp_count(args.columns - column, RUN);

    int64_t at = 2 * row_start + (args.interleaved ? 2 * column : column);
    stored_run first = load_run(args.type, args.in, at, args.interleaved ? 2 * count : count);
    stored_run second = load_run(args.type, args.in, at + (args.interleaved ? RUN : args.columns),
                                 args.interleaved ? 2 * count - RUN : count);
    run_pair pair = {widen_run(args.type, first), widen_run(args.type, second)};
    if (args.interleaved)
        pair = deinterleave(pair);

    float_run results;
    /* Most models gate with SiLU, which is spared a choice at each element. */
    if (args.activation == LK_ACTIVATION_SILU) {
        LK_STATIC_FOR (i, RUN)
            LK_AT(results, i) = lk_silu(LK_AT(pair.first, i));
    } else {
        LK_STATIC_FOR (i, RUN)
            LK_AT(results, i) = lk_activate(args.activation, LK_AT(pair.first, i));
    }
    LK_STATIC_FOR (i, RUN)
        LK_AT(results, i) *= LK_AT(pair.second, i);
    store_run(args.type, args.out, row_start + column, results, count);
}
