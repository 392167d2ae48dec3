#include "ops/common/command_rows.h"

#include <math.h>
#include <strings.h>

static const option op_option = {.name = "--op", .takes_value = true};

enum { NOT_A_REDUCTION = -1 };

static int reduction_of(const job *call)
{
    static const char *const names[] = {[LK_REDUCE_SUM] = "sum",
                                        [LK_REDUCE_MAX] = "max",
                                        [LK_REDUCE_MIN] = "min",
                                        [LK_REDUCE_ARGMAX] = "argmax"};
    const char *given = value_of(call->options, &op_option);
    for (int i = 0; given && i <= LK_REDUCE_ARGMAX; i++)
        if (strcasecmp(given, names[i]) == 0)
            return i;
    return NOT_A_REDUCTION;
}

static outcome plan(job *call)
{
    int reduction = reduction_of(call);
    if (reduction == NOT_A_REDUCTION)
        return REFUSE("reduce needs --op sum, max, min or argmax");
    STEP(plan_number_rows(call));
    if (reduction == LK_REDUCE_SUM)
        STEP(require_sums_to_fit(&call->inputs[0], false));
    if (reduction != LK_REDUCE_SUM && size_from_end(&call->output.shape, 1) == 0)
        return REFUSE("%s: the last axis of shape %s is empty, so it has no %s",
                      call->inputs[0].name, text_of(&call->output.shape).text,
                      value_of(call->options, &op_option));
    call->output.shape.rank--;
    if (reduction == LK_REDUCE_ARGMAX)
        call->output.type = LK_I64;
    return DONE;
}

static lk_status launch(const job *call, lk_stream *stream)
{
    lk_rows_problem problem = rows_problem_of(call, LK_ROWS_REDUCE);
    problem.reduction = (lk_reduction)reduction_of(call);
    return lk_rows(stream, &problem);
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    int reduction = reduction_of(call);
    int64_t columns = size_from_end(&call->inputs[0].shape, 1);
    for (int64_t r = 0; r < count_of(&call->output.shape); r++) {
        const double *row = inputs[0] + r * columns;
        int64_t best = 0;
        for (int64_t i = 0; i < columns; i++) {
            if (reduction == LK_REDUCE_SUM) {
                expected.values[r] += row[i];
                expected.slack[r] += slack_per_term(call->output.type) * fabs(row[i]);
            } else if (!isnan(row[best]) &&
                       (isnan(row[i]) ||
                        (reduction == LK_REDUCE_MIN ? row[i] < row[best] : row[i] > row[best]))) {
                best = i;
            }
        }
        if (reduction != LK_REDUCE_SUM)
            expected.values[r] = reduction == LK_REDUCE_ARGMAX ? (double)best : row[best];
    }
}

/* In rotation, rows are all positive, all negative, full of ties, and dotted with NaN. */
static void roughen(job *call)
{
    tensor *in = &call->inputs[0];
    int64_t columns = size_from_end(&in->shape, 1);
    for (int64_t i = 0, count = count_of(&in->shape); i < count; i++) {
        double x = element_of(in, i);
        int64_t kind = i / columns % 4;
        set_element(in, i,
                    kind == 0   ? x + 2
                    : kind == 1 ? x - 2
                    : kind == 2 ? round(4 * x)
                    : x > 0.98  ? NAN
                                : x);
    }
}

static peer_problem describe_for_peers(const job *call)
{
    static const peer_operation kinds[] = {[LK_REDUCE_SUM] = PEER_ROW_SUM,
                                           [LK_REDUCE_MAX] = PEER_ROW_MAX,
                                           [LK_REDUCE_MIN] = PEER_ROW_MIN,
                                           [LK_REDUCE_ARGMAX] = PEER_NONE};
    int reduction = reduction_of(call);
    return rows_for_peers(call, reduction == NOT_A_REDUCTION ? PEER_NONE : kinds[reduction]);
}

/* Each instance gets short rows, rows of several waves, and rows that are cut into parts. */
#define CASES_FOR(options)                                                       \
    options " --shape 9,72 --op sum", options " --shape 2,4104 --op sum",        \
        options " --shape 1,16392 --op sum", options " --shape 9,77 --op min",   \
        options " --shape 9,72 --op min", options " --shape 4,4104 --op argmax", \
        options " --shape 4,16392 --op argmax"

static const char *const cases[] = {
    "--shape 3,0 --op sum",
    "--shape 0,3 --op max",
    "--shape 9,1 --op argmax",
    "--shape 9,133 --op sum",
    "--shape 4,5003 --op max",
    "--shape 2,9001 --op sum --dtype f16",
    "--shape 4,16393 --op min --dtype bf16",
    "--shape 35,128 --op max --dtype i32",
    CASES_FOR("--dtype f32"),
    CASES_FOR("--dtype f16"),
    CASES_FOR("--dtype bf16"),
    CASES_FOR("--dtype i32"),
    CASES_FOR("--dtype i64"),
    NULL,
};

static const operation reduce_operation = {
    .name = "reduce",
    .usage = "X.npy --op sum|max|min|argmax\tover the last axis; f32, f16, bf16, i32 or i64; "
             "argmax gives i64",
    .input_count = 1,
    .options = OPTIONS(&op_option),
    .default_type = LK_F32,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .roughen = roughen,
    .describe_for_peers = describe_for_peers,
    .measure_workspace = measure_row_workspace,
    .cases = cases,
};

const operation *const reduce_operations[] = {&reduce_operation, NULL};
