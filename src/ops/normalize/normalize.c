#include "normalize/arguments.h"
#include "ops/common/rows.h"

FLOAT_INSTANCES(normalize);
SHIPPED_KERNEL(normalize_f16_mixed);
SHIPPED_KERNEL(normalize_bf16_mixed);

static const lk_kernel *instance_for(lk_type type, lk_type weight_type)
{
    return weight_type == type ? normalize_instances[type]
           : type == LK_F16    ? &normalize_f16_mixed
                               : &normalize_bf16_mixed;
}

lk_status lki_normalize(lk_stream *stream, const lk_rows_problem *problem)
{
    REQUIRE(stream);
    bool centres = problem->operation == LK_ROWS_LAYERNORM;
    const char *name = centres ? "layernorm" : "rmsnorm";
    TRY(lki_check_norm(name, problem->type, problem->weight_type, problem->eps));
    normalize_arguments args = {.gamma = problem->gamma,
                                .beta = centres ? problem->beta : NULL,
                                .eps = problem->eps,
                                .centres = centres};
    row_launch launch = {name, instance_for(problem->type, problem->weight_type),
                         .args = &args.rows, .argument_bytes = sizeof args};
    TRY(lki_describe_rows(problem, &launch));
    operand *tiled = launch.tiled;
    tiled[TILED_GAMMA] =
        lki_optional_operand("gamma", args.gamma, problem->weight_type, problem->columns);
    tiled[TILED_BETA] =
        lki_optional_operand("beta", args.beta, problem->weight_type, problem->columns);
    TRY(lki_check_operands(name, tiled[TILED_OUT], tiled[TILED_IN], true));
    TRY(lki_check_operands(name, tiled[TILED_OUT], tiled[TILED_GAMMA], false));
    TRY(lki_check_operands(name, tiled[TILED_OUT], tiled[TILED_BETA], false));
    if (tiled[TILED_IN].elements == 0)
        return LK_OK;
    args.one_over_columns = 1 / (double)problem->columns;
    return lki_launch_rows(stream, &launch);
}

lk_status lk_layernorm_mixed(lk_stream *stream, lk_type type, void *out, const void *in,
                             lk_type weight_type, const void *gamma, const void *beta, int64_t rows,
                             int64_t columns, float eps)
{
    lk_rows_problem problem = {.operation = LK_ROWS_LAYERNORM,
                               .type = type,
                               .rows = rows,
                               .columns = columns,
                               .in = in,
                               .out = out,
                               .weight_type = weight_type,
                               .gamma = gamma,
                               .beta = beta,
                               .eps = eps};
    return lki_normalize(stream, &problem);
}

lk_status lk_rmsnorm_mixed(lk_stream *stream, lk_type type, void *out, const void *in,
                           lk_type weight_type, const void *gamma, int64_t rows, int64_t columns,
                           float eps)
{
    lk_rows_problem problem = {.operation = LK_ROWS_RMSNORM,
                               .type = type,
                               .rows = rows,
                               .columns = columns,
                               .in = in,
                               .out = out,
                               .weight_type = weight_type,
                               .gamma = gamma,
                               .eps = eps};
    return lki_normalize(stream, &problem);
}

lk_status lk_layernorm(lk_stream *stream, lk_type type, void *out, const void *in,
                       const void *gamma, const void *beta, int64_t rows, int64_t columns,
                       float eps)
{
    return lk_layernorm_mixed(stream, type, out, in, type, gamma, beta, rows, columns, eps);
}

lk_status lk_rmsnorm(lk_stream *stream, lk_type type, void *out, const void *in, const void *gamma,
                     int64_t rows, int64_t columns, float eps)
{
    return lk_rmsnorm_mixed(stream, type, out, in, type, gamma, rows, columns, eps);
}
