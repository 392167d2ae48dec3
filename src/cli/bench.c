/* lanekit bench: the median time of one operation, between device events. */
#include "cli/commands.h"
#include "cli/job.h"

#include <stdio.h>
#include <stdlib.h>

enum { LEAST_SAMPLES = 3, MOST_SAMPLES = 101 };
static const double budget_seconds = 0.5;
/* A sample repeats the launch for about this long, so that the events' own cost is lost in it. */
static const double sample_seconds = 1e-3;

typedef struct stopwatch {
    lk_event *start, *stop;
} stopwatch;

static outcome time_launches(const job *call, stopwatch watch, int launches, double *seconds)
{
    lk_stream *stream = lk_default_stream(call->device);
    CALL(lk_event_record(watch.start, stream));
    for (int i = 0; i < launches; i++)
        STEP(launch_job(call));
    CALL(lk_event_record(watch.stop, stream));
    CALL(lk_event_seconds(watch.start, watch.stop, seconds));
    *seconds /= launches;
    return DONE;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static outcome median_time(const job *call, stopwatch watch, double *median)
{
    double samples[MOST_SAMPLES], once, spent = 0;
    STEP(launch_job(call)); /* loads the kernel */
    STEP(time_launches(call, watch, 1, &once));
    int launches = once > sample_seconds / 100 ? (int)(sample_seconds / once) + 1 : 100, count = 0;
    for (; count < MOST_SAMPLES && (count < LEAST_SAMPLES || spent < budget_seconds); count++) {
        STEP(time_launches(call, watch, launches, &samples[count]));
        spent += samples[count] * launches;
    }
    qsort(samples, (size_t)count, sizeof *samples, by_value);
    *median = samples[count / 2];
    return DONE;
}

static outcome bench(job *call, stopwatch *watch)
{
    const options *given = call->options;
    STEP(find_operation(given->words[1], &call->operation));
    const operation *op = call->operation;
    STEP(allow_only(given,
                    DEVICE_OPTIONS | BIT(OPTION_SHAPE) | BIT(OPTION_DTYPE) | BIT(OPTION_FROM) |
                        op->options,
                    op->name));
    if (given->word_count > 2)
        return REFUSE(
            "bench takes one operation, and sizes as in --shape 2,3; '%s' is one word too many",
            given->words[2]);
    STEP(open_device(given, &call->device));
    STEP(generate_inputs(call));
    STEP(place_on_device(call, 0, 0));
    CALL(lk_event_create(call->device, &watch->start));
    CALL(lk_event_create(call->device, &watch->stop));
    double seconds, bytes = (double)bytes_of(&call->output);
    /* A profile should count one launch. */
    STEP(given->values[OPTION_PROFILE] ? time_launches(call, *watch, 1, &seconds)
                                       : median_time(call, *watch, &seconds));
    for (int i = 0; i < op->input_count; i++)
        bytes += (double)bytes_of(&call->inputs[i]);
    const lk_device_info *info = lk_device_describe(call->device);
    printf("%s %s %s on %s: %.4g ms, %.4g GB/s, %.4g TFLOP/s%s\n", op->name,
           lk_type_name(call->inputs[0].type), given->values[OPTION_SHAPE], info->name,
           seconds * 1e3, bytes / seconds * 1e-9, call->flops / seconds * 1e-12,
           info->emulated ? " (emulator time on this CPU, not GPU time)" : "");
    return DONE;
}

outcome bench_command(const options *given)
{
    job call = {.options = given};
    stopwatch watch = {0};
    outcome result = bench(&call, &watch);
    lk_event_destroy(watch.start);
    lk_event_destroy(watch.stop);
    free_job(&call);
    close_device(given, call.device);
    return result;
}
