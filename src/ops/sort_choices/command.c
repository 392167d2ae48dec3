#include "ops/common/command_layers.h"

static const option groups_option = {.name = "--groups", .takes_value = true};

enum { PLACES, ROW_NUMBERS, ENDS };

static int64_t groups_of(const job *call)
{
    int64_t groups = 0;
    read_count(call->options, &groups_option, &groups);
    return groups;
}

static results results_of(const job *call)
{
    const shape *choices = &call->inputs[0].shape;
    return (results){{"places", "row-numbers", "ends"},
                     {{.type = LK_I32, .shape = *choices},
                      {.type = LK_I32, .shape = {1, {count_of(choices)}}},
                      {.type = LK_I32, .shape = {1, {groups_of(call)}}}}};
}

static outcome plan(job *call)
{
    int64_t groups = 0;
    STEP(require_rank(call, &call->inputs[0], 1, MAX_RANK));
    STEP(plan_indices(&call->inputs[0], LK_I32));
    STEP(read_count(call->options, &groups_option, &groups));
    if (groups == 0)
        return REFUSE("sort-choices needs --groups, the number of groups, from 1");
    results all = results_of(call);
    return plan_result(call, &all);
}

static lk_status measure_workspace(const job *call, size_t *bytes)
{
    results all = results_of(call);
    *bytes = spare_result_bytes(call, &all);
    return LK_OK;
}

static lk_status launch(const job *call, lk_stream *stream)
{
    const shape *choices = &call->inputs[0].shape;
    results all = results_of(call);
    return lk_sort_choices(stream, address_of_result(call, &all, ENDS),
                           address_of_result(call, &all, ROW_NUMBERS),
                           address_of_result(call, &all, PLACES), call->device_inputs[0],
                           count_before(choices, 1), size_from_end(choices, 1), groups_of(call));
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    const shape *choices = &call->inputs[0].shape;
    results all = results_of(call);
    int wanted = chosen_result(call, &all);
    int64_t count = count_of(choices), groups = groups_of(call), place = 0;
    for (int64_t i = 0; i < count_of(&call->output.shape); i++)
        expected.values[i] = -1;
    for (int64_t group = 0; group < groups; group++) {
        for (int64_t i = 0; i < count; i++) {
            if (inputs[0][i] != (double)group)
                continue;
            int64_t token = i / size_from_end(choices, 1);
            if (wanted == PLACES)
                expected.values[i] = (double)place;
            if (wanted == ROW_NUMBERS)
                expected.values[place] = (double)token;
            place++;
        }
        if (wanted == ENDS)
            expected.values[group] = (double)place;
    }
}

static outcome make_indices(job *call)
{
    return draw_indices(&call->inputs[0], groups_of(call));
}

static void roughen(job *call)
{
    spoil_indices(&call->inputs[0], groups_of(call));
}

static const char *const cases[] = {
    "--shape 0,2 --groups 3 --result ends",
    "--shape 1,1 --groups 1",
    "--shape 21,3 --groups 8",
    "--shape 5,3 --groups 20 --result ends",
    "--shape 21,3 --groups 8 --result row-numbers",
    "--shape 1031,4 --groups 3",
    "--shape 2100,2 --groups 2 --result row-numbers",
    NULL,
};

static const operation sort_choices_operation = {
    .name = "sort-choices",
    .usage = "CHOICES.npy --groups N [--result places|row-numbers|ends]\tsorts TOKENS x K choices "
             "by their group, for grouped-gemm and gather-sum",
    .input_count = 1,
    .options = OPTIONS(&groups_option, &which_result_option),
    .default_type = LK_I32,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .make_indices = make_indices,
    .roughen = roughen,
    .measure_workspace = measure_workspace,
    .cases = cases,
};

const operation *const sort_choices_operations[] = {&sort_choices_operation, NULL};
