#include "ops/common/runs.h"
#include "pool2d/arguments.h"

SHIPPED_KERNEL(pool2d_any);

enum { MAX_EXTENT = 1 << 29 };

static bool is_extent(int64_t size)
{
    return size >= 1 && size <= MAX_EXTENT;
}

static lk_status plan_axis(const lk_pool2d_problem *p, int which, pool2d_axis *axis)
{
    const char *name = which ? "width" : "height";
    int64_t inputs = which ? p->width : p->height, window = p->window[which];
    int64_t stride = p->stride[which] ? p->stride[which] : window;
    int64_t padding = p->padding[which], dilation = p->dilation[which];
    if (!is_extent(inputs) || !is_extent(window) || !is_extent(stride) || !is_extent(dilation) ||
        !is_extent((window - 1) * dilation + 1))
        return INVALID("pool2d: along the %s, the image has %" PRId64 ", the window %" PRId64
                       ", stride %" PRId64 " and dilation %" PRId64
                       "; each, and the window's span, must be from 1 to 2^29",
                       name, inputs, window, stride, dilation);
    if (padding < 0 || padding > window / 2)
        return INVALID("pool2d: along the %s, the padding is %" PRId64
                       ", and must be from 0 to half the window of %" PRId64,
                       name, padding, window);
    if (p->pooling == LK_POOL_AVERAGE && dilation != 1)
        return FAIL(LK_ERROR_UNSUPPORTED, "pool2d: an average takes no dilation");
    int64_t span = (window - 1) * dilation + 1, padded = inputs + 2 * padding;
    int64_t travel = padded - span + (p->ceil_mode ? stride - 1 : 0);
    if (travel < 0)
        return INVALID("pool2d: the window spans %" PRId64 ", over the padded %s of %" PRId64, span,
                       name, padded);
    int64_t last = travel / stride;
    if (p->ceil_mode && last * stride >= inputs + padding)
        last--;
    *axis = (pool2d_axis){(int)inputs,  (int)window,   (int)stride,
                          (int)padding, (int)dilation, lki_divisor_of(last + 1)};
    return LK_OK;
}

static lk_status plan(const lk_pool2d_problem *given, lk_pool2d_problem *p, pool2d_arguments *args)
{
    *p = (lk_pool2d_problem)LK_POOL2D_PROBLEM;
    TRY(lki_read_problem("pool2d", "LK_POOL2D_PROBLEM", p, given,
                         offsetof(lk_pool2d_problem, stride)));
    if ((unsigned)p->pooling > LK_POOL_AVERAGE)
        return INVALID("pool2d: %d is not an lk_pooling", (int)p->pooling);
    *args = (pool2d_arguments){.out = p->out,
                               .in = p->in,
                               .channels = p->channels,
                               .type = p->type,
                               .averages = p->pooling == LK_POOL_AVERAGE,
                               .exclude_padding = p->exclude_padding};
    TRY(plan_axis(p, 0, &args->y));
    return plan_axis(p, 1, &args->x);
}

lk_status lk_pool2d_output_size(const lk_pool2d_problem *problem, int64_t *height, int64_t *width)
{
    REQUIRE(problem);
    REQUIRE(height);
    REQUIRE(width);
    lk_pool2d_problem p;
    pool2d_arguments args;
    TRY(plan(problem, &p, &args));
    *height = args.y.outputs.value;
    *width = args.x.outputs.value;
    return LK_OK;
}

lk_status lk_pool2d(lk_stream *stream, const lk_pool2d_problem *problem)
{
    REQUIRE(stream);
    REQUIRE(problem);
    lk_pool2d_problem p;
    pool2d_arguments args;
    TRY(plan(problem, &p, &args));
    TRY(lki_check_float_type("pool2d", p.type));
    int64_t inputs, pixels;
    TRY(lki_count_elements("pool2d", p.batch, p.height * p.width, p.channels, &inputs));
    TRY(lki_count_elements("pool2d", p.batch, args.y.outputs.value, args.x.outputs.value, &pixels));
    if (inputs == 0)
        return LK_OK;
    TRY(lki_plan_runs("pool2d", pixels, lk_ceil_div(p.channels, RUN), &args.grid));
    TRY(lki_check_operands("pool2d", (operand){"out", p.out, p.type, pixels * p.channels},
                           (operand){"in", p.in, p.type, inputs}, false));
    return lki_launch_runs(stream, &pool2d_any, args.grid, 1, &args, sizeof args);
}
