/* A weighted sum of k rows that are picked by index. A thread makes one run of the output, and adds
 * its terms in their order. */
#include "arguments.h"
#include "common/float_run.h"

enum { IN_FLIGHT = 4 };

LK_KERNEL(gather_sum_any, gather_sum_arguments, args, THREADS)
{
    if (own_run() >= args.grid.runs)
        return;
    int64_t row = lk_divide(own_run(), args.grid.per_row);
    int64_t column = (int64_t)lk_remainder(own_run(), args.grid.per_row) * RUN;
    int count = lk_clamp_count(args.columns - column, RUN);

    float_run sums;
    LK_CLEAR(sums);
    for (int first = 0; first < args.k; first += IN_FLIGHT) {
        LK_STATIC_BUFFER(int32_t, IN_FLIGHT) sources;
        LK_STATIC_BUFFER(float, IN_FLIGHT) weights;
        LK_FILL(weights, 1.0F);
        lk_load_from(&sources, args.indices + row * args.k + first, args.k - first);
        if (args.weights)
            lk_load_from(&weights, args.weights + row * args.k + first, args.k - first);

        LK_STATIC_BUFFER(stored_run, IN_FLIGHT) terms;
        LK_STATIC_FOR (j, IN_FLIGHT) {
            int32_t source = LK_AT(sources, j);
            bool exists = first + j < args.k && source >= 0 && source < args.in_rows;
            LK_AT(weights, j) = exists ? LK_AT(weights, j) : 0.0F;
            LK_AT(terms, j) =
                load_run(args.type, args.in, (exists ? source : 0) * args.columns + column,
                         exists ? count : 0);
        }
        LK_STATIC_FOR (j, IN_FLIGHT) {
            float_run term = widen_run(args.type, LK_AT(terms, j));
            LK_STATIC_FOR (i, RUN)
                LK_AT(sums, i) = lk_fma(LK_AT(weights, j), LK_AT(term, i), LK_AT(sums, i));
        }
    }
    store_run(args.type, args.out, row * args.columns + column, sums, count);
}
