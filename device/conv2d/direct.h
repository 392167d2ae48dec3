/* Convolution without the matrix cores, for depthwise and other groups of up to DIRECT_RUN
 * channels. An instance defines NAME and ELEMENT.
 *
 * A thread loads a run of channels that holds whole groups, and keeps one sum for each place in
 * that run. The channels of the group at place i are at the places i ^ 0, i ^ 1 and so on, so the
 * same registers pair up whatever the size of a group is. */
#include "arguments.h"

#include <lanekit/device.h>

typedef LK_STATIC_BUFFER(ELEMENT, DIRECT_RUN) stored_run;
typedef LK_STATIC_BUFFER(float, DIRECT_RUN) float_run;
typedef LK_STATIC_BUFFER(stored_run, DIRECT_ROWS) stored_strip;
typedef LK_STATIC_BUFFER(float_run, DIRECT_ROWS) float_strip;

/* A thread's share of the output. */
typedef struct share {
    int image, row, column; /* of its first pixel */
    int first_run, run;     /* the block's first, and its own */
    int pass;
    int channels; /* in its run, or zero if it has no work */
} share;

LK_DEVICE share share_of_thread(direct_arguments args)
{
    uint32_t block = lk_chiplet_order(lk_block_id(LK_X), args.blocks, LK_CHIPLETS);
    uint32_t slab = lk_divide(block, args.passes);
    uint32_t columns = lk_divide(THREADS, args.runs_per_block);
    uint32_t own_column = lk_divide(lk_thread_id(), args.runs_per_block);
    uint32_t column = lk_divide(slab, args.slabs) * columns + own_column;
    uint32_t strip = lk_divide(column, args.x.outputs);
    share own;
    own.image = (int)lk_divide(strip, args.strips);
    own.row = (int)lk_remainder(strip, args.strips) * DIRECT_ROWS;
    own.column = (int)lk_remainder(column, args.x.outputs);
    own.first_run = (int)(lk_remainder(slab, args.slabs) * args.runs_per_block.value);
    own.run = own.first_run + (int)lk_remainder(lk_thread_id(), args.runs_per_block);
    own.pass = (int)lk_remainder(block, args.passes);
    int groups = lk_clamp_count(args.groups - own.run * args.groups_per_run, args.groups_per_run);
    own.channels =
        own_column < columns && own.image < args.images ? groups * args.group_channels : 0;
    return own;
}

/* The filter whose sum is at this place of a run, or -1 if there is none. */
LK_DEVICE int filter_at(direct_arguments args, int run, int pass, int place)
{
    int in_run = place >> args.group_shift, group = run * args.groups_per_run + in_run;
    int in_group = (pass << args.group_shift) + (place & ((1 << args.group_shift) - 1));
    bool exists =
        in_run < args.groups_per_run && group < args.groups && in_group < args.group_filters;
    return exists ? group * args.group_filters + in_group : -1;
}

/* Memory has each filter's taps side by side, and the threads need each tap's filters. LDS gets a
 * line of the block's places for each tap and each partner in the group. */
LK_DEVICE void stage_weights(lk_shared_f32 lds, direct_arguments args, share own, int first_tap,
                             int taps)
{
    int places = (int)args.runs_per_block.value * DIRECT_RUN, mask = (1 << args.group_shift) - 1;
    int first_line = (int)lk_divide(lk_thread_id() / DIRECT_RUN, args.runs_per_block);
    int step = (int)lk_divide(THREADS / DIRECT_RUN, args.runs_per_block);
    int place = lk_thread_id() - first_line * places;
    int filter = filter_at(args, own.first_run + place / DIRECT_RUN, own.pass, place % DIRECT_RUN);
    const ELEMENT *weights =
        (const ELEMENT *)args.weights +
        ((int64_t)lk_max(filter, 0) * args.y.taps.value * args.x.taps.value + first_tap) *
            args.group_channels;
    /* Each iteration has several loads in flight. */
    enum { LOADS = 4 };
    int lines = first_line < step ? taps << args.group_shift : 0;
    LK_NO_UNROLL
    for (int first = first_line; first < lines; first += LOADS * step) {
        LK_STATIC_BUFFER(float, LOADS) loaded;
        LK_STATIC_FOR (i, LOADS) {
            int line = first + i * step, channel = (place ^ line) & mask;
            bool exists = line < lines && filter >= 0 && channel < args.group_channels;
            int at = (line >> args.group_shift) * args.group_channels + channel;
            float weight = lk_to_f32(weights[exists ? at : 0]);
            LK_AT(loaded, i) = exists ? weight : 0;
        }
        LK_STATIC_FOR (i, LOADS)
            lk_set_if(lds, (first + i * step) * places + place, LK_AT(loaded, i),
                      first + i * step < lines);
    }
}

/* The run that lies this far down and across from the corner of the thread's first window. Padding
 * reads as zero. The arithmetic is unsigned, so that one comparison finds both edges. */
LK_DEVICE stored_run load_run(direct_arguments args, share own, uint32_t down, uint32_t across,
                              bool is_fast)
{
    const ELEMENT *in = (const ELEMENT *)args.in;
    uint32_t channels = args.groups * args.group_channels;
    uint32_t top = (uint32_t)own.row * args.y.stride - args.y.padding;
    uint32_t left = (uint32_t)own.column * args.x.stride - args.x.padding;
    bool valid = own.channels > 0 && top + down < (uint32_t)args.y.inputs &&
                 left + across < (uint32_t)args.x.inputs;
    stored_run run;
    if (is_fast) {
        /* The corner's offset leaves the loops, and the rest is scalar. */
        uint32_t corner = ((uint32_t)own.image * args.y.inputs + top) * args.x.inputs + left;
        uint32_t at = (corner * (channels / DIRECT_RUN) + own.run) * DIRECT_RUN +
                      (down * args.x.inputs + across) * channels;
        int64_t pixels = (int64_t)args.images * args.y.inputs * args.x.inputs;
        lk_load_fast_if(&run, lk_bind_global(in, pixels * channels), (int)at, 0, valid);
    } else if (valid) {
        int64_t row = (int64_t)own.image * args.y.inputs + (top + down);
        int64_t pixel = row * args.x.inputs + (left + across);
        int first_channel = own.run * args.groups_per_run * args.group_channels;
        lk_load_from(&run, in + pixel * channels + first_channel, own.channels);
    } else {
        LK_CLEAR(run);
    }
    return run;
}

LK_DEVICE float_run load_weights(lk_shared_f32 lds, direct_arguments args, share own, int line)
{
    float_run weights;
    lk_load_fast(&weights, lds, (own.run - own.first_run) * DIRECT_RUN,
                 line * (int)args.runs_per_block.value * DIRECT_RUN);
    return weights;
}

LK_DEVICE stored_strip load_tap(direct_arguments args, share own, int tap, bool is_fast)
{
    uint32_t down = lk_divide(tap, args.x.taps) * args.y.dilation;
    uint32_t across = lk_remainder(tap, args.x.taps) * args.x.dilation;
    stored_strip inputs;
    LK_STATIC_FOR (row, DIRECT_ROWS)
        LK_AT(inputs, row) =
            load_run(args, own, down + (uint32_t)row * args.y.stride, across, is_fast);
    return inputs;
}

/* Adds the taps that LDS holds, one by one. */
LK_DEVICE void add_taps(float_strip *sums, lk_shared_f32 lds, direct_arguments args, share own,
                        int first_tap, int taps)
{
    LK_NO_UNROLL
    for (int tap = 0; tap < taps; tap++) {
        stored_strip inputs = args.is_fast ? load_tap(args, own, first_tap + tap, true)
                                           : load_tap(args, own, first_tap + tap, false);
        LK_STATIC_FOR (partner, DIRECT_RUN) {
            if (partner > 0 && partner >> args.group_shift)
                continue;
            float_run weights = load_weights(lds, args, own, (tap << args.group_shift) + partner);
            LK_STATIC_FOR (row, DIRECT_ROWS)
                LK_STATIC_FOR (i, DIRECT_RUN)
                    LK_AT(LK_AT(*sums, row), i) +=
                        lk_to_f32(LK_AT(LK_AT(inputs, row), i ^ partner)) * LK_AT(weights, i);
        }
    }
}

/* The commonest depthwise filters have three rows, and move down by one. The thread's windows then
 * overlap, so it loads and converts each input once. */
enum { SLIDING_TAPS = 3 };

LK_DEVICE bool windows_overlap(direct_arguments args)
{
    return args.is_fast && args.group_shift == 0 && args.y.taps.value == SLIDING_TAPS &&
           args.y.stride == args.y.dilation &&
           SLIDING_TAPS * (int)args.x.taps.value <= args.taps_per_stage;
}

LK_DEVICE void add_overlapping_windows(float_strip *sums, lk_shared_f32 lds, direct_arguments args,
                                       share own)
{
    enum { HEIGHT = DIRECT_ROWS + SLIDING_TAPS - 1 };
    int width = (int)args.x.taps.value;
    LK_NO_UNROLL
    for (int x = 0; x < width; x++) {
        LK_STATIC_BUFFER(stored_run, HEIGHT) inputs;
        LK_STATIC_FOR (row, HEIGHT)
            LK_AT(inputs, row) =
                load_run(args, own, (uint32_t)row * args.y.stride, x * args.x.dilation, true);
        LK_STATIC_FOR (y, SLIDING_TAPS) {
            float_run weights = load_weights(lds, args, own, y * width + x);
            LK_STATIC_FOR (row, DIRECT_ROWS)
                LK_STATIC_FOR (i, DIRECT_RUN)
                    LK_AT(LK_AT(*sums, row), i) +=
                        lk_to_f32(LK_AT(LK_AT(inputs, row + y), i)) * LK_AT(weights, i);
        }
    }
}

/* With as many filters as channels, a run's filters are neighbours in the output. */
LK_DEVICE bool has_neighbouring_filters(direct_arguments args)
{
    return args.group_filters == args.group_channels;
}

LK_DEVICE float_run load_bias(direct_arguments args, share own)
{
    float_run bias;
    LK_CLEAR(bias);
    if (args.bias && has_neighbouring_filters(args)) {
        lk_load_from(&bias, args.bias + lk_max(filter_at(args, own.run, 0, 0), 0), own.channels);
    } else if (args.bias) {
        LK_STATIC_FOR (i, DIRECT_RUN)
            LK_AT(bias, i) = args.bias[lk_max(filter_at(args, own.run, own.pass, i), 0)];
    }
    return bias;
}

/* Converts and stores the first `count` values. */
#define STORE_AS(T, out, at, values, count)                \
    do {                                                   \
        LK_STATIC_BUFFER(T, DIRECT_RUN) converted;         \
        LK_CONVERT_EACH(converted, values);                \
        lk_store_to((T *)(out) + (at), &converted, count); \
    } while (0)

LK_DEVICE void store_pixel(direct_arguments args, share own, int64_t at, float_run values)
{
    if (has_neighbouring_filters(args)) {
        at += filter_at(args, own.run, 0, 0);
        if (args.out_type == LK_F16)
            STORE_AS(lk_f16, args.out, at, values, own.channels);
        else if (args.out_type == LK_BF16)
            STORE_AS(lk_bf16, args.out, at, values, own.channels);
        else
            lk_store_to((float *)args.out + at, &values, own.channels);
        return;
    }
    LK_NO_UNROLL
    for (int place = 0; place < DIRECT_RUN; place++) {
        int filter = filter_at(args, own.run, own.pass, place);
        float value = lk_get(lk_bind_local(&values), place);
        if (filter < 0)
            continue;
        if (args.out_type == LK_F16)
            ((lk_f16 *)args.out)[at + filter] = LK_CONVERT(lk_f16, value);
        else if (args.out_type == LK_BF16)
            ((lk_bf16 *)args.out)[at + filter] = LK_CONVERT(lk_bf16, value);
        else
            ((float *)args.out)[at + filter] = value;
    }
}

/* The loop stays rolled, so that the activations are compiled for one pixel only. */
LK_DEVICE void finish(direct_arguments args, share own, float_strip sums)
{
    int64_t filters = (int64_t)args.groups * args.group_filters;
    int64_t pitch = args.x.outputs.value * filters;
    int64_t at =
        ((int64_t)own.image * args.y.outputs.value + own.row) * pitch + own.column * filters;
    LK_NO_UNROLL
    for (int row = 0; row < DIRECT_ROWS; row++, at += pitch) {
        float_run values = LK_AT(sums, 0);
        LK_STATIC_FOR (i, DIRECT_ROWS - 1)
            LK_AT(sums, i) = LK_AT(sums, i + 1);
        if (args.activation == LK_ACTIVATION_RELU) {
            LK_STATIC_FOR (i, DIRECT_RUN)
                LK_AT(values, i) = lk_relu(LK_AT(values, i));
        } else if (args.activation != LK_ACTIVATION_NONE) {
            LK_STATIC_FOR (i, DIRECT_RUN)
                LK_AT(values, i) = lk_activate(args.activation, LK_AT(values, i));
        }
        if (own.channels > 0 && own.row + row < (int)args.y.outputs.value)
            store_pixel(args, own, at, values);
    }
}

LK_KERNEL(NAME, direct_arguments, args, THREADS)
{
    LK_SHARED_BUFFER(float, lds, DIRECT_WEIGHTS);
    share own = share_of_thread(args);
    float_strip sums;
    LK_FILL(sums, load_bias(args, own));
    int all_taps = (int)(args.y.taps.value * args.x.taps.value);
    int taps = lk_min(all_taps, args.taps_per_stage);
    stage_weights(lds, args, own, 0, taps);
    lk_barrier();
    if (windows_overlap(args)) {
        add_overlapping_windows(&sums, lds, args, own);
    } else {
        for (int first = 0;;) {
            add_taps(&sums, lds, args, own, first, taps);
            first += taps;
            taps = lk_min(all_taps - first, args.taps_per_stage);
            if (taps == 0)
                break;
            lk_barrier();
            stage_weights(lds, args, own, first, taps);
            lk_barrier();
        }
    }
    finish(args, own, sums);
}
