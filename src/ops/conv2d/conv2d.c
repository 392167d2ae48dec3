#include "conv2d/arguments.h"
#include "ops/common/operands.h"
#include "ops/gemm/limits.h"

FLOAT_INSTANCES(conv2d);

enum { MAX_EXTENT = 1 << 29 };

static lk_status plan_axis(const char *name, int64_t inputs, int64_t taps, int64_t stride,
                           int64_t padding, int64_t dilation, conv2d_axis *axis)
{
    if (inputs < 0 || taps < 1 || stride < 1 || padding < 0 || dilation < 1 ||
        lk_max(lk_max(inputs, taps), stride) > MAX_EXTENT || padding > MAX_EXTENT ||
        dilation > MAX_EXTENT)
        return INVALID("conv2d: along the %s, the image has %" PRId64 ", the filter %" PRId64
                       ", stride %" PRId64 ", padding %" PRId64 " and dilation %" PRId64
                       "; the image and padding are from 0, the rest from 1, all to 2^29",
                       name, inputs, taps, stride, padding, dilation);
    int64_t window = (taps - 1) * dilation + 1, padded = inputs + 2 * padding;
    if (window > padded)
        return INVALID("conv2d: the filter spans %" PRId64 ", over the padded %s of %" PRId64,
                       window, name, padded);
    *axis = (conv2d_axis){(int)inputs,
                          (int)stride,
                          (int)padding,
                          (int)dilation,
                          lki_divisor_of((padded - window) / stride + 1),
                          lki_divisor_of(taps)};
    return LK_OK;
}

static lk_status plan(const lk_conv2d_problem *given, lk_conv2d_problem *p, conv2d_arguments *args)
{
    *p = (lk_conv2d_problem)LK_CONV2D_PROBLEM;
    TRY(lki_read_problem("conv2d", "LK_CONV2D_PROBLEM", p, given,
                         offsetof(lk_conv2d_problem, stride)));
    p->out_type = p->out_type ? p->out_type : p->type;
    TRY(lki_check_float_type("conv2d", p->type));
    TRY(lki_check_float_type("conv2d's output", p->out_type));
    TRY(lki_check_activation("conv2d", p->activation));
    TRY(plan_axis("height", p->height, p->filter_height, p->stride[0], p->padding[0],
                  p->dilation[0], &args->y));
    TRY(plan_axis("width", p->width, p->filter_width, p->stride[1], p->padding[1], p->dilation[1],
                  &args->x));
    int64_t depth, pixels = (int64_t)args->y.outputs.value * args->x.outputs.value;
    TRY(lki_count_elements("conv2d", p->filter_height, p->filter_width, p->channels, &depth));
    if (depth > GEMM_MAX_SIZE || pixels > GEMM_MAX_SIZE || (uint64_t)p->filters > GEMM_MAX_BIAS)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "conv2d: a filter has %" PRId64 " elements and an output %" PRId64
                    " pixels, of %d at most; there are %" PRId64 " filters, of 0 to 2^29",
                    depth, pixels, GEMM_MAX_SIZE, p->filters);
    args->channels = lki_divisor_of(p->channels ? p->channels : 1);
    args->gemm = (lk_gemm_arguments){.b = p->weights,
                                     .lda = p->channels,
                                     .ldb = depth,
                                     .ldc = p->filters,
                                     .n = (int)p->filters,
                                     .k = (int)depth,
                                     .out_type = p->out_type,
                                     .activation = p->activation,
                                     .bias = p->bias};
    return LK_OK;
}

lk_status lk_conv2d_output_size(const lk_conv2d_problem *problem, int64_t *height, int64_t *width)
{
    REQUIRE(problem);
    REQUIRE(height);
    REQUIRE(width);
    lk_conv2d_problem p;
    conv2d_arguments args = {0};
    TRY(plan(problem, &p, &args));
    *height = args.y.outputs.value;
    *width = args.x.outputs.value;
    return LK_OK;
}

lk_status lk_conv2d(lk_stream *stream, const lk_conv2d_problem *problem)
{
    REQUIRE(stream);
    REQUIRE(problem);
    lk_conv2d_problem p;
    conv2d_arguments args = {0};
    TRY(plan(problem, &p, &args));
    int64_t pixels = (int64_t)args.y.outputs.value * args.x.outputs.value;
    operand in = {"in", p.in, p.type, 0}, out = {"out", p.out, p.out_type, 0};
    operand weights = {"weights", p.weights, p.type, 0};
    TRY(lki_count_elements("conv2d", p.batch, p.height * p.width, p.channels, &in.elements));
    TRY(lki_count_elements("conv2d", p.batch, pixels, p.filters, &out.elements));
    TRY(lki_count_elements("conv2d", p.filters, args.gemm.k, 1, &weights.elements));
    TRY(lki_check_operands("conv2d", out, in, false));
    TRY(lki_check_operands("conv2d", out, weights, false));
    TRY(lki_check_operands("conv2d", out, (operand){"bias", p.bias, LK_F32, p.bias ? p.filters : 0},
                           false));
    if (out.elements == 0)
        return LK_OK;

    /* A launch takes as many images as one buffer reaches, and an int counts the pixels of. */
    int64_t in_bytes = in.elements / p.batch * (int64_t)lk_type_bytes(p.type);
    int64_t out_bytes = out.elements / p.batch * (int64_t)lk_type_bytes(p.out_type);
    int64_t most = lk_min(GEMM_MAX_SIZE / (in_bytes + 1), GEMM_MAX_SIZE / pixels);
    for (int64_t first = 0; first < p.batch; first += args.images) {
        args.images = lk_clamp_count(p.batch - first, most > 1 ? (int)most : 1);
        args.gemm.a = p.in ? (const char *)p.in + first * in_bytes : NULL;
        args.gemm.c = (char *)p.out + first * out_bytes;
        args.gemm.m = (int)(args.images * pixels);
        int64_t tiles = lk_ceil_div(args.gemm.m, CONV2D_TILE) * lk_ceil_div(p.filters, CONV2D_TILE);
        TRY(lk_launch(stream, conv2d_instances[p.type], lk_grid_1d(tiles), &args, sizeof args));
    }
    return LK_OK;
}
