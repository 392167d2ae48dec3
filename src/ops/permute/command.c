#include "cli/operation.h"

#include <inttypes.h>

static const option axes_option = {.name = "--axes", .takes_value = true};

/* As in NumPy, an axis may count from the end. */
static outcome read_axes(const job *call, int axes[LK_MAX_PERMUTE_RANK])
{
    const tensor *in = &call->inputs[0];
    shape given = {0};
    if (!value_of(call->options, &axes_option))
        return REFUSE("permute needs --axes, such as --axes 2,0,1");
    STEP(read_numbers(call->options, &axes_option, &given));
    if (given.rank != in->shape.rank)
        return REFUSE("%s: has shape %s, but --axes names %d axes", in->name,
                      text_of(&in->shape).text, given.rank);
    for (int i = 0, seen = 0; i < given.rank; seen |= 1 << axes[i++]) {
        int64_t axis = given.sizes[i] < 0 ? given.sizes[i] + given.rank : given.sizes[i];
        if (axis < 0 || axis >= given.rank || seen >> axis & 1)
            return REFUSE("--axes: %" PRId64 " is repeated, or no axis of shape %s", given.sizes[i],
                          text_of(&in->shape).text);
        axes[i] = (int)axis;
    }
    return DONE;
}

static outcome plan(job *call)
{
    const tensor *in = &call->inputs[0];
    int axes[LK_MAX_PERMUTE_RANK] = {0};
    STEP(require_rank(call, in, 0, LK_MAX_PERMUTE_RANK));
    STEP(read_axes(call, axes));
    call->output.type = in->type;
    call->output.shape.rank = in->shape.rank;
    for (int i = 0; i < in->shape.rank; i++)
        call->output.shape.sizes[i] = in->shape.sizes[axes[i]];
    return DONE;
}

static lk_status launch(const job *call, lk_stream *stream)
{
    const shape *in = &call->inputs[0].shape;
    int axes[LK_MAX_PERMUTE_RANK] = {0};
    read_axes(call, axes);
    return lk_permute(stream, call->output.type, call->device_output, call->device_inputs[0],
                      in->rank, in->sizes, axes);
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    const shape *in = &call->inputs[0].shape;
    int axes[LK_MAX_PERMUTE_RANK] = {0};
    int64_t strides[LK_MAX_PERMUTE_RANK];
    read_axes(call, axes);
    for (int i = 0; i < in->rank; i++) {
        strides[i] = 1;
        for (int inner = axes[i] + 1; inner < in->rank; inner++)
            strides[i] *= in->sizes[inner];
    }
    gather_strided(&(tensor){NULL, LK_F64, call->output.shape, expected.values}, inputs[0],
                   strides);
}

static const char *const cases[] = {
    "--shape 3,0,2 --axes 2,0,1",
    "--shape 5,7 --axes 0,1",
    "--shape 3,5,8 --axes 1,0,2",
    "--shape 2,19,3,70 --axes 3,0,2,1",
    "--shape 2,3,2,17,3,18 --axes 4,5,0,2,1,3 --dtype f16",
    "--shape 2,3,4,5,3,2 --axes 5,3,1,0,2,4 --dtype f16",
    "--shape 7,9,6 --axes 1,0,2 --dtype i8",
    "--shape 7,1,9 --axes 2,1,0 --dtype f64",
    NULL,
};

static const operation permute_operation = {
    .name = "permute",
    .usage = "X.npy --axes 2,0,1\treorders up to 6 axes, as numpy.transpose does",
    .input_count = 1,
    .options = OPTIONS(&axes_option),
    .default_type = LK_F32,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .cases = cases,
};

extern const operation transpose_operation;
const operation *const permute_operations[] = {&permute_operation, &transpose_operation, NULL};
