/* gather and gather-sum. The rows lie along the input's first axis. */
#include "ops/common/command_layers.h"

#include <lanekit/index.h>
#include <lanekit/math.h>

#include <math.h>
#include <string.h>

static const option indices_option = {.name = "--indices", .takes_value = true};
static const option weights_option = {.name = "--weights", .takes_value = true};

enum { IN, INDICES, WEIGHTS };

static int64_t in_rows_of(const job *call)
{
    return call->inputs[IN].shape.sizes[0];
}

static int64_t columns_of(const job *call)
{
    shape row = call->inputs[IN].shape;
    row.sizes[0] = 1;
    return count_of(&row);
}

/* The output has the indices' first `axes` axes, and then those of a row. */
static outcome plan_output(job *call, int axes)
{
    const tensor *in = &call->inputs[IN];
    shape *out = &call->output.shape;
    STEP(require_rank(call, in, 1, lk_min(MAX_RANK + 1 - axes, (int)MAX_RANK)));
    call->output.type = in->type;
    *out = call->inputs[INDICES].shape;
    out->rank = axes;
    for (int i = 1; i < in->shape.rank; i++)
        out->sizes[out->rank++] = in->shape.sizes[i];
    return DONE;
}

static outcome require_indices(const job *call)
{
    return call->inputs[INDICES].name
               ? DONE
               : REFUSE("%s needs --indices I.npy, the rows to take", call->operation->name);
}

static outcome make_indices(job *call)
{
    return draw_indices(&call->inputs[INDICES], in_rows_of(call));
}

static void roughen(job *call)
{
    spoil_indices(&call->inputs[INDICES], in_rows_of(call));
}

static bool is_inside(const job *call, double index)
{
    return index >= 0 && index < (double)in_rows_of(call);
}

static outcome plan_gather(job *call)
{
    tensor *indices = &call->inputs[INDICES];
    STEP(require_indices(call));
    STEP(plan_indices(indices, indices->type == LK_I32 ? LK_I32 : LK_I64));
    return plan_output(call, indices->shape.rank);
}

static lk_status launch_gather(const job *call, lk_stream *stream)
{
    const tensor *indices = &call->inputs[INDICES];
    return lk_gather(stream, call->output.type, call->device_output, call->device_inputs[IN],
                     indices->type, call->device_inputs[INDICES], count_of(&indices->shape),
                     in_rows_of(call), columns_of(call));
}

static void gather_reference(const job *call, const double *const *inputs, expectation expected)
{
    int64_t columns = columns_of(call);
    for (int64_t at = 0, count = count_of(&call->output.shape); at < count; at++) {
        double index = inputs[INDICES][at / columns];
        if (is_inside(call, index))
            expected.values[at] = inputs[IN][(int64_t)index * columns + at % columns];
    }
}

/* Generated indices are i32, or i64 with --indices i64. */
static outcome shape_gather(job *call, const shape *given)
{
    if (given->rank != 2 && given->rank != 3)
        return REFUSE("gather takes --shape ROWS,COLUMNS[,IN_ROWS]");
    const int64_t *s = given->sizes;
    const char *kind = value_of(call->options, &indices_option);
    lk_type type = kind && strcmp(kind, "i64") == 0 ? LK_I64 : LK_I32;
    call->inputs[IN].shape = (shape){2, {s[given->rank == 3 ? 2 : 0], s[1]}};
    call->inputs[INDICES] = (tensor){"--shape", type, {1, {s[0]}}, NULL};
    return DONE;
}

static outcome plan_sum(job *call)
{
    tensor *indices = &call->inputs[INDICES], *weights = &call->inputs[WEIGHTS];
    STEP(require_floats(call, &call->inputs[IN], 1));
    STEP(require_indices(call));
    STEP(require_rank(call, indices, 1, MAX_RANK));
    STEP(plan_indices(indices, LK_I32));
    if (weights->name) {
        STEP(require_shape(weights, &indices->shape, weights_option.name));
        STEP(convert_tensor(weights, LK_F32));
    }
    call->flops = 2 * (double)count_of(&indices->shape) * (double)columns_of(call);
    return plan_output(call, indices->shape.rank - 1);
}

static lk_status launch_sum(const job *call, lk_stream *stream)
{
    const shape *indices = &call->inputs[INDICES].shape;
    return lk_gather_sum(stream, call->output.type, call->device_output, call->device_inputs[IN],
                         call->device_inputs[INDICES], call->device_inputs[WEIGHTS],
                         count_before(indices, 1), size_from_end(indices, 1), in_rows_of(call),
                         columns_of(call));
}

static void sum_reference(const job *call, const double *const *inputs, expectation expected)
{
    const shape *indices = &call->inputs[INDICES].shape;
    int64_t columns = columns_of(call), k = size_from_end(indices, 1);
    for (int64_t i = 0, terms = count_of(indices); i < terms; i++) {
        double index = inputs[INDICES][i], weight = inputs[WEIGHTS] ? inputs[WEIGHTS][i] : 1;
        for (int64_t column = 0; is_inside(call, index) && column < columns; column++) {
            double term = weight * inputs[IN][(int64_t)index * columns + column];
            expected.values[i / k * columns + column] += term;
            expected.slack[i / k * columns + column] += 0x1p-24 * (double)k * fabs(term);
        }
    }
}

static outcome shape_sum(job *call, const shape *given)
{
    const int64_t *s = given->sizes;
    int64_t in_rows = s[3];
    if (given->rank != 4 && (given->rank != 3 || !lk_multiply_sizes(s[0], s[1], &in_rows)))
        return REFUSE("gather-sum takes --shape ROWS,K,COLUMNS[,IN_ROWS]");
    call->inputs[IN].shape = (shape){2, {in_rows, s[2]}};
    call->inputs[INDICES] = (tensor){"--shape", LK_I32, {2, {s[0], s[1]}}, NULL};
    call->inputs[WEIGHTS].shape = call->inputs[INDICES].shape;
    return DONE;
}

static const operation gather_operation = {
    .name = "gather",
    .usage = "X.npy --indices I.npy\tthe rows X[I], of any type; --shape is ROWS,COLUMNS[,IN_ROWS]",
    .input_count = 1,
    .optional_inputs = {&indices_option},
    .options = OPTIONS(&indices_option),
    .default_type = LK_F32,
    .plan = plan_gather,
    .launch = launch_gather,
    .reference = gather_reference,
    .shape_inputs = shape_gather,
    .make_indices = make_indices,
    .roughen = roughen,
    .cases = (const char *const[]){"--shape 0,5,3", "--shape 4,0", "--shape 3,5,0", "--shape 1,1",
                                   "--shape 21,7,5 --dtype f64 --indices i64",
                                   "--shape 23,576,40 --dtype bf16", "--shape 1100,15,9 --dtype i8",
                                   NULL},
};

static const operation gather_sum_operation = {
    .name = "gather-sum",
    .usage = "X.npy --indices I.npy [--weights W.npy]\tsums W * X[I] over the last axis of I; f32, "
             "f16 or bf16; --shape is ROWS,K,COLUMNS[,IN_ROWS]",
    .input_count = 1,
    .optional_inputs = {&indices_option, &weights_option},
    .options = OPTIONS(&indices_option, &weights_option),
    .default_type = LK_F32,
    .plan = plan_sum,
    .launch = launch_sum,
    .reference = sum_reference,
    .shape_inputs = shape_sum,
    .make_indices = make_indices,
    .roughen = roughen,
    .cases = (const char *const[]){"--shape 0,2,8", "--shape 3,0,5,4", "--shape 3,2,5,0",
                                   "--shape 19,2,133 --weights any", "--shape 5,7,23,9",
                                   "--shape 9,8,71 --dtype f16 --weights any",
                                   "--shape 9,3,519,11 --dtype bf16 --weights any", NULL},
};

const operation *const gather_operations[] = {&gather_operation, &gather_sum_operation, NULL};
