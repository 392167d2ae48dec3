#include "ops/common/command_epilogue.h"

#include <lanekit/convert.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const option ends_option = {.name = "--ends", .takes_value = true};
static const option row_numbers_option = {.name = "--row-numbers", .takes_value = true};
static const option scale_a_option = {.name = "--scale-a", .takes_value = true};
static const option scale_b_option = {.name = "--scale-b", .takes_value = true};

enum { A, B, ENDS, ROW_NUMBERS, BIAS, A_SCALES, B_SCALES };

static lk_grouped_gemm_problem problem_of(const job *call)
{
    const tensor *in = call->inputs;
    lk_grouped_gemm_problem p = LK_GROUPED_GEMM_PROBLEM;
    p.type = in[A].type;
    p.out_type = call->output.type;
    p.groups = in[B].shape.sizes[0];
    p.a_rows = in[A].shape.sizes[0];
    p.m = in[ROW_NUMBERS].name ? in[ROW_NUMBERS].shape.sizes[0] : p.a_rows;
    p.n = in[B].shape.sizes[1];
    p.k = in[B].shape.sizes[2];
    p.a = call->device_inputs[A];
    p.b = call->device_inputs[B];
    p.c = call->device_output;
    p.ends = call->device_inputs[ENDS];
    p.row_numbers = call->device_inputs[ROW_NUMBERS];
    p.bias = call->device_inputs[BIAS];
    p.a_scales = call->device_inputs[A_SCALES];
    p.b_scales = call->device_inputs[B_SCALES];
    p.a_scale_per_row = in[A_SCALES].name && count_of(&in[A_SCALES].shape) != 1;
    p.b_scale_per_column = in[B_SCALES].name && in[B_SCALES].shape.rank == 2;
    p.activation = activation_of(call);
    return p;
}

static bool is_whole(double x, double least, double most)
{
    return x >= least && x <= most && x == floor(x);
}

/* The library would take any ends, but they would leave rows of the output's file unwritten. */
static outcome plan_ends(tensor *ends, const lk_grouped_gemm_problem *p)
{
    if (!ends->name)
        return REFUSE("grouped-gemm needs --ends ENDS.npy, the row at which each group ends");
    STEP(require_shape(ends, &(shape){1, {p->groups}}, ends_option.name));
    double last = 0;
    for (int64_t g = 0; ends->data && g < p->groups; last = element_of(ends, g++))
        if (!is_whole(element_of(ends, g), last, (double)p->m))
            return REFUSE("%s: group %" PRId64 " ends at %.10g, which is not a whole number from "
                          "%.10g, where it starts, to %" PRId64,
                          ends->name, g, element_of(ends, g), last, p->m);
    if ((ends->data || p->groups == 0) && last != (double)p->m)
        return REFUSE("%s: the groups have %.10g rows in all, and the output has %" PRId64,
                      ends->name, last, p->m);
    return convert_tensor(ends, LK_I32);
}

static outcome plan_row_numbers(tensor *rows, const lk_grouped_gemm_problem *p)
{
    if (!rows->name)
        return DONE;
    if (p->a_rows == 0 && p->m > 0)
        return REFUSE("--row-numbers: A has no rows to take");
    for (int64_t i = 0; rows->data && i < p->m; i++)
        if (!is_whole(element_of(rows, i), 0, (double)p->a_rows - 1))
            return REFUSE("%s: row number %.10g is not a whole number from 0 to %" PRId64,
                          rows->name, element_of(rows, i), p->a_rows - 1);
    return convert_tensor(rows, LK_I32);
}

static outcome plan_group_floats(tensor *input, const option *which, shape wanted)
{
    if (!input->name)
        return DONE;
    STEP(require_shape(input, &wanted, which->name));
    if (!LKI_IS_FLOAT(input->type))
        return REFUSE("%s: holds %s, and %s takes f64, f32 or f16", input->name,
                      lk_type_name(input->type), which->name);
    return convert_tensor(input, LK_F32);
}

static outcome plan(job *call)
{
    static const lk_type types[] = {LK_F16, LK_BF16, LK_E4M3, LK_E4M3FNUZ, 0};
    tensor *in = call->inputs;
    STEP(require_rank(call, &in[A], 2, 2));
    STEP(require_rank(call, &in[B], 3, 3));
    STEP(require_type(call, &in[A], types));
    STEP(require_same_type(&in[A], &in[B]));
    if (in[A].shape.sizes[1] != in[B].shape.sizes[2])
        return REFUSE("K, the last axis of both, does not match: %s has shape %s and %s has %s",
                      in[A].name, text_of(&in[A].shape).text, in[B].name,
                      text_of(&in[B].shape).text);
    if (in[ROW_NUMBERS].name)
        STEP(require_rank(call, &in[ROW_NUMBERS], 1, 1));
    STEP(check_activation(call));
    call->output.type = lk_type_bytes(in[A].type) == 1 ? LK_F32 : in[A].type;
    STEP(read_type(call->options, &out_dtype_option, &call->output.type));
    lk_grouped_gemm_problem p = problem_of(call);
    call->output.shape = (shape){2, {p.m, p.n}};
    call->flops = 2 * (double)p.m * (double)p.n * (double)p.k;
    STEP(plan_ends(&in[ENDS], &p));
    STEP(plan_row_numbers(&in[ROW_NUMBERS], &p));
    STEP(plan_group_floats(&in[BIAS], &bias_option, (shape){2, {p.groups, p.n}}));
    STEP(plan_floats(&in[A_SCALES], &scale_a_option, p.a_rows, true));
    return plan_group_floats(&in[B_SCALES], &scale_b_option,
                             (shape){p.b_scale_per_column ? 2 : 1, {p.groups, p.n}});
}

static lk_status launch(const job *call, lk_stream *stream)
{
    lk_grouped_gemm_problem problem = problem_of(call);
    return lk_grouped_gemm(stream, &problem);
}

static void reference(const job *call, const double *const *inputs, expectation expected)
{
    lk_grouped_gemm_problem p = problem_of(call);
    for (int64_t at = 0, group = 0, step = sampling_step(call); at < p.m * p.n; at++) {
        expected.slack[at] = NOT_WORKED_OUT;
        if (at % step)
            continue;
        int64_t i = at / p.n;
        while (inputs[ENDS][group] <= (double)i)
            group++;
        int64_t row = inputs[ROW_NUMBERS] ? (int64_t)inputs[ROW_NUMBERS][i] : i;
        int64_t column = group * p.n + at % p.n;
        double sum = 0, magnitude = 0, factor = 1, bias = inputs[BIAS] ? inputs[BIAS][column] : 0;
        for (int64_t k = 0; k < p.k; k++) {
            double product = inputs[A][row * p.k + k] * inputs[B][column * p.k + k];
            sum += product;
            magnitude += fabs(product);
        }
        if (inputs[A_SCALES])
            factor *= inputs[A_SCALES][p.a_scale_per_row ? row : 0];
        if (inputs[B_SCALES])
            factor *= inputs[B_SCALES][p.b_scale_per_column ? column : group];
        expected.values[at] = factor * sum + bias;
        expected.slack[at] =
            0x1p-23 * (fabs(factor) * magnitude * (4 + sqrt((double)p.k)) + 2 * fabs(bias));
        activate_expectation(call, &expected.values[at], &expected.slack[at]);
    }
}

static bool says(const job *call, const option *which, const char *word)
{
    const char *value = value_of(call->options, which);
    return value && strcmp(value, word) == 0;
}

static outcome shape_inputs(job *call, const shape *given)
{
    if (given->rank != 4 && given->rank != 5)
        return REFUSE(
            "grouped-gemm takes --shape GROUPS,M,N,K, or GROUPS,M,N,K,ROWS to gather from "
            "an A of that many rows");
    const int64_t *s = given->sizes, groups = s[0], m = s[1], n = s[2], k = s[3];
    const int64_t a_rows = given->rank == 5 ? s[4] : m;
    tensor *in = call->inputs;
    in[A].shape = (shape){2, {a_rows, k}};
    in[B].shape = (shape){3, {groups, n, k}};
    in[ENDS] = (tensor){"--shape", LK_I32, {1, {groups}}, NULL};
    if (in[ROW_NUMBERS].name || given->rank == 5)
        in[ROW_NUMBERS] = (tensor){"--shape", LK_I32, {1, {m}}, NULL};
    in[BIAS].shape = (shape){2, {groups, n}};
    in[A_SCALES].shape = (shape){1, {says(call, &scale_a_option, "one") ? 1 : a_rows}};
    in[B_SCALES].shape = (shape){says(call, &scale_b_option, "one") ? 1 : 2, {groups, n}};
    return DONE;
}

static double uniform(int input, int64_t at)
{
    return lk_random((uint64_t)input, (uint64_t)at) * 0x1p-32;
}

/* A group's share of the rows is from half to one and a half times the mean, as a balanced router
 * would make it. With --ends skewed, every third group is empty and the others vary widely. */
static double share_of(const job *call, int64_t group)
{
    if (!says(call, &ends_option, "skewed"))
        return 0.5 + uniform(ENDS, group);
    return group % 3 == 0 && call->inputs[ENDS].shape.sizes[0] > 1
               ? 0
               : 1 / (0.02 + uniform(ENDS, group));
}

static outcome make_indices(job *call)
{
    lk_grouped_gemm_problem p = problem_of(call);
    tensor *ends = &call->inputs[ENDS], *rows = &call->inputs[ROW_NUMBERS];
    double total = 0, so_far = 0;
    for (int64_t g = 0; g < p.groups; g++)
        total += share_of(call, g);
    STEP(allocate_tensor(ends));
    for (int64_t g = 0; g < p.groups; g++) {
        so_far += share_of(call, g);
        set_element(ends, g, round((double)p.m * so_far / total));
    }
    if (!rows->name)
        return DONE;
    STEP(allocate_tensor(rows));
    for (int64_t i = 0; i < p.m; i++)
        set_element(rows, i, floor(uniform(ROW_NUMBERS, i) * (double)p.a_rows));
    return DONE;
}

static const char *const cases[] = {
    "--shape 3,0,8,8",
    "--shape 2,5,3,0 --bias any",
    "--shape 1,1,1,1",
    "--shape 2,270,24,128 --bias any --activation relu",
    "--shape 4,40,264,72,23 --ends skewed --dtype bf16 --bias any --activation silu",
    "--shape 530,7,9,21,4 --ends skewed --scale-a any --scale-b one --out-dtype f32",
    "--shape 3,50,16,256,70 --dtype e4m3 --scale-a any --scale-b any --out-dtype bf16",
    "--shape 2,9,5,35 --dtype e4m3 --scale-a one --scale-b one --bias any",
    "--shape 3,50,16,272 --dtype e4m3fnuz --scale-a any --scale-b any --bias any",
    "--shape 2,20,16,64,9 --dtype bf16 --scale-a any --scale-b any --bias any --activation relu",
    "--shape 2,20,16,64 --dtype bf16 --out-dtype f32",
    "--shape 2,20,16,64,9 --dtype e4m3fnuz --scale-a any --activation relu --out-dtype bf16",
    "--shape 2,9,5,35 --dtype e4m3fnuz --activation gelu --out-dtype f16",
    NULL,
};

static const operation grouped_gemm_operation = {
    .name = "grouped-gemm",
    .usage =
        "A.npy B.npy --ends ENDS.npy [--row-numbers ROWS.npy] [--bias BIAS.npy]\n"
        "       [--scale-a S.npy] [--scale-b S.npy] [--activation NAME] [--out-dtype TYPE]"
        "\tM x K by GROUPS x N x K; f16, bf16, e4m3 or e4m3fnuz; --shape is GROUPS,M,N,K[,ROWS]",
    .input_count = 2,
    .optional_inputs = {&ends_option, &row_numbers_option, &bias_option, &scale_a_option,
                        &scale_b_option},
    .options = OPTIONS(&out_dtype_option, &ends_option, &row_numbers_option, &bias_option,
                       &activation_option, &scale_a_option, &scale_b_option),
    .default_type = LK_F16,
    .plan = plan,
    .launch = launch,
    .reference = reference,
    .shape_inputs = shape_inputs,
    .make_indices = make_indices,
    .cases = cases,
};

const operation *const grouped_gemm_operations[] = {&grouped_gemm_operation, NULL};
