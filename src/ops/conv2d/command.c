#include "ops/common/command_epilogue.h"
#include "ops/common/command_layers.h"

#include <inttypes.h>
#include <math.h>

static const option stride_option = {.name = "--stride", .takes_value = true};
static const option padding_option = {.name = "--padding", .takes_value = true};
static const option dilation_option = {.name = "--dilation", .takes_value = true};
static const option groups_option = {.name = "--groups", .takes_value = true};

enum { IMAGES, WEIGHTS, BIAS };

static outcome read_groups(const options *given, int64_t channels, int64_t *groups)
{
    shape list = {1, {1}};
    STEP(read_numbers(given, &groups_option, &list));
    if (list.rank != 1 || list.sizes[0] < 1)
        return REFUSE("--groups takes one number, from 1");
    *groups = list.sizes[0];
    if (channels % *groups)
        return REFUSE("--groups: %" PRId64 " does not divide the %" PRId64 " channels", *groups,
                      channels);
    return DONE;
}

static outcome describe(const job *call, lk_conv2d_problem *p)
{
    const int64_t *in = call->inputs[IMAGES].shape.sizes,
                  *weights = call->inputs[WEIGHTS].shape.sizes;
    *p = (lk_conv2d_problem)LK_CONV2D_PROBLEM;
    p->type = call->inputs[IMAGES].type;
    p->out_type = call->output.type;
    p->batch = in[0];
    p->height = in[1];
    p->width = in[2];
    p->channels = in[3];
    p->filters = weights[0];
    p->filter_height = weights[1];
    p->filter_width = weights[2];
    p->in = call->device_inputs[IMAGES];
    p->weights = call->device_inputs[WEIGHTS];
    p->bias = call->device_inputs[BIAS];
    p->out = call->device_output;
    p->activation = activation_of(call);
    STEP(read_groups(call->options, p->channels, &p->groups));
    STEP(read_pair(call->options, &stride_option, p->stride));
    STEP(read_pair(call->options, &padding_option, p->padding));
    return read_pair(call->options, &dilation_option, p->dilation);
}

static outcome plan(job *call)
{
    static const lk_type types[] = {LK_F16, LK_BF16, LK_F32, 0};
    tensor *in = call->inputs;
    for (int i = IMAGES; i <= WEIGHTS; i++) {
        STEP(require_rank(call, &in[i], 4, 4));
        STEP(require_type(call, &in[i], types));
    }
    STEP(require_same_type(&in[IMAGES], &in[WEIGHTS]));
    STEP(check_activation(call));
    call->output.type = in[IMAGES].type;
    STEP(read_type(call->options, &out_dtype_option, &call->output.type));
    lk_conv2d_problem p;
    STEP(describe(call, &p));
    int64_t channels = p.channels / p.groups;
    if (in[WEIGHTS].shape.sizes[3] != channels)
        return REFUSE("channels, the last axis of both, do not match: %s has shape %s and %s has "
                      "%s, where --groups %" PRId64 " needs %" PRId64,
                      in[IMAGES].name, text_of(&in[IMAGES].shape).text, in[WEIGHTS].name,
                      text_of(&in[WEIGHTS].shape).text, p.groups, channels);
    shape *out = &call->output.shape;
    *out = (shape){4, {p.batch, 0, 0, p.filters}};
    CALL(lk_conv2d_output_size(&p, &out->sizes[1], &out->sizes[2]));
    call->flops = 2 * (double)count_of(out) * (double)(p.filter_height * p.filter_width * channels);
    return plan_floats(&in[BIAS], &bias_option, p.filters, false);
}

static lk_status launch(const job *call, lk_stream *stream)
{
    lk_conv2d_problem problem;
    describe(call, &problem);
    return lk_conv2d(stream, &problem);
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    lk_conv2d_problem p;
    describe(call, &p);
    const int64_t *out = call->output.shape.sizes, taps = p.filter_height * p.filter_width;
    const int64_t channels = call->inputs[WEIGHTS].shape.sizes[3];
    for (int64_t at = 0, step = sampling_step(call), all = count_of(&call->output.shape); at < all;
         at++) {
        expected.slack[at] = NOT_WORKED_OUT;
        if (at % step)
            continue;
        int64_t filter = at % p.filters, pixel = at / p.filters, image = pixel / out[2] / out[1];
        const double *group = inputs[IMAGES] + filter * p.groups / p.filters * channels;
        double sum = inputs[BIAS] ? inputs[BIAS][filter] : 0, magnitude = fabs(sum);
        for (int64_t tap = 0; tap < taps; tap++) {
            int64_t y = pixel / out[2] % out[1] * p.stride[0] +
                        tap / p.filter_width * p.dilation[0] - p.padding[0];
            int64_t x =
                pixel % out[2] * p.stride[1] + tap % p.filter_width * p.dilation[1] - p.padding[1];
            for (int64_t c = 0; y >= 0 && y < p.height && x >= 0 && x < p.width && c < channels;
                 c++) {
                double product = group[((image * p.height + y) * p.width + x) * p.channels + c] *
                                 inputs[WEIGHTS][(filter * taps + tap) * channels + c];
                sum += product;
                magnitude += fabs(product);
            }
        }
        expected.values[at] = sum;
        expected.slack[at] = magnitude * 0x1p-23 * (4 + sqrt((double)(taps * channels)));
        activate_expectation(call, &expected.values[at], &expected.slack[at]);
    }
}

static outcome shape_inputs(job *call, const shape *given)
{
    const int64_t *s = given->sizes;
    if (given->rank != 7)
        return REFUSE("conv2d takes --shape N,H,W,C,FILTERS,R,S");
    int64_t groups = 1;
    STEP(read_groups(call->options, s[3], &groups));
    call->inputs[IMAGES].shape.rank = 4;
    call->inputs[WEIGHTS].shape = (shape){4, {s[4], s[5], s[6], s[3] / groups}};
    call->inputs[BIAS].shape = (shape){1, {s[4]}};
    return DONE;
}

/* For one type: each way in which the direct kernel stores, then the GEMM's straight-line ones. */
#define EACH_STORE(type)                                                                        \
    "--shape 1,5,4,16,16,3,3 --groups 16 --bias any --activation gelu --dtype " type,           \
        "--shape 1,5,4,16,16,2,2 --groups 2 --activation relu --out-dtype f32 --dtype " type,   \
        "--shape 1,4,3,11,11,2,1 --groups 11 --activation tanh --out-dtype f16 --dtype " type,  \
        "--shape 1,4,3,6,12,2,2 --groups 3 --bias any --out-dtype bf16 --dtype " type,          \
        "--shape 1,4,3,6,12,2,2 --groups 3 --activation sigmoid --out-dtype f32 --dtype " type, \
        "--shape 1,3,3,8,16,2,2 --bias any --activation relu --dtype " type,                    \
        "--shape 1,3,3,8,16,2,2 --out-dtype f32 --dtype " type

static const char *const cases[] = {
    "--shape 0,4,4,8,8,3,3",
    "--shape 1,2,2,0,3,1,1 --bias any",
    "--shape 1,1,1,1,1,1,1",
    "--shape 2,9,8,16,24,3,3 --padding 1 --bias any --activation relu",
    "--shape 1,13,11,3,9,5,5 --stride 2 --padding 2 --out-dtype f32",
    "--shape 1,7,9,32,130,1,2 --stride 1,3 --padding 0,4 --dtype bf16",
    "--shape 2,11,7,12,8,3,2 --stride 2,1 --padding 1,2 --dilation 2,3 --dtype f32",
    "--shape 1,5,4,3,9,2,2 --bias any --activation gelu --dtype bf16 --out-dtype f32",
    "--shape 1,5,4,8,16,2,2 --bias any --activation tanh --dtype f32 --out-dtype f16",
    "--shape 1,6,5,48,36,3,2 --groups 3 --padding 1 --bias any",
    "--shape 1,4,3,10,40,2,2 --groups 2 --bias any --dtype f32",
    "--shape 1,2,2,0,4,1,1 --groups 2 --bias any",
    "--shape 2,9,7,88,88,3,3 --groups 88 --padding 1 --bias any --activation relu",
    "--shape 1,11,6,13,13,3,2 --groups 13 --stride 2,1 --padding 2,1 --dilation 2,3 --dtype bf16",
    "--shape 1,6,5,16,48,2,3 --groups 16 --bias any --activation silu --dtype f32 --out-dtype bf16",
    "--shape 1,5,5,24,24,3,3 --groups 6 --stride 2 --padding 1 --dtype bf16 --out-dtype f32",
    "--shape 1,4,4,64,72,3,3 --groups 8 --padding 1",
    "--shape 1,5,4,15,15,2,2 --groups 5 --bias any --dtype f32 --out-dtype f16",
    "--shape 1,9,5,24,24,3,2 --groups 24 --stride 2,1 --dilation 2,3 --padding 3,1 --dtype bf16",
    "--shape 1,3,3,12,6,2,2 --groups 6 --out-dtype f32",
    EACH_STORE("f16"),
    EACH_STORE("bf16"),
    EACH_STORE("f32"),
    NULL,
};

static const operation conv2d_operation = {
    .name = "conv2d",
    .usage = "X.npy W.npy [--stride Y,X] [--padding Y,X] [--dilation Y,X] [--groups G]\n"
             "       [--bias BIAS.npy] [--activation NAME] [--out-dtype TYPE]"
             "\tN x H x W x C by FILTERS x R x S x C/G; f16, bf16 or f32; --shape is "
             "N,H,W,C,FILTERS,R,S",
    .input_count = 2,
    .optional_inputs = {&bias_option},
    .options = OPTIONS(&out_dtype_option, &bias_option, &activation_option, &stride_option,
                       &padding_option, &dilation_option, &groups_option),
    .default_type = LK_F16,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .shape_inputs = shape_inputs,
    .cases = cases,
};

const operation *const conv2d_operations[] = {&conv2d_operation, NULL};
