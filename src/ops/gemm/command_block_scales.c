#include "ops/gemm/command_block_scales.h"

#include <lanekit/index.h>

#include <math.h>

int64_t ks_per_scale(lk_type type)
{
    return type == LK_E2M1X2 ? 32 : 128;
}

int64_t rows_per_scale(lk_type type, bool of_b)
{
    return of_b && type != LK_E2M1X2 ? 128 : 1;
}

outcome plan_block_scales(tensor *scales, const option *which, const tensor *matrices, int64_t rows,
                          int64_t k)
{
    bool is_fp4 = matrices->type == LK_E2M1X2;
    if (!scales->name)
        return REFUSE("%s is missing: %s", which->name,
                      is_fp4 ? "fp4 needs block scales" : "block scales come in pairs");
    shape wanted = matrices->shape;
    wanted.sizes[wanted.rank - 2] = rows;
    wanted.sizes[wanted.rank - 1] = lk_ceil_div(k, ks_per_scale(matrices->type));
    if (!scales->data) {
        *scales = (tensor){scales->name, is_fp4 ? LK_E8M0 : LK_F32, wanted, NULL};
        return DONE;
    }
    STEP(require_shape(scales, &wanted, which->name));
    /* A file that does not name its type has taken that of --from. */
    if (is_fp4 ? scales->type != LK_U8 && scales->type != LK_E2M1X2
               : !LKI_IS_FLOAT(scales->type) || lk_type_bytes(scales->type) == 1)
        return REFUSE("%s: holds %s, and %s takes %s", scales->name, lk_type_name(scales->type),
                      which->name, is_fp4 ? "the bits of e8m0, in u8" : "f64, f32 or f16");
    if (!is_fp4)
        return convert_tensor(scales, LK_F32);
    scales->type = LK_E8M0;
    return DONE;
}

double scaled_value(lk_type type, const double *elements, int64_t index, double scale)
{
    static const double magnitudes[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    if (type != LK_E2M1X2)
        return elements[index] * scale;
    int bits = (int)elements[index / 2] >> (index % 2 * 4);
    return ldexp(bits & 8 ? -magnitudes[bits & 7] : magnitudes[bits & 7], (int)scale - 127);
}
