#include "ops/common/command_layers.h"

#include <math.h>
#include <strings.h>

static const option op_option = {.name = "--op", .takes_value = true};
static const option window_option = {.name = "--window", .takes_value = true};
static const option stride_option = {.name = "--stride", .takes_value = true};
static const option padding_option = {.name = "--padding", .takes_value = true};
static const option dilation_option = {.name = "--dilation", .takes_value = true};
static const option ceil_mode_option = {.name = "--ceil-mode"};
static const option exclude_padding_option = {.name = "--exclude-padding"};

static outcome describe(const job *call, lk_pool2d_problem *p)
{
    const options *given = call->options;
    const int64_t *in = call->inputs[0].shape.sizes;
    const char *op = value_of(given, &op_option);
    *p = (lk_pool2d_problem)LK_POOL2D_PROBLEM;
    if (!op || (strcasecmp(op, "max") != 0 && strcasecmp(op, "average") != 0))
        return REFUSE("pool2d needs --op max or --op average");
    if (!value_of(given, &window_option))
        return REFUSE("pool2d needs --window, as in 2 or 3,2");
    p->pooling = strcasecmp(op, "max") == 0 ? LK_POOL_MAX : LK_POOL_AVERAGE;
    p->type = call->inputs[0].type;
    p->batch = in[0];
    p->height = in[1];
    p->width = in[2];
    p->channels = in[3];
    p->in = call->device_inputs[0];
    p->out = call->device_output;
    p->ceil_mode = value_of(given, &ceil_mode_option);
    p->exclude_padding = value_of(given, &exclude_padding_option);
    STEP(read_pair(given, &window_option, p->window));
    STEP(read_pair(given, value_of(given, &stride_option) ? &stride_option : &window_option,
                   p->stride));
    STEP(read_pair(given, &padding_option, p->padding));
    return read_pair(given, &dilation_option, p->dilation);
}

static outcome plan(job *call)
{
    lk_pool2d_problem p;
    STEP(require_rank(call, &call->inputs[0], 4, 4));
    STEP(require_floats(call, &call->inputs[0], 4));
    STEP(describe(call, &p));
    call->output = (tensor){.type = p.type, .shape = {4, {p.batch, 0, 0, p.channels}}};
    shape *out = &call->output.shape;
    CALL(lk_pool2d_output_size(&p, &out->sizes[1], &out->sizes[2]));
    if (p.stride[0] == 0 || p.stride[1] == 0)
        return REFUSE("--stride must be at least 1");
    call->flops = (double)count_of(out) * (double)(p.window[0] * p.window[1]);
    return DONE;
}

static lk_status launch(const job *call, lk_stream *stream)
{
    lk_pool2d_problem problem;
    describe(call, &problem);
    return lk_pool2d(stream, &problem);
}

/* `channel` points at one channel of an image's first pixel. */
static double pool_window(const lk_pool2d_problem *p, const double *channel, int64_t row,
                          int64_t column, double *slack)
{
    double largest = -INFINITY, sum = 0, magnitude = 0, counted = 0;
    for (int64_t tap = 0; tap < p->window[0] * p->window[1]; tap++) {
        int64_t y = row * p->stride[0] - p->padding[0] + tap / p->window[1] * p->dilation[0];
        int64_t x = column * p->stride[1] - p->padding[1] + tap % p->window[1] * p->dilation[1];
        if (y < 0 || y >= p->height || x < 0 || x >= p->width) {
            counted += !p->exclude_padding && y < p->height + p->padding[0] &&
                       x < p->width + p->padding[1];
            continue;
        }
        double value = channel[(y * p->width + x) * p->channels];
        largest = isnan(value) || value > largest ? value : largest;
        sum += value;
        magnitude += fabs(value);
        counted++;
    }
    if (p->pooling == LK_POOL_MAX)
        return largest;
    *slack = 0x1p-23 * (4 + sqrt(counted)) * magnitude / counted;
    return sum / counted;
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    lk_pool2d_problem p;
    describe(call, &p);
    const int64_t *out = call->output.shape.sizes;
    for (int64_t at = 0, all = count_of(&call->output.shape); at < all; at++) {
        int64_t pixel = at / out[3], image = pixel / out[2] / out[1];
        const double *channel = inputs[0] + image * p.height * p.width * p.channels + at % out[3];
        expected.values[at] =
            pool_window(&p, channel, pixel / out[2] % out[1], pixel % out[2], &expected.slack[at]);
    }
}

/* All values are negative, so that padding with zeros would win a maximum. A few are NaN. */
static void roughen(job *call)
{
    tensor *in = &call->inputs[0];
    for (int64_t i = 0, count = count_of(&in->shape); i < count; i++)
        set_element(in, i, i % 211 == 210 ? NAN : element_of(in, i) - 1);
}

static const char *const cases[] = {
    "--shape 0,4,4,8 --op max --window 2",
    "--shape 1,1,1,1 --op average --window 1",
    "--shape 2,9,11,15 --op max --window 3 --stride 2 --padding 1",
    "--shape 2,8,7,3 --op average --window 3,2 --stride 2,3 --padding 1 --ceil-mode",
    "--shape 1,10,9,16 --op max --window 2,3 --stride 1 --dilation 3,2 --padding 1 --dtype f16",
    "--shape 1,6,6,23 --op average --window 3 --padding 1 --exclude-padding --dtype f16",
    "--shape 3,7,7,71 --op average --window 7 --dtype bf16",
    "--shape 2,13,13,64 --op max --window 2 --ceil-mode --dtype bf16",
    NULL,
};

static const operation pool2d_operation = {
    .name = "pool2d",
    .usage = "X.npy --op max|average --window N [--stride N] [--padding N] [--dilation N]\n"
             "       [--ceil-mode] [--exclude-padding]\tof N x H x W x C; f32, f16 or bf16",
    .input_count = 1,
    .options = OPTIONS(&op_option, &window_option, &stride_option, &padding_option,
                       &dilation_option, &ceil_mode_option, &exclude_padding_option),
    .default_type = LK_F32,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .roughen = roughen,
    .cases = cases,
};

const operation *const pool2d_operations[] = {&pool2d_operation, NULL};
