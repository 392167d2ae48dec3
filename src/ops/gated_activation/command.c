#include "ops/common/command_epilogue.h"
#include "ops/common/command_layers.h"

#include <inttypes.h>
#include <math.h>

static outcome plan(job *call)
{
    const tensor *in = &call->inputs[0];
    STEP(require_floats(call, in, 1));
    if (!value_of(call->options, &activation_option))
        return REFUSE("gated-activation needs --activation " ACTIVATION_NAMES);
    STEP(check_activation(call));
    if (size_from_end(&in->shape, 1) % 2)
        return REFUSE("%s: its rows of %" PRId64 " values do not halve into gates and ups",
                      in->name, size_from_end(&in->shape, 1));
    call->output = (tensor){.type = in->type, .shape = in->shape};
    call->output.shape.sizes[in->shape.rank - 1] /= 2;
    call->flops = (double)count_of(&in->shape);
    return DONE;
}

static lk_status launch(const job *call, lk_stream *stream)
{
    const shape *out = &call->output.shape;
    return lk_gated_activation(stream, activation_of(call), call->output.type, call->device_output,
                               call->device_inputs[0], count_before(out, 1), size_from_end(out, 1),
                               value_of(call->options, &interleaved_option));
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    int64_t columns = size_from_end(&call->output.shape, 1);
    bool interleaved = value_of(call->options, &interleaved_option);
    for (int64_t i = 0, count = count_of(&call->output.shape); i < count; i++) {
        int64_t at = interleaved ? 2 * i : i + i / columns * columns;
        double gate = inputs[0][at], up = inputs[0][at + (interleaved ? 1 : columns)], slack = 0;
        activate_expectation(call, &gate, &slack);
        expected.values[i] = gate * up;
        expected.slack[i] = (slack + 0x1p-23 * fabs(gate)) * fabs(up) + 0x1p-126;
    }
}

/* The gates reach into the activations' tails. */
static void roughen(job *call)
{
    tensor *in = &call->inputs[0];
    for (int64_t i = 0, count = count_of(&in->shape); i < count; i += 3)
        set_element(in, i, 20 * element_of(in, i));
}

static const char *const cases[] = {
    "--shape 0,8 --activation silu",
    "--shape 3,0 --activation silu",
    "--shape 2 --activation none",
    "--shape 19,266 --activation silu",
    "--shape 5,42 --activation gelu --interleaved",
    "--shape 2,3,64 --activation tanh",
    "--dtype f16 --shape 9,46 --activation gelu-tanh",
    "--dtype f16 --shape 9,94 --activation relu --interleaved",
    "--dtype bf16 --shape 3,3072 --activation silu",
    "--dtype bf16 --shape 7,18 --activation sigmoid --interleaved",
    NULL,
};

static const operation gated_activation_operation = {
    .name = "gated-activation",
    .usage = "X.npy --activation NAME [--interleaved]\tactivation(gate) * up, from the halves of "
             "each row; f32, f16 or bf16",
    .input_count = 1,
    .options = OPTIONS(&activation_option, &interleaved_option),
    .default_type = LK_F32,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .roughen = roughen,
    .cases = cases,
};

const operation *const gated_activation_operations[] = {&gated_activation_operation, NULL};
