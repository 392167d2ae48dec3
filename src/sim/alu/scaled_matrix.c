#include "sim/alu/scaled_matrix.h"

#include "emu/models/scaled_product.h"

/* In the order of the values of cbsz and blgp. */
enum { FP8, BF8, FP6, BF6, FP4, FORMATS };
static const lk_type formats[FORMATS] = {LK_E4M3, LK_E5M2, LK_E2M3X32, LK_E3M2X32, LK_E2M1X2};

static scaled_registers registers_of(const matrix_fields *how, int which, matrix_rows in)
{
    scaled_registers held = {.type = formats[how->formats[which]], .words = in.of[which]};
    const row *scales = in.of[3 + which];
    for (int lane = 0; lane < MAX_LANES; lane++)
        held.scales[lane] =
            scales ? (uint8_t)(scales[0][lane] >> 8 * how->scale_bytes[which]) : UNIT_SCALE;
    return held;
}

void lki_multiply_scaled(const matrix_fields *how, matrix_rows in, row *out)
{
    scaled_registers a = registers_of(how, 0, in), b = registers_of(how, 1, in);
    lki_add_scaled_product(how->side, &a, &b, in.of[2], out);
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
        made->from[i] = lki_take_operand(self, VGPR, LKI_MX_BITS(formats[how->formats[i]]));
    }
    bool is_constant = !is_register(self->text.arguments[self->taken].operand);
    made->from[2] = lki_take_operand(self, VGPR | NUMBER, is_constant ? 1 : made->to[0].count);
    for (int i = 3; scaled && i < MATRIX_SOURCES; i++)
        made->from[i] = lki_take_operand(self, VGPR, 1);
    /* An operand of 8 bits doubles the time. */
    how->passes = (uint8_t)(side / (how->formats[0] <= BF8 || how->formats[1] <= BF8 ? 2 : 4));
    return true;
}
