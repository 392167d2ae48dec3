/* gfx1100 truncates the three terms to multiples of one unit, and adds them as integers. A term
 * whose sign is not the accumulator's is complemented instead of negated, and so counts one unit
 * more, even if it is zero. The rule was found on hardware by the authors of AMD's simulator,
 * rocjitsu. */
#include "emu/models/product.h"

#include <float.h>
#include <math.h>

enum { EXPONENT = 0x7F800000 };

static float least_normal_of(lk_type type)
{
    return type == LK_F16 ? 0x1p-14F : FLT_MIN;
}

/* The power of two that an operand's exponent field stands for, or zero for zero. */
PRODUCT_PART float scale_of(float value, float least_normal)
{
    float power = lki_float_of(lki_bits_of(value) & EXPONENT);
    return value == 0 ? 0 : power < least_normal ? least_normal : power;
}

static float add_two(float a0, float b0, float a1, float b1, float sum, float least_normal)
{
    double products[2] = {(double)a0 * b0, (double)a1 * b1};
    if (!isfinite(products[0] + products[1] + sum))
        return (float)(products[0] + products[1] + sum);
    double size = fabsf(sum) < FLT_MIN ? 0 : fabsf(sum), frame = copysign(1, sum);
    double unit = fmax(fmax((double)scale_of(a0, least_normal) * scale_of(b0, least_normal),
                            (double)scale_of(a1, least_normal) * scale_of(b1, least_normal)) *
                           0x1p-24,
                       scale_of((float)size, FLT_MIN) * 0x1p-26);
    if (unit == 0)
        return 0;
    double units = trunc(size / unit);
    for (int i = 0; i < 2; i++)
        units += trunc(products[i] * frame / unit) - (signbit(products[i] * frame) != 0);
    double result = (float)units * unit * frame;
    return fabs(result) < FLT_MIN ? 0 : (float)result;
}

float lki_dot2(int family, lk_type type, uint32_t a, uint32_t b, float sum)
{
    floats x;
    decode_halves(&x, &(words){a, b, a >> 16, b >> 16}, type, family);
    if (family == LK_FAMILY_RDNA3)
        return add_two(x[0], x[1], x[2], x[3], sum, least_normal_of(type));
    return (float)((double)x[0] * x[1] + (double)x[2] * x[3] + sum);
}

PRODUCT_PART float larger(float a, float b)
{
    return a > b ? a : b;
}

/* Returns whether every value is zero or between the bounds. */
PRODUCT_PART bool lies_within(const float *values, float least, float most)
{
    int outside = 0;
    for (int i = 0; i < 16; i++)
        outside |= (values[i] != 0) & !((fabsf(values[i]) >= least) & (fabsf(values[i]) <= most));
    return !outside;
}

PRODUCT_PART int32_t units_of(float term, uint32_t frame, float per_unit)
{
    uint32_t bits = lki_bits_of(term) ^ frame;
    return (int32_t)(lki_float_of(bits) * per_unit) + ((int32_t)bits >> 31);
}

/* The same as add_two for a row of sums, in f32, which is exact away from the ends of its range. */
PRODUCT_PART void add_two_quickly(float *restrict sums, const float a[2], const float a_scales[2],
                                  float (*restrict b)[MAX_SIDE], float (*restrict b_scales)[16])
{
    for (int j = 0; j < 16; j++) {
        uint32_t bits = lki_bits_of(sums[j]), frame = bits & 0x80000000;
        float unit = larger(larger(a_scales[0] * b_scales[0][j], a_scales[1] * b_scales[1][j]),
                            lki_float_of(bits & EXPONENT) * 0x1p-26F);
        float per_unit = lki_float_of(0x7F000000 - lki_bits_of(unit));
        int32_t units = (int32_t)(lki_float_of(bits ^ frame) * per_unit) +
                        units_of(a[0] * b[0][j], frame, per_unit) +
                        units_of(a[1] * b[1][j], frame, per_unit);
        sums[j] = lki_float_of(lki_bits_of((float)units * unit) ^ frame) + 0.0F;
    }
}

PRODUCT_PART void add_product(float least_normal, sum_matrix sums, operand_matrix a,
                              operand_matrix b)
{
    _Alignas(32) float a_scales[16][16], b_scales[16][16], row_scales[16] = {0};
    bool is_moderate = true;
    for (int k = 0; k < 16; k++) {
        is_moderate &= lies_within(a[k], 0x1p-36F, 0x1p50F) &&
                       lies_within(b[k], 0x1p-36F, 0x1p50F) &&
                       lies_within(sums[k], 0x1p-98F, 0x1p100F);
        for (int i = 0; i < 16; i++) {
            a_scales[k][i] = scale_of(a[k][i], least_normal) * 0x1p-24F;
            b_scales[k][i] = scale_of(b[k][i], least_normal);
            row_scales[i] += a_scales[k][i];
        }
    }
    /* Rows past a matrix's edge are zero, and stay so. */
    uint32_t rows = 0;
    for (int i = 0; i < 16; i++)
        if (row_scales[i] != 0 || !is_moderate || !lies_within(sums[i], 1, 0))
            rows |= 1U << i;
        else
            memset(sums[i], 0, 16 * sizeof(float));
    for (int k = 0; k < 16; k += 2)
        for (uint32_t left = rows; left; left &= left - 1) {
            int i = __builtin_ctz(left);
            if (is_moderate)
                add_two_quickly(sums[i], (float[]){a[k][i], a[k + 1][i]},
                                (float[]){a_scales[k][i], a_scales[k + 1][i]}, b + k, b_scales + k);
            for (int j = 0; !is_moderate && j < 16; j++)
                sums[i][j] =
                    add_two(a[k][i], b[k][j], a[k + 1][i], b[k + 1][j], sums[i][j], least_normal);
        }
}

LKI_WIDE static void add_product_widely(float least_normal, sum_matrix sums, operand_matrix a,
                                        operand_matrix b)
{
    add_product(least_normal, sums, a, b);
}

void lki_add_rdna3_product(lk_type type, sum_matrix sums, operand_matrix a, operand_matrix b)
{
    if (lki_host_is_wide())
        add_product_widely(least_normal_of(type), sums, a, b);
    else
        add_product(least_normal_of(type), sums, a, b);
}
