/* add-rmsnorm. A command has one output, so --result says which of the three it is. */
#include "ops/common/command_rows.h"

#include <lanekit/index.h>

#include <math.h>
#include <strings.h>

static const option to_option = {.name = "--to", .takes_value = true};
static const option scale_option = {.name = "--scale", .takes_value = true};
static const option result_option = {.name = "--result", .takes_value = true};

enum { X, RESIDUAL, GAMMA, SCALE };
typedef enum result { OUT, SUM, SCALES, NOT_A_RESULT } result;

static result result_of(const job *call)
{
    static const char *const names[] = {[OUT] = "out", [SUM] = "sum", [SCALES] = "scales"};
    const char *given = value_of(call->options, &result_option);
    result found = OUT;
    while (given && found < NOT_A_RESULT && strcasecmp(given, names[found]) != 0)
        found++;
    return found;
}

static lk_type out_type_of(const job *call)
{
    lk_type type = call->inputs[X].type;
    read_type(call->options, &to_option, &type);
    return type;
}

/* Returns zero for a type that rows are not quantised to. */
static double largest_of(lk_type type)
{
    return type == LK_I8 ? 127 : type == LK_E4M3 ? 448 : type == LK_E4M3FNUZ ? 240 : 0;
}

static bool has_row_scales(const job *call)
{
    return out_type_of(call) != call->inputs[X].type && !call->inputs[SCALE].name;
}

static outcome plan_scale(job *call, lk_type out_type)
{
    tensor *scale = &call->inputs[SCALE];
    if (!scale->name)
        return DONE;
    if (out_type == call->inputs[X].type)
        return REFUSE("--scale needs --to i8, e4m3 or e4m3fnuz");
    if (count_of(&scale->shape) != 1)
        return REFUSE("%s: has shape %s, and --scale needs one number", scale->name,
                      text_of(&scale->shape).text);
    if (!scale->data)
        return DONE;
    STEP(convert_tensor(scale, LK_F32));
    double value = element_of(scale, 0);
    return value > 0 && isfinite(value)
               ? DONE
               : REFUSE("%s: holds %g, and --scale needs a positive number", scale->name, value);
}

static outcome plan(job *call)
{
    lk_type out_type = call->inputs[X].type;
    STEP(plan_norm(call, GAMMA));
    STEP(require_same_type(&call->inputs[X], &call->inputs[RESIDUAL]));
    STEP(require_shape(&call->inputs[RESIDUAL], &call->inputs[X].shape, "RESIDUAL"));
    STEP(read_type(call->options, &to_option, &out_type));
    if (out_type != call->inputs[X].type && largest_of(out_type) == 0)
        return REFUSE("--to takes i8, e4m3, e4m3fnuz or the rows' type, not %s",
                      lk_type_name(out_type));
    STEP(plan_scale(call, out_type));
    switch (result_of(call)) {
    case OUT: call->output.type = out_type; return DONE;
    case SUM: return DONE;
    case SCALES:
        call->output.type = LK_F32;
        call->output.shape.rank--;
        return has_row_scales(call)
                   ? DONE
                   : REFUSE("--result scales needs --to i8, e4m3 or e4m3fnuz, and no --scale");
    default: return REFUSE("--result takes out, sum or scales");
    }
}

static outcome shape_inputs(job *call, const shape *given)
{
    call->inputs[SCALE].shape = (shape){0};
    return shape_weights(call, given, GAMMA);
}

/* The results that were not asked for go at the start of the job's workspace. */
static size_t spare_out_bytes(const job *call)
{
    int64_t bytes = count_of(&call->inputs[X].shape) * (int64_t)lk_type_bytes(out_type_of(call));
    return result_of(call) == OUT ? 0 : (size_t)lk_align_up(bytes, 256);
}

static size_t spare_bytes(const job *call)
{
    int64_t scales = has_row_scales(call) ? count_before(&call->inputs[X].shape, 1) : 0;
    return spare_out_bytes(call) + (size_t)lk_align_up(scales * (int64_t)sizeof(float), 256);
}

static lk_status measure_workspace(const job *call, size_t *bytes)
{
    lk_status status = measure_row_workspace(call, bytes);
    *bytes += spare_bytes(call);
    return status;
}

static void *in_workspace(const job *call, size_t offset)
{
    return call->workspace ? (char *)call->workspace + offset : NULL;
}

static lk_status launch(const job *call, lk_stream *stream)
{
    result wanted = result_of(call);
    lk_add_rmsnorm_problem p = LK_ADD_RMSNORM_PROBLEM;
    p.type = call->inputs[X].type;
    p.weight_type = call->inputs[GAMMA].type;
    p.out_type = out_type_of(call);
    p.eps = eps_of(call);
    p.rows = count_before(&call->inputs[X].shape, 1);
    p.columns = size_from_end(&call->inputs[X].shape, 1);
    p.x = call->device_inputs[X];
    p.residual = call->device_inputs[RESIDUAL];
    p.gamma = call->device_inputs[GAMMA];
    p.scale = call->device_inputs[SCALE];
    p.out = wanted == OUT ? call->device_output : call->workspace;
    p.sum = wanted == SUM ? call->device_output : NULL;
    if (has_row_scales(call))
        p.row_scales =
            wanted == SCALES ? call->device_output : in_workspace(call, spare_out_bytes(call));
    p.workspace = in_workspace(call, spare_bytes(call));
    p.workspace_bytes = call->workspace ? call->workspace_bytes - spare_bytes(call) : 0;
    return lk_add_rmsnorm(stream, &p);
}

/* The sum is formed in f32, and then rounded to the rows' type. */
static double sum_at(const job *call, const double *const *inputs, int64_t i)
{
    float room;
    tensor rounded = {.type = call->inputs[X].type, .data = &room};
    set_element(&rounded, 0, (float)inputs[X][i] + (float)inputs[RESIDUAL][i]);
    return element_of(&rounded, 0);
}

static void expect_row(const job *call, const double *const *inputs, int64_t row,
                       expectation expected)
{
    int64_t columns = size_from_end(&call->inputs[X].shape, 1), first = row * columns;
    double squares = 0, largest = 0, limit = largest_of(out_type_of(call));
    for (int64_t i = 0; i < columns; i++) {
        double sum = sum_at(call, inputs, first + i);
        squares += sum * sum;
        largest = fmax(largest, fabs(sum * inputs[GAMMA][i]));
    }
    double root = sqrt(squares / (double)columns + eps_of(call));
    double scale = inputs[SCALE]              ? inputs[SCALE][0]
                   : limit > 0 && largest > 0 ? largest / root / limit
                                              : 1;
    if (result_of(call) == SCALES) {
        expected.values[row] = scale;
        expected.slack[row] = 0x1p-20 * scale;
        return;
    }
    for (int64_t i = 0; i < columns; i++) {
        double y = sum_at(call, inputs, first + i) / root * inputs[GAMMA][i] / scale;
        y = limit > 0 ? fmin(fmax(y, call->output.type == LK_I8 ? -128 : -limit), limit) : y;
        expected.values[first + i] = y;
        expected.slack[first + i] =
            0x1p-20 * fabs(y) + (call->output.type == LK_I8 ? 0.5 : 0x1p-126);
    }
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    const shape *in = &call->inputs[X].shape;
    if (result_of(call) == SUM)
        for (int64_t i = 0, count = count_of(in); i < count; i++)
            expected.values[i] = sum_at(call, inputs, i);
    else
        for (int64_t row = 0; row < count_before(in, 1); row++)
            expect_row(call, inputs, row, expected);
}

/* A scale that is given is small enough for some results to saturate. */
static void roughen(job *call)
{
    roughen_for_norms(call);
    if (call->inputs[SCALE].name)
        set_element(&call->inputs[SCALE], 0, 0.9 / largest_of(out_type_of(call)));
}

/* Each instance gets short rows, rows of several waves, and rows that are cut into parts. */
#define CASES_FOR(options)                                                               \
    options " --shape 9,72 --to e4m3fnuz", options " --shape 9,128 --to e4m3 --scale 1", \
        options " --shape 4,4104 --to i8",                                               \
        options " --shape 5,576 --result sum --weights-dtype f32",                       \
        options " --shape 2,8200 --to e4m3 --weights-dtype f32",                         \
        options " --shape 2,16392 --result sum"

static const char *const cases[] = {
    "--shape 0,7",
    "--shape 4,0 --to i8 --result scales",
    "--shape 19,133 --eps 0.25",
    "--shape 2,16388 --to i8",
    "--dtype f16 --shape 9,768",
    "--dtype f16 --shape 9,77 --to i8 --scale 1",
    "--dtype bf16 --shape 4,4096",
    "--dtype bf16 --shape 9,128 --to i8 --result scales",
    CASES_FOR("--dtype f32"),
    CASES_FOR("--dtype f16"),
    CASES_FOR("--dtype bf16"),
    NULL,
};

static const operation add_rmsnorm_operation = {
    .name = "add-rmsnorm",
    .usage = "X.npy RESIDUAL.npy GAMMA.npy [--eps 1e-5] [--to i8|e4m3|e4m3fnuz] [--scale S.npy] "
             "[--result out|sum|scales]\tthe RMSNorm of X + RESIDUAL, quantised on request; f32, "
             "f16 or bf16",
    .input_count = 3,
    .optional_inputs = {&scale_option},
    .options = OPTIONS(&norm_eps_option, &norm_weights_dtype_option, &to_option, &scale_option,
                       &result_option),
    .default_type = LK_F32,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .shape_inputs = shape_inputs,
    .roughen = roughen,
    .measure_workspace = measure_workspace,
    .cases = cases,
};

const operation *const add_rmsnorm_operations[] = {&add_rmsnorm_operation, NULL};
