#include "normalize/arguments.h"
#include "ops/common/rows.h"

#include <math.h>

FLOAT_INSTANCES(normalize);
SHIPPED_KERNEL(normalize_f16_mixed);
SHIPPED_KERNEL(normalize_bf16_mixed);

static const lk_kernel *instance_for(lk_type type, lk_type weight_type)
{
    return weight_type == type ? normalize_instances[type]
           : type == LK_F16    ? &normalize_f16_mixed
                               : &normalize_bf16_mixed;
}

static lk_status normalize(const char *operation, lk_stream *stream, lk_type type,
                           lk_type weight_type, normalize_arguments args, float eps)
{
    REQUIRE(stream);
    operand in;
    TRY(lki_check_float_type(operation, type));
    if (weight_type != type && weight_type != LK_F32)
        return UNSUPPORTED_TYPE(operation, weight_type, "weights of f32 or of the rows' type");
    TRY(lki_check_rows(operation, type, args.rows, &in));
    if (!(eps >= 0 && eps < INFINITY))
        return INVALID("%s: eps is %g, and must be a number from 0 up", operation, (double)eps);
    args.half_root_eps = sqrtf(eps) / 2;
    int64_t columns = args.rows.columns;
    operand out = {"out", args.rows.out, type, in.elements};
    TRY(lki_check_operands(operation, out, in, true));
    TRY(lki_check_operands(operation, out,
                           (operand){"gamma", args.gamma, weight_type, args.gamma ? columns : 0},
                           false));
    TRY(lki_check_operands(
        operation, out, (operand){"beta", args.beta, weight_type, args.beta ? columns : 0}, false));
    return in.elements == 0 ? LK_OK
                            : lk_launch(stream, instance_for(type, weight_type),
                                        lki_grid_for_rows(stream, args.rows), &args, sizeof args);
}

lk_status lk_layernorm_mixed(lk_stream *stream, lk_type type, void *out, const void *in,
                             lk_type weight_type, const void *gamma, const void *beta, int64_t rows,
                             int64_t columns, float eps)
{
    normalize_arguments args = {{out, in, rows, .columns = columns}, gamma, beta, .centres = true};
    return normalize("layernorm", stream, type, weight_type, args, eps);
}

lk_status lk_rmsnorm_mixed(lk_stream *stream, lk_type type, void *out, const void *in,
                           lk_type weight_type, const void *gamma, int64_t rows, int64_t columns,
                           float eps)
{
    normalize_arguments args = {{out, in, rows, .columns = columns}, gamma, .centres = false};
    return normalize("rmsnorm", stream, type, weight_type, args, eps);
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
