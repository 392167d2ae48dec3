#include "cli/job.h"

#include <lanekit/convert.h>
#include <lanekit/emulator.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

outcome open_device(const options *given, lk_device **device)
{
    if (given->values[OPTION_CHECK] || given->values[OPTION_PROFILE])
        setenv("LANEKIT_CHECK", "1", true);
    CALL(lk_device_open(given->values[OPTION_DEVICE], device));
    return given->values[OPTION_PROFILE] ? outcome_of(lk_emulator_profile(*device, true)) : DONE;
}

void print_profile(lk_device *device)
{
    const char *kernel = "";
    const lk_profile_line *line;
    for (int i = 0; (line = lk_profile_at(device, i)); i++) {
        if (strcmp(kernel, line->kernel) != 0)
            printf("\n%s on %s, in instructions of a wave:\n%10s %10s %10s %12s %12s %9s %9s  %s\n",
                   line->kernel, lk_device_describe(device)->name, "LDS", "conflicts", "global",
                   "useful B", "touched B", "barriers", "matrix", "line");
        kernel = line->kernel;
        printf("%10" PRIu64 " %10" PRIu64 " %10" PRIu64 " %12" PRIu64 " %12" PRIu64 " %9" PRIu64
               " %9" PRIu64 "  %s\n",
               line->shared_instructions, line->bank_conflicts, line->global_instructions,
               line->useful_bytes, line->touched_bytes, line->barriers, line->matrix_instructions,
               line->location);
    }
}

void close_device(const options *given, lk_device *device)
{
    if (device && given->values[OPTION_PROFILE])
        print_profile(device);
    lk_device_close(device);
}

const char *optional_input(const job *call, int index)
{
    option_id which = call->operation->optional_inputs[index];
    return which ? call->options->values[which] : NULL;
}

outcome plan_job(job *call)
{
    call->instance = call->options->values[OPTION_INSTANCE];
    return call->operation->plan(call);
}

static outcome shape_inputs(job *call)
{
    shape given = {0};
    if (!call->options->values[OPTION_SHAPE])
        return REFUSE("%s needs --shape", call->operation->name);
    STEP(list_option(call->options, OPTION_SHAPE, &given));
    for (int i = 0; i < given.rank; i++)
        if (given.sizes[i] < 0)
            return REFUSE("--shape: size %" PRId64 " is negative", given.sizes[i]);
    lk_type type = call->operation->default_type;
    STEP(type_option(call->options, OPTION_FROM, &type));
    STEP(type_option(call->options, OPTION_DTYPE, &type));
    for (int i = 0; i < call->operation->input_count; i++)
        call->inputs[i] = (tensor){"--shape", type, given, NULL};
    for (int i = 0; i < MAX_OPTIONAL_INPUTS; i++)
        if (optional_input(call, i))
            call->inputs[call->operation->input_count + i] =
                (tensor){"--shape", LK_F32, given, NULL};
    return call->operation->shape_inputs ? call->operation->shape_inputs(call, &given) : DONE;
}

outcome plan_shape(job *call)
{
    STEP(shape_inputs(call));
    for (const tensor *input = call->inputs; input < call->inputs + MAX_INPUTS; input++)
        if (input->name && count_of(&input->shape) < 0)
            return REFUSE("--shape: %s is over the limit of 2^48 elements",
                          text_of(&input->shape).text);
    STEP(call->operation->plan(call));
    if (count_of(&call->output.shape) < 0)
        return REFUSE("--shape: an output of %s is over the limit of 2^48 elements",
                      text_of(&call->output.shape).text);
    return DONE;
}

outcome fill_inputs(job *call)
{
    for (int i = 0; i < MAX_INPUTS; i++) {
        tensor *input = &call->inputs[i];
        if (!input->name)
            continue;
        STEP(allocate_tensor(input));
        double scale = LKI_IS_INTEGER(input->type) ? 127 : 1;
        for (int64_t at = 0, count = count_of(&input->shape); at < count; at++) {
            double value = scale * (lk_random((uint64_t)i, (uint64_t)at) * 0x1p-31 - 1);
            /* gfx90a's matrix cores take f16 subnormals for zero. */
            set_element(input, at, input->type == LK_F16 && fabs(value) < 0x1p-14 ? 0 : value);
        }
    }
    return DONE;
}

outcome generate_inputs(job *call)
{
    call->instance = call->options->values[OPTION_INSTANCE];
    STEP(plan_shape(call));
    return fill_inputs(call);
}

static outcome place(job *call, int index, const tensor *host, int skew, size_t guard,
                     void **pointer)
{
    size_t before = guard + (size_t)skew * lk_type_bytes(host->type);
    CALL(lk_malloc(call->device, before + bytes_of(host) + guard, LK_ALIGN_DEFAULT,
                   &call->allocations[index]));
    *pointer = call->allocations[index] ? (char *)call->allocations[index] + before : NULL;
    return DONE;
}

outcome place_on_device(job *call, int skew, size_t guard)
{
    call->output.name = "the output";
    STEP(allocate_tensor(&call->output));
    for (int i = 0; i < MAX_INPUTS; i++) {
        const tensor *input = &call->inputs[i];
        if (!input->name)
            continue;
        STEP(place(call, i, input, skew, 0, &call->device_inputs[i]));
        CALL(lk_upload(lk_default_stream(call->device), call->device_inputs[i], input->data,
                       bytes_of(input)));
    }
    if (call->operation->measure_workspace)
        CALL(call->operation->measure_workspace(call, &call->workspace_bytes));
    CALL(lk_malloc(call->device, call->workspace_bytes, LK_ALIGN_DEFAULT, &call->workspace));
    return place(call, MAX_INPUTS, &call->output, skew, guard, &call->device_output);
}

outcome launch_job(const job *call)
{
    return outcome_of(call->operation->launch(call, lk_default_stream(call->device)));
}

outcome fetch_output(job *call)
{
    return outcome_of(lk_download(lk_default_stream(call->device), call->output.data,
                                  call->device_output, bytes_of(&call->output)));
}

void free_job(job *call)
{
    if (call->workspace)
        lk_free(call->device, call->workspace);
    for (int i = 0; i <= MAX_INPUTS; i++) {
        free(i < MAX_INPUTS ? call->inputs[i].data : call->output.data);
        if (call->allocations[i])
            lk_free(call->device, call->allocations[i]);
    }
}
