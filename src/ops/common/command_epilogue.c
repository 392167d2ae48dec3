#include "ops/common/command_epilogue.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

const option out_dtype_option = {.name = "--out-dtype", .takes_value = true};
const option bias_option = {.name = "--bias", .takes_value = true};
const option activation_option = {.name = "--activation", .takes_value = true};

enum { NOT_AN_ACTIVATION = -1 };

static int find_activation(const char *given)
{
    static const char *const names[][2] = {[LK_ACTIVATION_NONE] = {"none", "none"},
                                           [LK_ACTIVATION_RELU] = {"relu", "relu"},
                                           [LK_ACTIVATION_GELU] = {"gelu", "gelu"},
                                           [LK_ACTIVATION_GELU_TANH] = {"gelu-tanh", "gelu_tanh"},
                                           [LK_ACTIVATION_SILU] = {"silu", "swish"},
                                           [LK_ACTIVATION_SIGMOID] = {"sigmoid", "sigmoid"},
                                           [LK_ACTIVATION_TANH] = {"tanh", "tanh"}};
    for (int i = 0; i <= LK_ACTIVATION_TANH; i++)
        if (!given || strcasecmp(given, names[i][0]) == 0 || strcasecmp(given, names[i][1]) == 0)
            return i;
    return NOT_AN_ACTIVATION;
}

outcome check_activation(const job *call)
{
    const char *given = value_of(call->options, &activation_option);
    return find_activation(given) == NOT_AN_ACTIVATION
               ? REFUSE("--activation: '%s' is not one of " ACTIVATION_NAMES, given)
               : DONE;
}

lk_activation activation_of(const job *call)
{
    return (lk_activation)find_activation(value_of(call->options, &activation_option));
}

static double activated(lk_activation which, double x)
{
    bool gates = which == LK_ACTIVATION_GELU || which == LK_ACTIVATION_GELU_TANH ||
                 which == LK_ACTIVATION_SILU;
    if (gates && x == -INFINITY)
        return 0;
    switch (which) {
    case LK_ACTIVATION_RELU: return x < 0 ? 0 : x;
    case LK_ACTIVATION_GELU: return x * erfc(-x * M_SQRT1_2) / 2;
    case LK_ACTIVATION_GELU_TANH:
        return x / (1 + exp(-2 * sqrt(M_2_PI) * (x + 0.044715 * x * x * x)));
    case LK_ACTIVATION_SILU: return x / (1 + exp(-x));
    case LK_ACTIVATION_SIGMOID: return 1 / (1 + exp(-x));
    case LK_ACTIVATION_TANH: return tanh(x);
    default: return x;
    }
}

void activate_expectation(const job *call, double *value, double *slack)
{
    lk_activation which = activation_of(call);
    double x = *value;
    *value = activated(which, x);
    if (which <= LK_ACTIVATION_RELU)
        return;
    /* The argument's error counts by how far it moves the result, which in a tail is very little.
     * Twice the move at either end covers a turning point between them. */
    double moved = fmax(fabs(activated(which, x - *slack) - *value),
                        fabs(activated(which, x + *slack) - *value));
    *slack = fmin(2 * moved, 1.2 * *slack) + 0x1p-20 * fabs(*value) + 0x1p-147;
}

outcome plan_floats(tensor *input, const option *which, int64_t count, bool or_one)
{
    if (!input->name)
        return DONE;
    if (!LKI_IS_FLOAT(input->type))
        return REFUSE("%s: holds %s, and %s takes f64, f32 or f16", input->name,
                      lk_type_name(input->type), which->name);
    int long_axes = 0;
    for (int i = 0; i < input->shape.rank; i++)
        long_axes += input->shape.sizes[i] != 1;
    if (long_axes > 1 || (count_of(&input->shape) != count && !(or_one && long_axes == 0)))
        return REFUSE("%s: has shape %s, and %s needs %s%" PRId64 " values", input->name,
                      text_of(&input->shape).text, which->name, or_one ? "1 or " : "", count);
    return convert_tensor(input, LK_F32);
}
