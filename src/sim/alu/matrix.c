/* MFMA and WMMA, over the layouts and the products that the emulator uses too. */
#include "emu/models/product.h"
#include "sim/alu/arithmetic.h"
#include "sim/alu/scaled_matrix.h"
#include "sim/alu/step.h"
#include "sim/check/check.h"
#include "sim/load/decoder.h"

#include <stdlib.h>

enum { MOST_SUM_ROWS = 16 };

/* The lanes of one register hold consecutive rows of A, or columns of B. */
PRODUCT_PART void gather(operand_matrix to, shape s, const row *from, lk_type type, int family)
{
    int per_word = 4 / s.element_bytes;
    for (int element = 0; element < s.a_elements; element++)
        for (int first = 0; first < (s.layout == WMMA_RDNA3 ? 16 : s.lanes); first += s.m)
            decode_field(to[operand_k(s, true, first, element)], from[element / per_word] + first,
                         s.m, element % per_word * 8 * s.element_bytes, s.element_bytes, type,
                         family);
}

PRODUCT_PART void multiply_rows(shape s, const matrix_fields *how, int family, matrix_rows in,
                                row *out)
{
    _Alignas(32) operand_matrix a, b;
    _Alignas(32) sum_matrix sums;
    gather(a, s, in.of[0], (lk_type)how->a_type, family);
    gather(b, s, in.of[1], (lk_type)how->b_type, family);
    int slots = s.m * s.n / s.lanes;
    bool is_integer = how->a_type == LK_I8 || how->a_type == LK_U8;
    bool is_in_steps = s.layout == WMMA_RDNA3 && !is_integer;
    for (int slot = 0; is_in_steps && slot < slots; slot++)
        for (int first = 0; first < s.lanes; first += s.n)
            memcpy(sums[sum_row(s, first, slot)], in.of[2][slot] + first, 4 * (size_t)s.n);
    if (is_in_steps)
        lki_add_rdna3_product((lk_type)how->a_type, sums, a, b);
    else
        multiply(sums, b, a, s, s.k);
    for (int slot = 0; slot < slots; slot++)
        for (int first = 0; first < s.lanes; first += s.n) {
            const floats *line = (const floats *)sums[sum_row(s, first, slot)];
            for (int part = 0; part < s.n / 8; part++) {
                words before = ((const words *)(in.of[2][slot] + first))[part];
                ((words *)(out[slot] + first))[part] =
                    is_in_steps  ? (words)line[part]
                    : is_integer ? before + (words) __builtin_convertvector(line[part], integers)
                                 : (words)((floats)before + line[part]);
            }
        }
}

/* The usual shapes get code of their own, in which the loops have constant bounds. */
PRODUCT_PART void dispatch(shape s, const matrix_fields *how, int family, matrix_rows in, row *out)
{
    if (s.layout == MFMA && s.m == 32 && s.element_bytes == 2)
        multiply_rows(shape_of(MFMA, 32, 2, 2 * s.a_elements, 1), how, family, in, out);
    else if (s.layout == MFMA && s.m == 32)
        multiply_rows(shape_of(MFMA, 32, s.element_bytes, s.a_elements * s.element_bytes, 1), how,
                      family, in, out);
    else if (s.layout == WMMA_RDNA4)
        multiply_rows(shape_of(WMMA_RDNA4, 16, s.element_bytes, 8 * s.element_bytes, 1), how,
                      family, in, out);
    else
        multiply_rows(shape_of(s.layout, 16, s.element_bytes, s.a_elements * s.element_bytes, 1),
                      how, family, in, out);
}

LKI_WIDE static void dispatch_wide(shape s, const matrix_fields *how, int family, matrix_rows in,
                                   row *out)
{
    dispatch(s, how, family, in, out);
}

static double double_in(const row *pair, int lane)
{
    return double_of((uint64_t)pair[1][lane] << 32 | pair[0][lane]);
}

/* 16 x 16 x 4. Each pair of registers holds four consecutive rows of the sums. */
static void multiply_doubles(matrix_rows in, row *out)
{
    row made[8];
    double a[MAX_LANES], b[MAX_LANES];
    for (int lane = 0; lane < MAX_LANES; lane++) {
        a[lane] = double_in(in.of[0], lane);
        b[lane] = double_in(in.of[1], lane);
    }
    for (int slot = 0; slot < 4; slot++)
        for (int lane = 0; lane < MAX_LANES; lane++) {
            double sum =
                add_double_products(double_in(in.of[2] + 2 * slot, lane), a, b, lane, slot);
            made[2 * slot][lane] = (uint32_t)bits_of_double(sum);
            made[2 * slot + 1][lane] = (uint32_t)(bits_of_double(sum) >> 32);
        }
    memcpy(out, made, sizeof made);
}

static void evaluate(const sim_wave *wave, const instruction *self, matrix_rows in, row *out)
{
    const matrix_fields *how = &self->matrix;
    const lki_arch *arch = wave->program->arch;
    if (how->a_type == LK_F64) {
        multiply_doubles(in, out);
        return;
    }
    if (how->a_type == LK_TYPE_OTHER) {
        lki_multiply_scaled(how, in, out);
        return;
    }
    shape s = shape_of(layout_of(arch), how->side, (int)lk_type_bytes((lk_type)how->a_type),
                       4 * self->from[0].count, 1);
    if (lki_host_is_wide())
        dispatch_wide(s, how, arch->family, in, out);
    else
        dispatch(s, how, arch->family, in, out);
}

/* With every unset bit a zero and then a one, which makes a NaN, the sums that they reach differ.
 */
static void follow_unset_bits(sim_wave *wave, const instruction *self, matrix_rows in)
{
    _Alignas(64) row tried[MATRIX_SOURCES][MOST_SUM_ROWS], sums[2][MOST_SUM_ROWS];
    registers *unset = &wave->check->unset;
    bool any = false;
    for (int i = 0; i < MATRIX_SOURCES; i++)
        any |= lki_has_unset_rows(wave, self->from[i]);
    if (!any) {
        lki_clear_unset_rows(wave, self->to[0], wave->all_lanes);
        return;
    }
    for (int ones = 0; ones < 2; ones++) {
        matrix_rows corner = in;
        for (int i = 0; i < MATRIX_SOURCES; i++)
            if (self->from[i].kind == VECTOR) {
                for (int r = 0; r < self->from[i].count; r++)
                    lki_choose_unset(tried[i][r], in.of[i][r], unset->v[self->from[i].number + r],
                                     ones, wave->lanes);
                corner.of[i] = (const row *)tried[i];
            }
        evaluate(wave, self, corner, sums[ones]);
    }
    for (int r = 0; r < self->to[0].count; r++)
        for (int lane = 0; lane < wave->lanes; lane++)
            unset->v[self->to[0].number + r][lane] =
                sums[0][r][lane] == sums[1][r][lane] ? 0 : UINT32_MAX;
    lki_review_rows(wave, self->to[0]);
}

static void check_twins(sim_wave *wave, const instruction *self)
{
    for (int i = 0; i < 2; i++)
        for (int r = 0; r < self->from[i].count; r++) {
            const uint32_t *words = wave->value.v[self->from[i].number + r];
            const uint32_t *unset = wave->check->unset.v[self->from[i].number + r];
            for (int lane = 16; lane < 32; lane++)
                if ((words[lane] ^ words[lane - 16]) & ~(unset[lane] | unset[lane - 16]))
                    lki_sim_stop(wave, "matrix operands differ between half waves",
                                 "lane %d does not repeat the lane 16 below it", lane);
        }
}

static void run_matrix(sim_wave *wave, const instruction *self)
{
    uint64_t active = active_lanes(wave);
    if (active != wave->all_lanes && active)
        lki_sim_stop(wave, "matrix instruction in a partial wave", "lane %d is not active",
                     lki_lowest_bit(~active));
    /* MFMA ignores EXEC, while WMMA is skipped with the other vector instructions. */
    if (!active && !lki_is_cdna(wave->program->arch))
        return;
    _Alignas(64) row constant[MOST_SUM_ROWS];
    matrix_rows in;
    for (int i = 0; i < MATRIX_SOURCES; i++)
        in.of[i] = self->from[i].kind == VECTOR ? &wave->value.v[self->from[i].number] : NULL;
    in.of[2] = in.of[2] ? in.of[2] : constant;
    bool is_double = self->matrix.a_type == LK_F64;
    for (int r = 0; self->from[2].kind != VECTOR && r < self->to[0].count; r++)
        fill_row(constant[r], (uint32_t)(self->from[2].value >> (is_double && r % 2 ? 32 : 0)),
                 wave->lanes);
    if (wave->check && wave->program->arch->matrix == LKI_WMMA_REPEATED)
        check_twins(wave, self);
    if (wave->check)
        follow_unset_bits(wave, self, in);
    /* Sums that overlap C only in part would overwrite what is still to be read. */
    if (operands_overlap(self->to[0], self->from[2]) && self->to[0].number != self->from[2].number)
        in.of[2] = memcpy(constant, in.of[2], self->to[0].count * sizeof(row));
    evaluate(wave, self, in, &wave->value.v[self->to[0].number]);
}

enum { OWN_E4M3 = 100, OWN_E5M2 };

/* clang-format off */
static const struct {
    const char *names;
    int a, b;
} types[] = {
    {"f16", LK_F16, LK_F16},          {"bf16 bf16_1k", LK_BF16, LK_BF16},
    {"f32", LK_F32, LK_F32},          {"f64", LK_F64, LK_F64},
    {"i8 iu8", LK_I8, LK_I8},
    {"fp8_fp8", OWN_E4M3, OWN_E4M3},  {"fp8_bf8", OWN_E4M3, OWN_E5M2},
    {"bf8_fp8", OWN_E5M2, OWN_E4M3},  {"bf8_bf8", OWN_E5M2, OWN_E5M2},
};
/* clang-format on */

static uint8_t type_on(const lki_arch *arch, int type, bool is_unsigned)
{
    if (type == OWN_E4M3 || type == OWN_E5M2)
        return (uint8_t)lki_own_fp8(arch, type == OWN_E4M3);
    return (uint8_t)(type == LK_I8 && is_unsigned ? LK_U8 : type);
}

/* CDNA 3 halved the time of every type but f32 and f64. */
static uint8_t passes_of(const lki_arch *arch, const matrix_fields *how)
{
    bool is_fast =
        arch->family >= LK_FAMILY_CDNA3 && how->a_type != LK_F32 && how->a_type != LK_F64;
    return (uint8_t)(how->side / (is_fast ? 4 : 2));
}

/* A name goes on as "f32_32x32x8_f16". Those with several blocks have no type there, or hold more
 * of A than one block has, and are unknown. */
bool lki_decode_matrix(decoder *self)
{
    bool is_cdna = lki_is_cdna(self->arch);
    if (lki_decode_scaled_matrix(self)) {
        self->made->run = run_matrix;
        return true;
    }
    const char *name = lki_after(self->text.mnemonic, is_cdna ? "v_mfma_" : "v_wmma_"), *sizes;
    if (!(sizes = lki_after(name, "f32_")) && !(sizes = lki_after(name, "i32_")) &&
        !(sizes = lki_after(name, "f64_")))
        return false;
    int side = lki_after(sizes, "32x32x") ? 32 : lki_after(sizes, "16x16x") ? 16 : 0;
    char *rest = NULL;
    long depth = side ? strtol(sizes + 6, &rest, 10) : 0;
    const __typeof__(*types) *row = side ? FIND_ROW(self, types, rest + (*rest == '_')) : NULL;
    if (!row || depth < 1 || depth > MAX_K)
        return false;

    instruction *made = self->made;
    uint32_t signs = row->a == LK_I8 && !is_cdna ? lki_take_list(self, "neg_lo", 1, 0) : 3;
    made->matrix = (matrix_fields){.side = (uint8_t)side,
                                   .a_type = type_on(self->arch, row->a, !(signs & 1)),
                                   .b_type = type_on(self->arch, row->b, !(signs & 2))};
    made->matrix.passes = passes_of(self->arch, &made->matrix);
    int bytes = (int)lk_type_bytes((lk_type)made->matrix.a_type), lanes = self->arch->wave_size;
    int operand_rows =
        side * (int)depth * bytes / 4 / (self->arch->matrix == LKI_WMMA_REPEATED ? 16 : lanes);
    int sum_rows = side * side / lanes * (row->a == LK_F64 ? 2 : 1);
    if (operand_rows < 1 || sum_rows > MOST_SUM_ROWS || (row->a == LK_F64 && depth != 4))
        return false;
    made->to[0] = lki_take_operand(self, VGPR, sum_rows);
    made->from[0] = lki_take_operand(self, VGPR, operand_rows);
    made->from[1] = lki_take_operand(self, VGPR, operand_rows);
    bool is_constant = !is_register(self->text.arguments[self->taken].operand);
    made->from[2] =
        lki_take_operand(self, VGPR | NUMBER, is_constant && row->a == LK_F64 ? 2 : sum_rows);
    made->run = run_matrix;
    made->traits = IS_MATRIX;
    return true;
}
