#include "add_rmsnorm/arguments.h"
#include "ops/common/rows.h"

#include <lanekit/limits.h>

FLOAT_INSTANCES(add_rmsnorm);

static const char name[] = "add_rmsnorm";

/* Returns zero for a type that rows are not quantised to. */
static float largest_quantized(lk_type type)
{
    return type == LK_I8         ? INT8_MAX
           : type == LK_E4M3     ? lk_to_f32(LK_LARGEST(lk_e4m3))
           : type == LK_E4M3FNUZ ? lk_to_f32(LK_LARGEST(lk_e4m3fnuz))
                                 : 0;
}

static lk_status check_quantization(const lk_add_rmsnorm_problem *p, int64_t elements)
{
    if (p->out_type == p->type)
        return p->scale || p->row_scales
                   ? INVALID("%s: a scale needs an out_type of i8, e4m3 or e4m3fnuz", name)
                   : LK_OK;
    if (largest_quantized(p->out_type) == 0)
        return UNSUPPORTED_TYPE(name, p->out_type,
                                "an out_type of i8, e4m3, e4m3fnuz or the rows' type");
    if (p->scale && p->row_scales)
        return INVALID("%s: give scale or row_scales, not both", name);
    if (!p->scale && !p->row_scales && elements > 0)
        return INVALID("%s: an out_type of %s needs scale or row_scales, and each is NULL", name,
                       lk_type_name(p->out_type));
    return LK_OK;
}

enum { X, RESIDUAL, GAMMA, SUM, OUT };
enum { SCALE, ROW_SCALES };

static lk_status check_overlaps(const operand *tiled, const operand *scales)
{
    const operand outputs[] = {tiled[OUT], tiled[SUM], scales[ROW_SCALES]};
    for (int i = 0; i < 3; i++) {
        operand out = outputs[i];
        bool is_like_x = i < 2 && out.type == tiled[X].type;
        TRY(lki_check_operands(name, out, tiled[X], is_like_x));
        TRY(lki_check_operands(name, out, tiled[RESIDUAL], is_like_x));
        TRY(lki_check_operands(name, out, tiled[GAMMA], false));
        TRY(lki_check_operands(name, out, scales[SCALE], false));
        for (int earlier = 0; earlier < i; earlier++)
            TRY(lki_check_operands(name, out, outputs[earlier], false));
    }
    return LK_OK;
}

lk_status lk_add_rmsnorm(lk_stream *stream, const lk_add_rmsnorm_problem *problem)
{
    REQUIRE(stream);
    REQUIRE(problem);
    lk_add_rmsnorm_problem p = LK_ADD_RMSNORM_PROBLEM;
    TRY(lki_read_problem(name, "LK_ADD_RMSNORM_PROBLEM", &p, problem,
                         offsetof(lk_add_rmsnorm_problem, workspace_bytes) + sizeof(size_t)));
    p.weight_type = p.weight_type ? p.weight_type : p.type;
    p.out_type = p.out_type ? p.out_type : p.type;
    int64_t elements;
    TRY(lki_check_norm(name, p.type, p.weight_type, p.eps));
    TRY(lki_count_elements(name, p.rows, p.columns, 1, &elements));
    TRY(lki_count_elements(name, p.rows, 1, 1, &p.rows));
    TRY(check_quantization(&p, elements));

    add_rmsnorm_arguments args = {
        .rows = {.out = p.out, .in = p.x, .rows = p.rows, .columns = p.columns},
        .residual = p.residual,
        .gamma = p.gamma,
        .sum = p.sum,
        .scale = p.scale,
        .row_scales = p.row_scales,
        /* Empty rows count as rows of zeros, so they too get a scale of 1. */
        .one_over_columns = p.columns > 0 ? 1 / (double)p.columns : 0,
        .eps = p.columns > 0 ? p.eps : 1,
        .largest_quantized = largest_quantized(p.out_type),
        .weight_type = p.weight_type,
        .out_type = p.out_type,
    };
    row_launch launch = {
        .operation = name,
        .kernel = add_rmsnorm_instances[p.type],
        .type = p.type,
        .args = &args.rows,
        .argument_bytes = sizeof args,
        .tiled = {[X] = {"x", p.x, p.type, elements},
                  [RESIDUAL] = lki_optional_operand("residual", p.residual, p.type, elements),
                  [GAMMA] = lki_optional_operand("gamma", p.gamma, p.weight_type, p.columns),
                  [SUM] = lki_optional_operand("sum", p.sum, p.type, elements),
                  [OUT] = {"out", p.out, p.out_type, elements}},
        .others = {[SCALE] = lki_optional_operand("scale", p.scale, LK_F32, 1),
                   [ROW_SCALES] = lki_optional_operand("row_scales", p.row_scales, LK_F32, p.rows)},
        .workspace = p.workspace,
        .workspace_bytes = p.workspace_bytes,
    };
    TRY(check_overlaps(launch.tiled, launch.others));
    bool writes_nothing = elements == 0 && launch.others[ROW_SCALES].elements == 0;
    return writes_nothing ? LK_OK : lki_launch_rows(stream, &launch);
}
