/* The formats are those of OCP's microscaling specification, and the layouts the CDNA 4 manual's.
 */
#include "sim/alu/scaled_matrix.h"

#include "emu/models/product.h"

#include <math.h>

/* In the order of the values of cbsz and blgp. */
enum { FP8, BF8, FP6, BF6, FP4, FORMATS };
static const struct {
    int bits, mantissa_bits, bias;
} formats[FORMATS] = {{8, 3, 7}, {8, 2, 15}, {6, 3, 1}, {6, 2, 3}, {4, 1, 1}};

enum { BLOCK = 32, UNIT_SCALE = 127, NAN_SCALE = 255 };

/* The formats of 6 and 4 bits have neither infinities nor NaNs. */
static void list_values(int format, float values[256])
{
    int bits = formats[format].bits, mantissa_bits = formats[format].mantissa_bits;
    if (bits == 8) {
        memcpy(values, lki_fp8_values(format == FP8 ? LK_E4M3 : LK_E5M2), 256 * sizeof *values);
        return;
    }
    int half = 1 << (bits - 1), one = 1 << mantissa_bits;
    for (int code = 0; code < half; code++) {
        int exponent = code / one;
        values[code] = ldexpf((float)(exponent ? one + code % one : code),
                              (exponent ? exponent : 1) - formats[format].bias - mantissa_bits);
        values[half + code] = -values[code];
    }
}

typedef struct scaled_operand {
    /* Both are indexed by the lane that has the scale of a block: its row, and then its block. */
    float elements[BLOCK][MAX_LANES];
    int exponents[MAX_LANES];
} scaled_operand;

/* A lane holds one block of a row. With 8 bits it holds 16 elements of each half of the row. */
static void gather(scaled_operand *to, const matrix_fields *how, int which, matrix_rows in)
{
    int format = how->formats[which], bits = formats[format].bits, side = how->side;
    const row *from = in.of[which], *scales = in.of[3 + which];
    float values[256];
    list_values(format, values);
    for (int lane = 0; lane < MAX_LANES; lane++) {
        to->exponents[lane] =
            scales ? (int)(scales[0][lane] >> 8 * how->scale_bytes[which] & 0xFF) : UNIT_SCALE;
        for (int i = 0, group = lane / side; i < BLOCK; i++) {
            int k = bits == 8 ? i / 16 * 1024 / side + 16 * group + i % 16 : BLOCK * group + i;
            int word = i * bits / 32, shift = i * bits % 32;
            uint64_t pair =
                from[word][lane] | (shift + bits > 32 ? (uint64_t)from[word + 1][lane] << 32 : 0);
            to->elements[k % BLOCK][k / BLOCK * side + lane % side] =
                values[pair >> shift & ((1U << bits) - 1)];
        }
    }
}

static double scaled_product(const scaled_operand *a, int a_lane, const scaled_operand *b,
                             int b_lane)
{
    if (a->exponents[a_lane] == NAN_SCALE || b->exponents[b_lane] == NAN_SCALE)
        return NAN;
    double sum = 0;
    for (int k = 0; k < BLOCK; k++)
        sum += a->elements[k][a_lane] * b->elements[k][b_lane];
    return ldexp(sum, a->exponents[a_lane] + b->exponents[b_lane] - 2 * UNIT_SCALE);
}

void lki_multiply_scaled(const matrix_fields *how, matrix_rows in, row *out)
{
    scaled_operand a, b;
    gather(&a, how, 0, in);
    gather(&b, how, 1, in);
    shape s = shape_of(MFMA, how->side, 1, BLOCK, 1);
    for (int slot = 0; slot < s.m * s.n / s.lanes; slot++)
        for (int lane = 0; lane < s.lanes; lane++) {
            double sum = lki_float_of(in.of[2][slot][lane]);
            for (int first = 0; first < s.lanes; first += s.m)
                sum += scaled_product(&a, first + sum_row(s, lane, slot), &b,
                                      first + sum_column(s, lane, slot));
            out[slot][lane] = lki_bits_of((float)sum);
        }
}

bool lki_decode_scaled_matrix(decoder *self)
{
    const char *scaled = lki_after(self->text.mnemonic, "v_mfma_scale_f32_");
    const char *sizes = scaled ? scaled : lki_after(self->text.mnemonic, "v_mfma_f32_");
    int side = lki_after(sizes, "32x32x64_f8f6f4")    ? 32
               : lki_after(sizes, "16x16x128_f8f6f4") ? 16
                                                      : 0;
    if (!side)
        return false;
    instruction *made = self->made;
    matrix_fields *how = &made->matrix;
    *how = (matrix_fields){.side = (uint8_t)side, .a_type = LK_TYPE_OTHER, .b_type = LK_TYPE_OTHER};
    made->traits = IS_MATRIX;
    made->to[0] = lki_take_operand(self, VGPR, side * side / MAX_LANES);
    uint32_t low = lki_take_list(self, "op_sel", 1, 0),
             high = lki_take_list(self, "op_sel_hi", 1, 0);
    for (int i = 0; i < 2; i++) {
        uint64_t format = (uint64_t)lki_take_number(self, i ? "blgp" : "cbsz", FP8);
        if (format >= FORMATS)
            lki_refuse(self, "the format of operand %d is unknown", i + 2);
        how->formats[i] = (uint8_t)(format % FORMATS);
        how->scale_bytes[i] = (uint8_t)((low >> i & 1) + 2 * (high >> i & 1));
        made->from[i] = lki_take_operand(self, VGPR, formats[how->formats[i]].bits);
    }
    bool is_constant = !is_register(self->text.arguments[self->taken].operand);
    made->from[2] = lki_take_operand(self, VGPR | NUMBER, is_constant ? 1 : made->to[0].count);
    for (int i = 3; scaled && i < MATRIX_SOURCES; i++)
        made->from[i] = lki_take_operand(self, VGPR, 1);
    /* An operand of 8 bits doubles the time. */
    how->passes = (uint8_t)(side / (how->formats[0] <= BF8 || how->formats[1] <= BF8 ? 2 : 4));
    return true;
}
