/* add and multiply, which broadcast, and activate. */
#include "ops/common/command_epilogue.h"

#include <inttypes.h>
#include <math.h>

static const option shape_b_option = {.name = "--shape-b", .takes_value = true};

static const operation multiply_operation;

static const lk_type types[] = {LK_F32, LK_F16, LK_BF16, 0};

/* The input's shape with ones in front, up to the output's rank. */
static shape padded(const job *call, int input)
{
    const shape *own = &call->inputs[input].shape;
    shape whole = {.rank = call->output.shape.rank};
    for (int axis = 1; axis <= whole.rank; axis++)
        whole.sizes[whole.rank - axis] = axis <= own->rank ? size_from_end(own, axis) : 1;
    return whole;
}

static outcome plan_pair(job *call)
{
    const tensor *in = call->inputs;
    STEP(check_activation(call));
    STEP(require_type(call, &in[0], types));
    STEP(require_same_type(&in[0], &in[1]));
    call->output.type = in[0].type;
    call->output.shape.rank = lk_max(in[0].shape.rank, in[1].shape.rank);
    shape a = padded(call, 0), b = padded(call, 1);
    for (int i = 0; i < a.rank; i++) {
        if (a.sizes[i] != b.sizes[i] && a.sizes[i] != 1 && b.sizes[i] != 1)
            return REFUSE("shapes do not broadcast: %s has %s and %s has %s", in[0].name,
                          text_of(&in[0].shape).text, in[1].name, text_of(&in[1].shape).text);
        call->output.shape.sizes[i] = a.sizes[i] == 1 ? b.sizes[i] : a.sizes[i];
    }
    call->flops = (double)count_of(&call->output.shape);
    return DONE;
}

static lk_status launch_pair(const job *call, lk_stream *stream)
{
    shape a = padded(call, 0), b = padded(call, 1);
    return lk_combine(stream,
                      call->operation == &multiply_operation ? LK_COMBINE_MULTIPLY : LK_COMBINE_ADD,
                      activation_of(call), call->output.type, call->device_output,
                      call->device_inputs[0], call->device_inputs[1], a.rank, a.sizes, b.sizes);
}

static int64_t source_of(const shape *out, const shape *in, int64_t index)
{
    int64_t source = 0, stride = 1;
    for (int axis = out->rank - 1; axis >= 0; axis--) {
        source += in->sizes[axis] == 1 ? 0 : index % out->sizes[axis] * stride;
        stride *= in->sizes[axis];
        index /= out->sizes[axis];
    }
    return source;
}

static void pair_reference(const job *call, const double *const *inputs, expectation expected)
{
    const shape *out = &call->output.shape;
    shape a = padded(call, 0), b = padded(call, 1);
    for (int64_t i = 0, count = count_of(out); i < count; i++) {
        double x = inputs[0][source_of(out, &a, i)], y = inputs[1][source_of(out, &b, i)];
        expected.values[i] = call->operation == &multiply_operation ? x * y : x + y;
        expected.slack[i] = 0x1p-24 * fabs(expected.values[i]);
        activate_expectation(call, &expected.values[i], &expected.slack[i]);
    }
}

static outcome shape_pair(job *call, const shape *given)
{
    (void)given;
    shape *b = &call->inputs[1].shape;
    STEP(read_numbers(call->options, &shape_b_option, b));
    for (int i = 0; i < b->rank; i++)
        if (b->sizes[i] < 0)
            return REFUSE("--shape-b: size %" PRId64 " is negative", b->sizes[i]);
    return DONE;
}

static const char *const pair_cases[] = {
    "--shape 0,3 --shape-b 3",
    "--shape 1",
    "--shape 3,1031",
    "--shape 9,133 --shape-b 133 --activation gelu",
    "--shape 9,1 --shape-b 1,70 --dtype f16",
    "--shape 2,1,5,24 --shape-b 3,5,1 --dtype bf16 --activation relu",
    "--shape 2,1,2,1,2,1,9 --shape-b 3,1,3,1,3,1",
    NULL,
};

#define PAIR_PARTS                                                                                 \
    .input_count = 2, .options = OPTIONS(&activation_option, &shape_b_option),                     \
    .default_type = LK_F32, .plan = plan_pair, .launch = launch_pair, .reference = pair_reference, \
    .shape_inputs = shape_pair, .cases = pair_cases

static const operation add_operation = {
    .name = "add",
    .usage = "A.npy B.npy [--activation NAME]\tbroadcasts as NumPy does; f32, f16 or bf16; "
             "--shape-b is B's --shape",
    PAIR_PARTS,
};

static const operation multiply_operation = {
    .name = "multiply",
    .usage = "A.npy B.npy [--activation NAME]\tlike add",
    PAIR_PARTS,
};

static outcome plan_activate(job *call)
{
    if (!value_of(call->options, &activation_option))
        return REFUSE("activate needs --activation " ACTIVATION_NAMES);
    STEP(check_activation(call));
    call->output.type = call->inputs[0].type;
    call->output.shape = call->inputs[0].shape;
    call->flops = (double)count_of(&call->output.shape);
    return require_type(call, &call->inputs[0], types);
}

static lk_status launch_activate(const job *call, lk_stream *stream)
{
    return lk_activate_each(stream, activation_of(call), call->output.type, call->device_output,
                            call->device_inputs[0], count_of(&call->output.shape));
}

static void activate_reference(const job *call, const double *const *inputs, expectation expected)
{
    for (int64_t i = 0, count = count_of(&call->output.shape); i < count; i++) {
        expected.values[i] = inputs[0][i];
        activate_expectation(call, &expected.values[i], &expected.slack[i]);
    }
}

/* From 2^-16 to 2^15, with a NaN. */
static void widen(job *call)
{
    static const double specials[] = {NAN, INFINITY, -INFINITY};
    tensor *in = &call->inputs[0];
    for (int64_t i = 0, count = count_of(&in->shape); i < count; i++)
        set_element(in, i,
                    i < 3 ? specials[i]
                          : ldexp(element_of(in, i), i % 2 ? (int)(i / 2 % 32) - 16 : 4));
}

#define EACH_ACTIVATION(options)                                                                   \
    options " --activation gelu", options " --activation gelu-tanh", options " --activation silu", \
        options " --activation sigmoid", options " --activation tanh"
static const char *const activate_cases[] = {
    "--shape 0 --activation relu",
    "--shape 3,133 --activation relu --dtype f16",
    "--shape 1031 --activation gelu",
    "--shape 1031 --activation gelu-tanh",
    "--shape 1031 --activation silu --dtype bf16",
    "--shape 1031 --activation sigmoid",
    "--shape 1031 --activation tanh",
    EACH_ACTIVATION("--shape 133 --dtype f16"),
    EACH_ACTIVATION("--shape 133 --dtype bf16"),
    NULL,
};

static const operation activate_operation = {
    .name = "activate",
    .usage = "X.npy --activation " ACTIVATION_NAMES "\tf32, f16 or bf16",
    .input_count = 1,
    .options = OPTIONS(&activation_option),
    .default_type = LK_F32,
    .plan = plan_activate,
    .launch = launch_activate,
    .reference = activate_reference,
    .roughen = widen,
    .cases = activate_cases,
};

const operation *const elementwise_operations[] = {&add_operation, &multiply_operation,
                                                   &activate_operation, NULL};
