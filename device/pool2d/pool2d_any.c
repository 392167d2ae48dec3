/* The maximum or the average of each window. A thread takes one run of an output pixel's channels.
 */
#include "arguments.h"
#include "common/float_run.h"

enum { IN_FLIGHT = 4 };

LK_DEVICE int window_start(pool2d_axis axis, uint32_t output)
{
    return (int)output * axis.stride - axis.padding;
}

LK_DEVICE int nearest_inside(pool2d_axis axis, int at)
{
    return lk_min(lk_max(at, 0), axis.inputs - 1);
}

/* The pixels that an average counts along one axis. What overhangs the padding never counts. */
LK_DEVICE int counted(pool2d_axis axis, int start, bool exclude_padding)
{
    int margin = exclude_padding ? 0 : axis.padding;
    return lk_min(start + axis.window, axis.inputs + margin) - lk_max(start, -margin);
}

LK_DEVICE float_run pooled(bool averages, float_run so_far, float_run tap)
{
    if (averages) {
        LK_STATIC_FOR (i, RUN)
            LK_AT(so_far, i) += LK_AT(tap, i);
    } else {
        LK_STATIC_FOR (i, RUN) {
            float x = LK_AT(tap, i);
            LK_AT(so_far, i) = x > LK_AT(so_far, i) || x != x ? x : LK_AT(so_far, i);
        }
    }
    return so_far;
}

LK_KERNEL(pool2d_any, pool2d_arguments, args, THREADS)
{
    if (own_run() >= args.grid.runs)
        return;
    uint32_t pixel = lk_divide(own_run(), args.grid.per_row),
             line = lk_divide(pixel, args.x.outputs);
    int64_t channel = (int64_t)lk_remainder(own_run(), args.grid.per_row) * RUN;
    int64_t image_top = (int64_t)lk_divide(line, args.y.outputs) * args.y.inputs;
    int top = window_start(args.y, lk_remainder(line, args.y.outputs));
    int left = window_start(args.x, lk_remainder(pixel, args.x.outputs));
    int count = lk_clamp_count(args.channels - channel, RUN);

    float_run results;
    LK_FILL(results, args.averages ? 0.0F : -LK_INFINITY);
    for (int down = 0, across = 0; down < args.y.window;) {
        LK_STATIC_BUFFER(stored_run, IN_FLIGHT) taps;
        LK_STATIC_BUFFER(int, IN_FLIGHT) is_inside;
        /* A tap in the padding loads the nearest pixel and drops it, so that lanes stay together.
         */
        LK_STATIC_FOR (t, IN_FLIGHT) {
            int y = top + lk_min(down, args.y.window - 1) * args.y.dilation;
            int x = left + across * args.x.dilation;
            int near_y = nearest_inside(args.y, y), near_x = nearest_inside(args.x, x);
            int64_t at = ((image_top + near_y) * args.x.inputs + near_x) * args.channels + channel;
            LK_AT(taps, t) = load_run(args.type, args.in, at, count);
            LK_AT(is_inside, t) = down < args.y.window && y == near_y && x == near_x;
            across = across + 1 < args.x.window ? across + 1 : 0;
            down += across == 0;
        }
        LK_STATIC_FOR (t, IN_FLIGHT)
            if (LK_AT(is_inside, t))
                results = pooled(args.averages, results, widen_run(args.type, LK_AT(taps, t)));
    }
    if (args.averages) {
        float share = 1 / ((float)counted(args.y, top, args.exclude_padding) *
                           (float)counted(args.x, left, args.exclude_padding));
        LK_STATIC_FOR (i, RUN)
            LK_AT(results, i) *= share;
    }
    store_run(args.type, args.out, pixel * args.channels + channel, results, count);
}
