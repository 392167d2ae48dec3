#include "ops/common/command_rows.h"

#include <math.h>

static lk_status launch(const job *call, lk_stream *stream)
{
    lk_rows_problem problem = rows_problem_of(call, LK_ROWS_SOFTMAX);
    return lk_rows(stream, &problem);
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    int64_t columns = size_from_end(&call->output.shape, 1);
    for (int64_t first = 0; first < count_of(&call->output.shape); first += columns) {
        const double *row = inputs[0] + first;
        double largest = -INFINITY, sum = 0;
        for (int64_t i = 0; i < columns; i++)
            largest = fmax(largest, row[i]);
        for (int64_t i = 0; i < columns; i++)
            sum += exp(row[i] - largest);
        for (int64_t i = 0; i < columns && largest > -INFINITY; i++) {
            double value = exp(row[i] - largest) / sum;
            expected.values[first + i] = value;
            /* Rounding x - largest costs as many ulp as that difference is large. */
            expected.slack[first + i] =
                value > 0 ? value * 0x1p-24 * (32 + largest - row[i]) + 0x1p-126 : 0;
        }
    }
}

/* In rotation, rows have a wide range, a large offset, masked entries, and nothing but those. */
static void roughen(job *call)
{
    tensor *in = &call->inputs[0];
    int64_t columns = size_from_end(&in->shape, 1);
    for (int64_t i = 0, count = count_of(&in->shape); i < count; i++) {
        double x = element_of(in, i);
        int64_t kind = i / columns % 4;
        set_element(in, i,
                    kind == 0            ? 30 * x
                    : kind == 1          ? 1000 + 4 * x
                    : kind == 2 && x > 0 ? x
                                         : -INFINITY);
    }
}

/* Each instance gets short rows, rows of several waves, and rows that are cut into parts. */
#define CASES_FOR(options) \
    options " --shape 9,72", options " --shape 4,4104", options " --shape 4,16392"

static const char *const cases[] = {
    "--shape 0,7",
    "--shape 4,0",
    "--shape 5,1",
    "--shape 19,133",
    "--shape 4,1025",
    "--shape 4,8192",
    "--dtype f16 --shape 9,3",
    "--dtype f16 --shape 35,128",
    "--dtype bf16 --shape 8,517",
    "--dtype bf16 --shape 2,9001",
    CASES_FOR("--dtype f32"),
    CASES_FOR("--dtype f16"),
    CASES_FOR("--dtype bf16"),
    NULL,
};

static const operation softmax_operation = {
    .name = "softmax",
    .usage = "X.npy\tover the last axis; f32, f16 or bf16",
    .input_count = 1,
    .default_type = LK_F32,
    .plan = plan_rows,
    .launch = launch,
    .reference = reference,
    .roughen = roughen,
    .measure_workspace = measure_row_workspace,
    .cases = cases,
};

const operation *const softmax_operations[] = {&softmax_operation, NULL};
