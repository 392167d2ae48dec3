#include "cli/operation.h"
#include "cluster_histogram/arguments.h"

LK_DECLARE_KERNEL(cluster_histogram_u8);

static outcome plan(job *call)
{
    static const lk_type types[] = {LK_U8, 0};
    call->output.type = LK_U64;
    call->output.shape = (shape){1, {HISTOGRAM_BINS}};
    return require_type(call, &call->inputs[0], types);
}

static lk_status launch(const job *call, lk_stream *stream)
{
    histogram_arguments args = {call->device_output, call->device_inputs[0],
                                count_of(&call->inputs[0].shape)};
    lk_grid grid = lk_grid_1d(lk_align_up(args.count / HISTOGRAM_PER_BLOCK + 1, HISTOGRAM_CLUSTER));
    lk_status status = lk_memset(stream, args.counts, 0, bytes_of(&call->output));
    return status ? status : lk_launch(stream, &cluster_histogram_u8, grid, &args, sizeof args);
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    for (int64_t i = 0, count = count_of(&call->inputs[0].shape); i < count; i++)
        expected.values[(int)inputs[0][i]]++;
}

/* Every bin gets some, and a few get most. */
static void roughen(job *call)
{
    tensor *in = &call->inputs[0];
    for (int64_t i = 0, count = count_of(&in->shape); i < count; i++)
        set_element(in, i, element_of(in, i) + (double)(i % 3 ? 0 : i % 129));
}

static const char *const cases[] = {"--shape 0", "--shape 77", "--shape 70001", NULL};

static const operation cluster_histogram_operation = {
    .name = "cluster-histogram",
    .usage = "X.npy\tcounts each value of u8, in the LDS of clusters; sm_90 only",
    .input_count = 1,
    .default_type = LK_U8,
    .needs_clusters = true,
    .is_demonstration = true,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .roughen = roughen,
    .cases = cases,
};

const operation *const cluster_histogram_operations[] = {&cluster_histogram_operation, NULL};
