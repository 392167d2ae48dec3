#include "cli/operation.h"

#include <float.h>
#include <math.h>

static const option to_option = {.name = "--to", .takes_value = true};
static const option saturate_option = {.name = "--saturate"};

static outcome plan(job *call)
{
    const tensor *in = &call->inputs[0];
    if (!value_of(call->options, &to_option))
        return REFUSE("convert needs --to, such as --to bf16");
    if (!LKI_IS_FLOAT(in->type))
        return REFUSE("%s: holds %s; add --from TYPE if those are the bits of a small float, or "
                      "--dtype f64 if they are numbers",
                      in->name, lk_type_name(in->type));
    call->output.shape = in->shape;
    STEP(read_type(call->options, &to_option, &call->output.type));
    if (call->output.type != LK_F32 && !LKI_IS_SMALL_FLOAT(call->output.type))
        return REFUSE("--to takes f32 or a smaller float, not %s", lk_type_name(call->output.type));
    return DONE;
}

static lk_status launch(const job *call, lk_stream *stream)
{
    return (value_of(call->options, &saturate_option) ? lk_convert_saturating : lk_convert)(
        stream, call->output.type, call->device_output, call->inputs[0].type,
        call->device_inputs[0], count_of(&call->output.shape));
}

/* Rounds by scaling, from the formats' published figures, and shares nothing with the kernel's way.
 */
static void reference(const job *call, const double *const *inputs, expectation expected)
{
    static const struct {
        int mantissa, least_exponent;
        double largest, overflow;
    } formats[] = {
        [LK_F32] = {23, -126, FLT_MAX, INFINITY},    [LK_F16] = {10, -14, 65504, INFINITY},
        [LK_BF16] = {7, -126, 0x1.FEp127, INFINITY}, [LK_E4M3] = {3, -6, 448, NAN},
        [LK_E5M2] = {2, -14, 57344, INFINITY},       [LK_E4M3FNUZ] = {3, -7, 240, NAN},
        [LK_E5M2FNUZ] = {2, -15, 57344, NAN},
    };
    lk_type type = call->output.type;
    double beyond =
        value_of(call->options, &saturate_option) ? formats[type].largest : formats[type].overflow;
    for (int64_t i = 0, count = count_of(&call->output.shape); i < count; i++) {
        double x = inputs[0][i];
        int exponent = isfinite(x) && ilogb(x) > formats[type].least_exponent
                           ? ilogb(x)
                           : formats[type].least_exponent;
        double step = ldexp(1, exponent - formats[type].mantissa),
               rounded = nearbyint(x / step) * step;
        expected.values[i] = fabs(rounded) > formats[type].largest ? copysign(beyond, x) : rounded;
    }
}

/* Every binade that the small formats have and some beyond, with many ties, and the special values.
 */
static void roughen(job *call)
{
    tensor *in = &call->inputs[0];
    static const double specials[] = {0,   INFINITY, -INFINITY, NAN,   464,
                                      465, 248,      61440,     65520, 1e-40};
    for (int64_t i = 0, count = count_of(&in->shape); i < count; i++) {
        double x = i % 3 ? element_of(in, i) : round(32 * element_of(in, i)) / 32;
        set_element(in, i, i < 10 ? specials[i] : ldexp(x, (int)(i % 47) - 28));
    }
}

static const char *const cases[] = {
    "--shape 0 --to f16",
    "--shape 5003 --to f16",
    "--shape 5003 --to bf16",
    "--shape 5003 --to e4m3",
    "--shape 5003 --to e5m2",
    "--shape 5003 --to e4m3fnuz",
    "--shape 5003 --to e5m2fnuz",
    "--shape 2049 --from f64 --to f32",
    "--shape 2049 --from f64 --to f16",
    "--shape 2049 --from f16 --to bf16",
    "--shape 2049 --from bf16 --to f16",
    "--shape 2049 --from e4m3 --to f32",
    "--shape 2049 --from e5m2 --to f32",
    "--shape 2049 --from e4m3fnuz --to e4m3",
    "--shape 2049 --from e5m2fnuz --to f32",
    "--shape 2049 --to e4m3 --saturate",
    "--shape 2049 --to e5m2fnuz --saturate",
    "--shape 2049 --from f16 --to f16 --saturate",
    "--shape 2049 --from f64 --to f32 --saturate",
    NULL,
};

static const operation convert_operation = {
    .name = "convert",
    .usage = "X.npy --to f32|f16|bf16|e4m3|e5m2|e4m3fnuz|e5m2fnuz [--from TYPE] [--saturate]\t"
             "rounds to nearest even; bf16 and fp8 travel as their bits, in u16 and u8",
    .input_count = 1,
    .options = OPTIONS(&to_option, &saturate_option),
    .default_type = LK_F32,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .roughen = roughen,
    .cases = cases,
};

const operation *const convert_operations[] = {&convert_operation, NULL};
