#include "cli/job.h"

#include "runtime/arch.h"

#include <lanekit/convert.h>
#include <lanekit/emulator.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Falling back on the emulator must not look like running on the machine's GPU. */
static void warn_of_unknown_gpus(const lk_device_info *opened)
{
    const lk_device_info *info;
    for (int i = 0; (info = lk_device_at(i)) && !info->emulated; i++)
        if (!info->supported)
            complain("using %s, since lanekit does not know the %s of %s; " LKI_HOW_TO_ADD_AN_ARCH,
                     opened->name, info->arch, info->name);
}

outcome open_device(const options *given, lk_device **device)
{
    if (value_of(given, &check_option) || value_of(given, &profile_option))
        setenv("LANEKIT_CHECK", "1", true);
    CALL(lk_device_open(value_of(given, &device_option), device));
    const char *preset = getenv("LANEKIT_DEVICE");
    if (!value_of(given, &device_option) && !(preset && *preset) &&
        lk_device_describe(*device)->emulated)
        warn_of_unknown_gpus(lk_device_describe(*device));
    return value_of(given, &profile_option) ? outcome_of(lk_emulator_profile(*device, true)) : DONE;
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
    if (device && value_of(given, &profile_option))
        print_profile(device);
    lk_device_close(device);
}

const char *optional_input(const job *call, int index)
{
    const option *which = call->operation->optional_inputs[index];
    return which ? value_of(call->options, which) : NULL;
}

/* The library checks its limits before its pointers. So a call with no memory yet launches nothing,
 * and tells of a limit before minutes have gone into filling the inputs. */
static outcome check_limits(const job *call)
{
    if (!call->device || call->operation->is_demonstration || count_of(&call->output.shape) <= 0)
        return DONE;
    lk_status status = call->operation->launch(call, lk_default_stream(call->device));
    return status == LK_OK || strstr(lk_last_error(), " is NULL") ? DONE : outcome_of(status);
}

outcome plan_job(job *call)
{
    call->instance = value_of(call->options, &instance_option);
    STEP(call->operation->plan(call));
    return check_limits(call);
}

static outcome shape_inputs(job *call)
{
    shape given = {0};
    if (!value_of(call->options, &shape_option))
        return REFUSE("%s needs --shape", call->operation->name);
    STEP(read_numbers(call->options, &shape_option, &given));
    for (int i = 0; i < given.rank; i++)
        if (given.sizes[i] < 0)
            return REFUSE("--shape: size %" PRId64 " is negative", given.sizes[i]);
    for (int i = 0; i < call->operation->input_count; i++) {
        call->inputs[i] = (tensor){"--shape", call->operation->default_type, given, NULL};
        STEP(read_input_type(call, &from_option, i, &call->inputs[i].type));
        STEP(read_input_type(call, &dtype_option, i, &call->inputs[i].type));
    }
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
    return check_limits(call);
}

/* From a number that is uniform in -1..1. */
static double made_up(lk_type type, double uniform)
{
    if (type == LK_E2M1X2)
        return floor(128 + 128 * uniform); /* Every byte is a pair of values. */
    if (type == LK_E8M0)
        return 127 + 3 * uniform; /* The scales run from 1/8 to 8. */
    /* gfx90a's matrix cores take f16 subnormals for zero. */
    if (type == LK_F16 && fabs(uniform) < 0x1p-14)
        return 0;
    return LKI_IS_INTEGER(type) ? 127 * uniform : uniform;
}

outcome fill_inputs(job *call)
{
    if (call->operation->make_indices)
        STEP(call->operation->make_indices(call));
    for (int i = 0; i < MAX_INPUTS; i++) {
        tensor *input = &call->inputs[i];
        if (!input->name || input->data)
            continue;
        STEP(allocate_tensor(input));
        for (int64_t at = 0, count = count_of(&input->shape); at < count; at++) {
            double uniform = lk_random((uint64_t)i, (uint64_t)at) * 0x1p-31 - 1;
            set_element(input, at, made_up(input->type, uniform));
        }
    }
    return DONE;
}

outcome generate_inputs(job *call)
{
    call->instance = value_of(call->options, &instance_option);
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

static outcome allocate_on_device(job *call, int skew, size_t guard)
{
    call->output.name = "the output";
    for (int i = 0; i < MAX_INPUTS; i++)
        if (call->inputs[i].name)
            STEP(place(call, i, &call->inputs[i], skew, 0, &call->device_inputs[i]));
    if (call->operation->measure_workspace)
        CALL(call->operation->measure_workspace(call, &call->workspace_bytes));
    CALL(lk_malloc(call->device, call->workspace_bytes, LK_ALIGN_DEFAULT, &call->workspace));
    return place(call, MAX_INPUTS, &call->output, skew, guard, &call->device_output);
}

static outcome upload_inputs(const job *call)
{
    for (int i = 0; i < MAX_INPUTS; i++)
        if (call->inputs[i].data)
            CALL(lk_upload(lk_default_stream(call->device), call->device_inputs[i],
                           call->inputs[i].data, bytes_of(&call->inputs[i])));
    return DONE;
}

outcome place_for_model(job *call)
{
    STEP(allocate_on_device(call, 0, 0));
    if (call->operation->make_indices)
        STEP(call->operation->make_indices(call));
    return upload_inputs(call);
}

outcome place_on_device(job *call, int skew, size_t guard)
{
    call->output.name = "the output";
    STEP(allocate_tensor(&call->output));
    STEP(allocate_on_device(call, skew, guard));
    return upload_inputs(call);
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
