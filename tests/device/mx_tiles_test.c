/* Products of MX tiles, against the formulas of OCP's specification. */
#include "harness.h"
#include "mx_tiles.h"

#include <lanekit/kernels/gemm_arguments.h>

#include <math.h>

#define DECLARE(name, ...) LK_DECLARE_KERNEL(name);
PRODUCTS(DECLARE)
LK_DECLARE_KERNEL(gathered_mx_fp8);

/* Fills a matrix at random, and gives each value times its scale. */
static void draw(mx_matrix *matrix, lk_type type, double exact[ROWS][DEPTH])
{
    static const struct {
        int exponent, mantissa, finite_codes;
    } formats[] = {[LK_E4M3] = {4, 3, 0x7F},
                   [LK_E5M2] = {5, 2, 0x7C},
                   [LK_E2M3X32] = {2, 3, 32},
                   [LK_E3M2X32] = {3, 2, 32},
                   [LK_E2M1X2] = {2, 1, 8}};
    int mantissa = formats[type].mantissa, bits = 1 + formats[type].exponent + mantissa;
    int bias = (1 << (formats[type].exponent - 1)) - 1;
    memset(matrix, 0, sizeof *matrix);
    for (int row = 0; row < ROWS; row++)
        for (int k = 0; k < DEPTH; k++) {
            lk_e8m0 *scale = &matrix->scales[row][k / LK_MX_BLOCK];
            if (k % LK_MX_BLOCK == 0)
                scale->bits = (uint8_t)(123 + row + pick(0, 2));
            int size = (int)pick(0, formats[type].finite_codes - 1), sign = (int)pick(0, 1);
            int exponent = size >> mantissa, code = size | sign << (bits - 1);
            double fraction = ldexp(size % (1 << mantissa), -mantissa);
            exact[row][k] = ldexp((exponent ? 1 + fraction : 2 * fraction) * (sign ? -1 : 1),
                                  exponent - bias + scale->bits - 127);
            for (int bit = 0, at = k * bits; bit < bits; bit++, at++)
                matrix->values[row][at / 8] |= (uint8_t)((code >> bit & 1) << at % 8);
        }
}

static void check(const lk_kernel *kernel, lk_type a_type, lk_type b_type, int rows)
{
    static mx_matrix in[2];
    static double a[ROWS][DEPTH], b[ROWS][DEPTH];
    static float out[2][ROWS][ROWS];
    draw(&in[0], a_type, a);
    draw(&in[1], b_type, b);
    enum { NAN_ROW = 5 };
    in[0].scales[NAN_ROW][BLOCKS - 2].bits = 0xFF;
    run(kernel, 1, out, sizeof out, (test_args){.in = on_device(in, sizeof in), .n = rows});
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < ROWS; j++) {
            double sum = 1, size = 1, got = out[1][i][j];
            for (int k = 0; i < rows && j < rows && k < DEPTH; k++) {
                sum += a[i][k] * b[j][k];
                size += fabs(a[i][k] * b[j][k]);
            }
            assert_true(out[0][i][j] == 1);
            if (i == NAN_ROW ? !isnan(got) : !(fabs(got - sum) <= 4e-6 * size))
                fail_msg("%s gives %g at %d, %d, not %g", lk_kernel_name(kernel), got, i, j, sum);
        }
}

TEST(every_format_multiplies_with_its_scales)
{
#define CHECK(name, A, B, side, through_lds) check(&(name), LK_TYPE_OF(A), LK_TYPE_OF(B), ROWS);
    PRODUCTS(CHECK)
}

TEST(rows_outside_a_tile_in_global_memory_are_zero)
{
    check(&fp4_by_fp8, LK_E2M1X2, LK_E4M3, ROWS - 3);
}

TEST(a_gemms_scales_follow_its_gathered_rows)
{
    static mx_matrix in[2];
    static double a[ROWS][DEPTH], b[ROWS][DEPTH];
    const int rows[] = {31, 0, -1, 7, 7, ROWS, 12};
    float c[COUNT(rows)][ROWS];
    draw(&in[0], LK_E4M3, a);
    draw(&in[1], LK_E4M3, b);
    const mx_matrix *on = on_device(in, sizeof in);
    lk_gemm_arguments args = {.a = on[0].values,
                              .b = on[1].values,
                              .c = on_device(NULL, sizeof c),
                              .lda = DEPTH,
                              .ldb = DEPTH,
                              .ldc = ROWS,
                              .m = COUNT(rows),
                              .n = ROWS,
                              .k = DEPTH,
                              .out_type = LK_F32,
                              .user = {on_device(rows, sizeof rows)},
                              .a_block_scales = on[0].scales,
                              .b_block_scales = on[1].scales,
                              .a_rows = ROWS};
    OK(lk_launch(lk_default_stream(device), &gathered_mx_fp8, (lk_grid){1, 1, 1}, &args,
                 sizeof args));
    fetch(c, args.c, sizeof c);
    for (int i = 0; i < COUNT(rows); i++)
        for (int j = 0; j < ROWS; j++) {
            double sum = 0, size = 0;
            for (int k = 0; rows[i] >= 0 && rows[i] < ROWS && k < DEPTH; k++) {
                sum += a[rows[i]][k] * b[j][k];
                size += fabs(a[rows[i]][k] * b[j][k]);
            }
            assert_true(fabs(c[i][j] - sum) <= 4e-6 * size);
        }
}

DEVICE_TESTS(T(a_gemms_scales_follow_its_gathered_rows), T(every_format_multiplies_with_its_scales),
             T(rows_outside_a_tile_in_global_memory_are_zero))
