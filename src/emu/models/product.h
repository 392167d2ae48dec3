/* The layouts and the arithmetic of matrix instructions, for the emulator and the simulator. The
 * layouts follow AMD's Matrix Instruction Calculator and the PTX manual. Products of small floats
 * are exact. Except on gfx1100, their sum is rounded in an order that the hardware need not share.
 */
#ifndef EMU_MODELS_PRODUCT_H
#define EMU_MODELS_PRODUCT_H

#include "emu/models/dot2.h"
#include "emu/wide.h"
#include "runtime/arch.h"

#include <lanekit/target/convert.h>

#include <math.h>
#include <string.h>

/* The value of each of the 256 bytes. */
const float *lki_fp8_values(lk_type type);

#define PRODUCT_PART static inline __attribute__((always_inline))

typedef float floats __attribute__((vector_size(32)));
typedef int32_t integers __attribute__((vector_size(32)));
typedef uint32_t words __attribute__((vector_size(32)));

typedef enum layout { MFMA, WMMA_RDNA3, WMMA_RDNA4, MMA_SYNC } layout;

/* Of `count` instructions in a row, whose k's follow each other. */
typedef struct shape {
    layout layout;
    int m, n, k, lanes;
    int element_bytes;
    int a_elements, b_elements; /* per lane and instruction */
    int count;
} shape;

/* Only MFMA has a choice of sides. */
PRODUCT_PART shape shape_of(layout layout, int side, int element_bytes, int a_bytes, int count)
{
    int each = a_bytes / element_bytes;
    switch (layout) {
    case MFMA:
        return (shape){layout, side, side, 64 / side * each, 64, element_bytes, each, each, count};
    case MMA_SYNC:
        return (shape){layout, 16, 8, 2 * each, 32, element_bytes, each, each / 2, count};
    default: return (shape){layout, 16, 16, 16, 32, element_bytes, each, each, count};
    }
}

/* Which row (of A) or column (of B) a lane's element belongs to, and its k. */
PRODUCT_PART int operand_index(shape s, bool is_a, int lane, int element)
{
    if (s.layout == MMA_SYNC)
        return lane / 4 + (is_a ? element * s.element_bytes / 4 % 2 * 8 : 0);
    return lane % s.m;
}

PRODUCT_PART int operand_k(shape s, bool is_a, int lane, int element)
{
    int per_word = 4 / s.element_bytes, word = element / per_word;
    switch (s.layout) {
    case MFMA: return lane / s.m * s.a_elements + element;
    case WMMA_RDNA3: return element;
    case WMMA_RDNA4:
        return (word / 2 * 4 + lane / 16 * 2 + word % 2) * per_word + element % per_word;
    default: return ((is_a ? word / 2 : word) * 4 + lane % 4) * per_word + element % per_word;
    }
}

PRODUCT_PART int sum_row(shape s, int lane, int slot)
{
    switch (s.layout) {
    case MFMA: return slot / 4 * 8 + lane / s.n * 4 + slot % 4;
    case WMMA_RDNA3: return slot % 8 * 2 + lane / 16;
    case WMMA_RDNA4: return lane / 16 * 8 + slot % 8;
    default: return lane / 4 + slot / 2 % 2 * 8;
    }
}

PRODUCT_PART int sum_column(shape s, int lane, int slot)
{
    return s.layout == MMA_SYNC ? lane % 4 * 2 + slot % 2 : lane % s.n;
}

PRODUCT_PART layout layout_of(const lki_arch *arch)
{
    static const layout layouts[] = {[LKI_MFMA] = MFMA,
                                     [LKI_WMMA_REPEATED] = WMMA_RDNA3,
                                     [LKI_WMMA] = WMMA_RDNA4,
                                     [LKI_MMA_SYNC] = MMA_SYNC};
    return layouts[arch->matrix];
}

/* gfx90a takes subnormal f16 and bf16 for zero, and gfx1100 subnormal bf16. */
PRODUCT_PART void decode_halves(floats *to, const words *from, lk_type type, int family)
{
    words bits = *from & 0xFFFF;
    integers size = (integers)(bits & 0x7FFF);
    words sign = bits >> 15 << 31;
    if (type == LK_BF16) {
        bool flushes = family == LK_FAMILY_CDNA2 || family == LK_FAMILY_RDNA3;
        *to = (floats)(sign | (words)(size << 16 & (size >= (flushes ? 0x80 : 0))));
        return;
    }
    integers normal = (size << 13) + (112 << 23) + ((size >= 0x7C00) & (112 << 23));
    integers small = (integers)(__builtin_convertvector(size, floats) *
                                (family == LK_FAMILY_CDNA2 ? 0 : 0x1p-24F));
    *to = (floats)(sign | (words)((normal & (size >= 0x400)) | (small & (size < 0x400))));
}

/* Decodes the element at one place in each of `count` words, a multiple of 8. Floats hold the sums
 * of one instruction's products of bytes exactly. */
PRODUCT_PART void decode_field(float *to, const uint32_t *from, int count, int shift,
                               int element_bytes, lk_type type, int family)
{
    const float *table = element_bytes == 1 && LKI_IS_FP8(type) ? lki_fp8_values(type) : NULL;
    for (int i = 0; i < count; i += 8) {
        words bits;
        memcpy(&bits, from + i, sizeof bits);
        bits >>= shift;
        floats values = (floats)bits;
        if (element_bytes == 2)
            decode_halves(&values, &bits, type, family);
        else if (type == LK_I8)
            values = __builtin_convertvector((integers)(bits << 24) >> 24, floats);
        else if (type == LK_U8)
            values = __builtin_convertvector((integers)(bits & 0xFF), floats);
        for (int k = 0; table && k < 8; k++)
            values[k] = table[bits[k] & 0xFF];
        memcpy(to + i, &values, sizeof values);
    }
}

/* Sets product[j][i] to the sum of a[k][i] * b[k][j]. It takes two j at a time, which keeps their
 * sums in registers. */
PRODUCT_PART void multiply(sum_matrix product, operand_matrix a, operand_matrix b, shape s,
                           int depth)
{
    for (int column = 0; column < s.n; column += 2) {
        floats sums[2][MAX_SIDE / 8] = {{{0}}};
        for (int k = 0; k < depth; k++) {
#pragma GCC unroll 4
            for (int part = 0; part < s.m / 8; part++) {
                floats rows = ((const floats *)a[k])[part];
                sums[0][part] += rows * b[k][column];
                sums[1][part] += rows * b[k][column + 1];
            }
        }
#pragma GCC unroll 4
        for (int part = 0; part < s.m / 8; part++) {
            ((floats *)product[column])[part] = sums[0][part];
            ((floats *)product[column + 1])[part] = sums[1][part];
        }
    }
}

/* The f64 instruction, of 16 x 16 x 4, adds to one of a lane's four sums. Each lane gives one
 * element of each operand. Unlike in other MFMAs, the sum's row is 4 * slot + lane / 16. */
PRODUCT_PART double add_double_products(double sum, const double a[64], const double b[64],
                                        int lane, int slot)
{
    for (int k = 0; k < 4; k++)
        sum = fma(a[16 * k + 4 * slot + lane / 16], b[16 * k + lane % 16], sum);
    return sum;
}

#endif
