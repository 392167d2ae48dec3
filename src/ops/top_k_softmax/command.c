#include "ops/common/command_layers.h"

#include <math.h>

static const option k_option = {.name = "--k", .takes_value = true};
static const option renormalize_option = {.name = "--renormalize"};

enum { WEIGHTS, CHOICES };

static int64_t k_of(const job *call)
{
    int64_t k = 0;
    read_count(call->options, &k_option, &k);
    return k;
}

static results results_of(const job *call)
{
    shape chosen = call->inputs[0].shape;
    chosen.sizes[chosen.rank - 1] = k_of(call);
    return (results){{"weights", "choices"},
                     {{.type = LK_F32, .shape = chosen}, {.type = LK_I32, .shape = chosen}}};
}

static outcome plan(job *call)
{
    int64_t k = 0;
    STEP(require_floats(call, &call->inputs[0], 1));
    STEP(read_count(call->options, &k_option, &k));
    if (k == 0)
        return REFUSE("top-k-softmax needs --k, the number of logits to choose, from 1");
    call->flops = (double)count_of(&call->inputs[0].shape) * (double)k;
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
    results all = results_of(call);
    lk_top_k_softmax_problem p = LK_TOP_K_SOFTMAX_PROBLEM;
    p.type = call->inputs[0].type;
    p.rows = count_before(&call->inputs[0].shape, 1);
    p.columns = size_from_end(&call->inputs[0].shape, 1);
    p.k = k_of(call);
    p.logits = call->device_inputs[0];
    p.weights = address_of_result(call, &all, WEIGHTS);
    p.choices = address_of_result(call, &all, CHOICES);
    p.renormalize = value_of(call->options, &renormalize_option);
    return lk_top_k_softmax(stream, &p);
}

static double ranked(double logit)
{
    return isnan(logit) ? INFINITY : logit;
}

/* Keeps the best k columns so far in order, by insertion. */
static void choose(const double *row, int64_t columns, int64_t k, int64_t *best)
{
    for (int64_t column = 0; column < columns; column++) {
        int64_t at = column < k ? column : k;
        for (; at > 0 && ranked(row[column]) > ranked(row[best[at - 1]]); at--)
            best[at] = best[at - 1];
        best[at] = column;
    }
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    results all = results_of(call);
    int64_t columns = size_from_end(&call->inputs[0].shape, 1), k = k_of(call);
    bool renormalize = value_of(call->options, &renormalize_option);
    for (int64_t r = 0, rows = count_before(&call->inputs[0].shape, 1); r < rows; r++) {
        const double *row = inputs[0] + r * columns;
        int64_t best[LK_MAX_TOP_K + 1] = {0};
        choose(row, columns, k, best);
        double largest = ranked(row[best[0]]), sum = 0;
        for (int64_t i = 0; i < (renormalize ? k : columns); i++)
            sum += exp(row[renormalize ? best[i] : i] - largest);
        for (int64_t j = 0; j < k; j++) {
            double below = largest - row[best[j]];
            double weight = largest == -INFINITY ? 0 : exp(-below) / sum;
            bool is_weight = chosen_result(call, &all) == WEIGHTS;
            expected.values[r * k + j] = is_weight ? weight : (double)best[j];
            /* Rounding a logit's distance from the largest costs as many ulp as that is large. */
            if (is_weight && weight > 0)
                expected.slack[r * k + j] = weight * 0x1p-24 * (32 + below) + 0x1p-126;
        }
    }
}

/* In rotation, rows have a wide range, many ties, masked entries, nothing but those, and NaNs. */
static void roughen(job *call)
{
    tensor *in = &call->inputs[0];
    int64_t columns = size_from_end(&in->shape, 1);
    for (int64_t i = 0, count = count_of(&in->shape); i < count; i++) {
        double x = element_of(in, i);
        const double kinds[] = {30 * x, round(3 * x), x > 0.8 ? x : -INFINITY, -INFINITY,
                                x > 0.9 ? NAN : x};
        set_element(in, i, kinds[i / columns % 5]);
    }
}

static const char *const cases[] = {
    "--shape 0,8 --k 2",
    "--shape 5,1 --k 1",
    "--shape 19,8 --k 2 --renormalize",
    "--shape 19,8 --k 8 --result choices",
    "--shape 6,263 --k 8",
    "--shape 6,263 --k 64 --result choices",
    "--dtype f16 --shape 2,5,71 --k 40 --renormalize",
    "--dtype f16 --shape 5,391 --k 3",
    "--dtype bf16 --shape 5,135 --k 64",
    "--dtype bf16 --shape 21,256 --k 8 --result choices",
    NULL,
};

static const operation top_k_softmax_operation = {
    .name = "top-k-softmax",
    .usage = "LOGITS.npy --k K [--renormalize] [--result weights|choices]\tthe K largest of each "
             "row, and their shares of its softmax; f32, f16 or bf16",
    .input_count = 1,
    .options = OPTIONS(&k_option, &renormalize_option, &which_result_option),
    .default_type = LK_F32,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .roughen = roughen,
    .measure_workspace = measure_workspace,
    .cases = cases,
};

const operation *const top_k_softmax_operations[] = {&top_k_softmax_operation, NULL};
