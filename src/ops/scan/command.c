#include "ops/common/command_rows.h"

#include <math.h>

static outcome plan(job *call)
{
    STEP(plan_number_rows(call));
    return require_sums_to_fit(&call->inputs[0], true);
}

static lk_status launch(const job *call, lk_stream *stream)
{
    lk_rows_problem problem = rows_problem_of(call, LK_ROWS_SCAN);
    return lk_rows(stream, &problem);
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    int64_t columns = size_from_end(&call->output.shape, 1);
    for (int64_t i = 0, count = count_of(&call->output.shape); i < count; i++) {
        bool first = i % columns == 0;
        expected.values[i] = (first ? 0 : expected.values[i - 1]) + inputs[0][i];
        expected.slack[i] = (first ? 0 : expected.slack[i - 1]) +
                            slack_per_term(call->output.type) * fabs(inputs[0][i]);
    }
}

static peer_problem describe_for_peers(const job *call)
{
    return rows_for_peers(call, PEER_ROW_SCAN);
}

/* Each instance gets short rows, rows of several waves, and rows that are cut into parts. */
#define CASES_FOR(options) \
    options " --shape 9,72", options " --shape 2,4104", options " --shape 1,16392"

static const char *const cases[] = {
    "--shape 3,0",
    "--shape 9,1",
    "--shape 9,1023",
    "--dtype f16 --shape 2,9001",
    "--dtype bf16 --shape 35,128",
    "--dtype i32 --shape 3,5003",
    "--dtype i64 --shape 9,133",
    CASES_FOR("--dtype f32"),
    CASES_FOR("--dtype f16"),
    CASES_FOR("--dtype bf16"),
    CASES_FOR("--dtype i32"),
    CASES_FOR("--dtype i64"),
    NULL,
};

static const operation scan_operation = {
    .name = "scan",
    .usage = "X.npy\tthe running sum along the last axis; f32, f16, bf16, i32 or i64",
    .input_count = 1,
    .default_type = LK_F32,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .describe_for_peers = describe_for_peers,
    .measure_workspace = measure_row_workspace,
    .cases = cases,
};

const operation *const scan_operations[] = {&scan_operation, NULL};
