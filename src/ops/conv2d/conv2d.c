#include "conv2d/arguments.h"
#include "ops/common/operands.h"
#include "ops/gemm/limits.h"

FLOAT_INSTANCES(conv2d);
FLOAT_INSTANCES(conv2d_direct);

enum { MAX_EXTENT = 1 << 29 };
/* A group with more filters than this fills enough of a matrix tile for the GEMM to be faster. */
enum { DIRECT_MAX_FILTERS = 16 };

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

static lk_status check_groups(const lk_conv2d_problem *p)
{
    if (p->groups < 1 || p->groups > MAX_EXTENT)
        return INVALID("conv2d: groups is %" PRId64 ", and must be from 1 to 2^29", p->groups);
    if (p->channels % p->groups || p->filters % p->groups)
        return INVALID("conv2d: %" PRId64 " groups must divide both the %" PRId64
                       " channels and the %" PRId64 " filters",
                       p->groups, p->channels, p->filters);
    if (p->channels > GEMM_MAX_SIZE)
        return FAIL(LK_ERROR_UNSUPPORTED, "conv2d: there are %" PRId64 " channels, of %d at most",
                    p->channels, GEMM_MAX_SIZE);
    return LK_OK;
}

static lk_status plan(const lk_conv2d_problem *given, lk_conv2d_problem *p, conv2d_arguments *args)
{
    *p = (lk_conv2d_problem)LK_CONV2D_PROBLEM;
    TRY(lki_read_problem("conv2d", "LK_CONV2D_PROBLEM", p, given,
                         offsetof(lk_conv2d_problem, stride)));
    p->out_type = p->out_type ? p->out_type : p->type;
    p->groups = p->groups ? p->groups : 1;
    TRY(lki_check_float_type("conv2d", p->type));
    TRY(lki_check_float_type("conv2d's output", p->out_type));
    TRY(lki_check_activation("conv2d", p->activation));
    TRY(plan_axis("height", p->height, p->filter_height, p->stride[0], p->padding[0],
                  p->dilation[0], &args->y));
    TRY(plan_axis("width", p->width, p->filter_width, p->stride[1], p->padding[1], p->dilation[1],
                  &args->x));
    TRY(check_groups(p));
    int64_t channels = p->channels / p->groups, filters = p->filters / p->groups;
    int64_t depth, pixels = (int64_t)args->y.outputs.value * args->x.outputs.value;
    TRY(lki_count_elements("conv2d", p->filter_height, p->filter_width, channels, &depth));
    if (depth > GEMM_MAX_SIZE || pixels > GEMM_MAX_SIZE || (uint64_t)p->filters > GEMM_MAX_BIAS)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "conv2d: a filter has %" PRId64 " elements and an output %" PRId64
                    " pixels, of %d at most; there are %" PRId64 " filters, of 0 to 2^29",
                    depth, pixels, GEMM_MAX_SIZE, p->filters);
    args->channels = lki_divisor_of(channels ? channels : 1);
    args->all_channels = p->channels > 0 ? (int)p->channels : 1;
    args->gemm = (lk_gemm_arguments){.b = p->weights,
                                     .lda = channels,
                                     .ldb = depth,
                                     .ldc = p->filters,
                                     .n = (int)filters,
                                     .k = (int)depth,
                                     .out_type = p->out_type,
                                     .a_stride = channels,
                                     .b_stride = filters * depth,
                                     .c_stride = filters,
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

static lk_status launch_gemm(lk_stream *stream, const lk_conv2d_problem *p, conv2d_arguments args)
{
    const lk_gemm_arguments all = args.gemm;
    int64_t tiles = lk_ceil_div(all.m, CONV2D_TILE) * lk_ceil_div(all.n, CONV2D_TILE);
    int64_t bytes = (int64_t)lk_type_bytes(p->type),
            out_bytes = (int64_t)lk_type_bytes(p->out_type);
    for (int64_t first = 0; first < p->groups; first += LK_MAX_GRID_YZ) {
        args.gemm.a = all.a ? (const char *)all.a + first * all.a_stride * bytes : NULL;
        args.gemm.b = all.b ? (const char *)all.b + first * all.b_stride * bytes : NULL;
        args.gemm.c = (char *)all.c + first * all.c_stride * out_bytes;
        args.gemm.bias = all.bias ? all.bias + first * all.n : NULL;
        lk_grid grid = lk_grid_3d(tiles, lk_clamp_count(p->groups - first, LK_MAX_GRID_YZ), 1);
        TRY(lk_launch(stream, conv2d_instances[p->type], grid, &args, sizeof args));
    }
    return LK_OK;
}

static bool has_narrow_groups(const lk_conv2d_problem *p)
{
    return p->groups > 1 && p->channels > 0 && p->channels / p->groups <= DIRECT_RUN &&
           p->filters / p->groups <= DIRECT_MAX_FILTERS;
}

/* Into how many parts the blocks cut a pixel's runs. A block with few runs stages few weights, but
 * a cut inside a cache line makes two blocks fetch that line. */
static int64_t count_slabs(int64_t runs)
{
    enum { WHOLE_LINES = 8, MOST_RUNS = THREADS / DIRECT_RUN };
    return lk_ceil_div(runs, runs % WHOLE_LINES ? MOST_RUNS : WHOLE_LINES);
}

static lk_status launch_direct(lk_stream *stream, const lk_conv2d_problem *p,
                               conv2d_arguments whole)
{
    int channels = (int)whole.channels.value, shift = 0;
    while (1 << shift < channels)
        shift++;
    /* Only groups whose size is a power of two can share a run. */
    int groups_per_run = channels == 1 << shift ? DIRECT_RUN >> shift : 1;
    int64_t runs = lk_ceil_div(p->groups, groups_per_run);
    int64_t slabs = count_slabs(runs), runs_per_block = lk_ceil_div(runs, slabs);
    int64_t strips = lk_ceil_div(whole.y.outputs.value, DIRECT_ROWS);
    int64_t passes = lk_ceil_div(whole.gemm.n, 1 << shift);
    int64_t elements = whole.images * p->height * p->width * p->channels;
    direct_arguments args = {
        .in = whole.gemm.a,
        .weights = p->weights,
        .bias = p->bias,
        .out = whole.gemm.c,
        .out_type = p->out_type,
        .activation = p->activation,
        .y = whole.y,
        .x = whole.x,
        .images = whole.images,
        .groups = (int)p->groups,
        .group_channels = channels,
        .group_filters = whole.gemm.n,
        .group_shift = shift,
        .groups_per_run = groups_per_run,
        .taps_per_stage = (int)(DIRECT_WEIGHTS / DIRECT_RUN / runs_per_block) >> shift,
        .is_fast = runs * DIRECT_RUN == p->channels && lk_is_aligned(whole.gemm.a, VECTOR_BYTES) &&
                   elements * (int64_t)lk_type_bytes(p->type) <= GEMM_MAX_SIZE,
        .runs_per_block = lki_divisor_of(runs_per_block),
        .strips = lki_divisor_of(strips),
        .slabs = lki_divisor_of(slabs),
        .passes = lki_divisor_of(passes)};
    int64_t columns = whole.images * strips * whole.x.outputs.value;
    int64_t blocks = lk_ceil_div(columns, THREADS / runs_per_block) * slabs * passes;
    args.blocks = (uint32_t)blocks; /* The launch refuses a number that does not fit. */
    return lk_launch(stream, conv2d_direct_instances[p->type], lk_grid_1d(blocks), &args,
                     sizeof args);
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
        TRY(has_narrow_groups(&p) ? launch_direct(stream, &p, args)
                                  : launch_gemm(stream, &p, args));
    }
    return LK_OK;
}
