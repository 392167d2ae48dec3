#include "cases.h"

#include "cli/compare.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static outcome read_case(test_case *read, lk_device *on, const operation *op, const char *text)
{
    read->call = (job){.operation = op, .options = &read->given, .device = on};
    snprintf(read->line, sizeof read->line, "%s", text);
    char *words[MAX_WORDS];
    int count = 0;
    for (char *rest = read->line; rest;)
        words[count++] = strsep(&rest, " ");
    return parse_options(count, words, &read->given);
}

outcome plan_case(test_case *planned, lk_device *on, const operation *op, const char *text)
{
    job *call = &planned->call;
    STEP(read_case(planned, on, op, text));
    call->instance = value_of(&planned->given, &instance_option);
    STEP(plan_shape(call));
    return op->measure_workspace ? outcome_of(op->measure_workspace(call, &call->workspace_bytes))
                                 : DONE;
}

outcome prepare_case(test_case *prepared, lk_device *on, const operation *op, const char *text)
{
    STEP(read_case(prepared, on, op, text));
    STEP(generate_inputs(&prepared->call));
    return place_on_device(&prepared->call, 0, 0);
}

outcome run_case(test_case *prepared, lk_stream *stream)
{
    job *call = &prepared->call;
    size_t bytes = bytes_of(&call->output);
    comparison found;
    CALL(lk_memset(stream, call->device_output, 0xFB, bytes));
    CALL(call->operation->launch(call, stream));
    CALL(lk_download(stream, call->output.data, call->device_output, bytes));
    STEP(compare_output(call, &found));
    return found.share <= 1 ? DONE : WRONG;
}

static double cost_of(const job *call)
{
    size_t in = bytes_of(&call->inputs[0]), out = bytes_of(&call->output);
    return in && out ? call->flops + (double)(in + out) + (call->workspace_bytes ? 0 : 0x1p40)
                     : INFINITY;
}

const char *cheapest_case(lk_device *on, const operation *op)
{
    const char *cheapest = NULL;
    double least = INFINITY;
    for (const char *const *text = op->cases; *text; text++) {
        test_case read;
        double cost = plan_case(&read, on, op, *text) == DONE ? cost_of(&read.call) : INFINITY;
        cheapest = cost < least ? *text : cheapest;
        least = fmin(cost, least);
        free_job(&read.call);
    }
    return cheapest;
}
