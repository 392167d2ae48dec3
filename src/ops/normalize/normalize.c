#include "normalize/arguments.h"
#include "ops/common/rows.h"

#include <math.h>

FLOAT_INSTANCES(normalize);

static lk_status normalize(const char *operation, lk_stream *stream, lk_type type,
                           normalize_arguments args, float eps)
{
    REQUIRE(stream);
    operand in;
    TRY(lki_check_rows(operation, type, args.rows, &in));
    if (!(eps >= 0 && eps < INFINITY))
        return INVALID("%s: eps is %g, and must be a number from 0 up", operation, (double)eps);
    args.half_root_eps = sqrtf(eps) / 2;
    int64_t columns = args.rows.columns;
    operand out = {"out", args.rows.out, type, in.elements};
    TRY(lki_check_operands(operation, out, in, true));
    TRY(lki_check_operands(operation, out,
                           (operand){"gamma", args.gamma, type, args.gamma ? columns : 0}, false));
    TRY(lki_check_operands(operation, out,
                           (operand){"beta", args.beta, type, args.beta ? columns : 0}, false));
    return in.elements == 0 ? LK_OK
                            : lk_launch(stream, normalize_instances[type],
                                        lki_grid_for_rows(stream, args.rows), &args, sizeof args);
}

lk_status lk_layernorm(lk_stream *stream, lk_type type, void *out, const void *in,
                       const void *gamma, const void *beta, int64_t rows, int64_t columns,
                       float eps)
{
    normalize_arguments args = {{out, in, rows, columns}, gamma, beta, .centres = true};
    return normalize("layernorm", stream, type, args, eps);
}

lk_status lk_rmsnorm(lk_stream *stream, lk_type type, void *out, const void *in, const void *gamma,
                     int64_t rows, int64_t columns, float eps)
{
    normalize_arguments args = {{out, in, rows, columns}, gamma, .centres = false};
    return normalize("rmsnorm", stream, type, args, eps);
}
