#include "ops/common/command_layers.h"

#include <lanekit/convert.h>
#include <lanekit/index.h>

#include <strings.h>

const option interleaved_option = {.name = "--interleaved"};
const option which_result_option = {.name = "--result", .takes_value = true};

outcome read_count(const options *given, const option *which, int64_t *count)
{
    shape list = {1, {*count}};
    STEP(read_numbers(given, which, &list));
    if (list.rank != 1 || list.sizes[0] < 0 || list.sizes[0] > INT32_MAX)
        return REFUSE("%s takes one whole number, from 0 to under 2^31", which->name);
    *count = list.sizes[0];
    return DONE;
}

outcome read_pair(const options *given, const option *which, int64_t pair[2])
{
    shape list = {2, {pair[0], pair[1]}};
    STEP(read_numbers(given, which, &list));
    if (list.rank != 1 && list.rank != 2)
        return REFUSE("%s takes one number, or two: down and across", which->name);
    pair[0] = list.sizes[0];
    pair[1] = list.sizes[list.rank - 1];
    return DONE;
}

outcome require_floats(const job *call, const tensor *input, int least_rank)
{
    STEP(require_type(call, input, (const lk_type[]){LK_F32, LK_F16, LK_BF16, 0}));
    return require_rank(call, input, least_rank, MAX_RANK);
}

outcome plan_indices(tensor *input, lk_type type)
{
    if (!input->name)
        return DONE;
    if (!LKI_IS_INTEGER(input->type))
        return REFUSE("%s: holds %s, and indices must be integers", input->name,
                      lk_type_name(input->type));
    if (input->data)
        return convert_tensor(input, type);
    input->type = type;
    return DONE;
}

outcome draw_indices(tensor *input, int64_t end)
{
    if (!input->name)
        return DONE;
    STEP(allocate_tensor(input));
    for (int64_t i = 0, count = count_of(&input->shape); i < count; i++)
        set_element(input, i, end ? (double)(lk_random(MAX_INPUTS, (uint64_t)i) % end) : 0);
    return DONE;
}

void spoil_indices(tensor *input, int64_t end)
{
    /* The lower half of 2^32 would be a good index. */
    const double bad[] = {-1, (double)end, INT32_MIN, input->type == LK_I64 ? 0x1p32 : INT32_MAX};
    for (int64_t i = 2; input->name && i < count_of(&input->shape); i += 5)
        set_element(input, i, bad[i / 5 % 4]);
}

int chosen_result(const job *call, const results *all)
{
    const char *given = value_of(call->options, &which_result_option);
    for (int i = 0; i < MAX_RESULTS && all->names[i]; i++)
        if (!given || strcasecmp(given, all->names[i]) == 0)
            return i;
    return -1;
}

outcome plan_result(job *call, const results *all)
{
    char known[64] = "";
    for (int i = 0; i < MAX_RESULTS && all->names[i]; i++) {
        append_name(known, sizeof known, all->names[i]);
        if (count_of(&all->tensors[i].shape) < 0)
            return REFUSE("%s: a result of shape %s is over the limit of 2^48 elements",
                          call->operation->name, text_of(&all->tensors[i].shape).text);
    }
    int chosen = chosen_result(call, all);
    if (chosen < 0)
        return REFUSE("--result: '%s' is not one of %s",
                      value_of(call->options, &which_result_option), known);
    call->output = all->tensors[chosen];
    return DONE;
}

static size_t spare_bytes_before(const job *call, const results *all, int end)
{
    int64_t bytes = 0;
    for (int i = 0; i < end && all->names[i]; i++)
        if (i != chosen_result(call, all))
            bytes += lk_align_up((int64_t)bytes_of(&all->tensors[i]), 256);
    return (size_t)bytes;
}

size_t spare_result_bytes(const job *call, const results *all)
{
    return spare_bytes_before(call, all, MAX_RESULTS);
}

void *address_of_result(const job *call, const results *all, int which)
{
    if (which == chosen_result(call, all))
        return call->device_output;
    return call->workspace ? (char *)call->workspace + spare_bytes_before(call, all, which) : NULL;
}
