/* The emulator's matrix instructions, whose operands each lane hands over. */
#include "emu/models/models.h"

#include "emu/check/check.h"
#include "emu/models/product.h"
#include "emu/models/scaled_product.h"
#include "emu/report.h"

#include <lanekit/target/emu/matrix_abi.h>

PRODUCT_PART lki_matrix_operands *operands_of(const lki_lane *lanes, int lane)
{
    return (lki_matrix_operands *)(uintptr_t)lanes[lane].value;
}

/* Gathers one operand as [k][index], a register of every lane at a time. */
PRODUCT_PART void gather(operand_matrix matrix, shape s, bool is_a, const lki_lane *lanes,
                         int family)
{
    int elements = is_a ? s.a_elements : s.b_elements, per_word = 4 / s.element_bytes;
    int count = s.layout == WMMA_RDNA3 ? 16 : s.lanes;
    lk_type type = (lk_type)(is_a ? operands_of(lanes, 0)->a_type : operands_of(lanes, 0)->b_type);
    for (int word = 0; word < s.count * elements / per_word; word++) {
        uint32_t bits[64];
        for (int lane = 0; lane < count; lane++)
            bits[lane] = (is_a ? operands_of(lanes, lane)->a : operands_of(lanes, lane)->b)[word];
        for (int i = word * per_word; i < (word + 1) * per_word; i++) {
            int shift = i % per_word * 8 * s.element_bytes;
            float (*part)[MAX_SIDE] = matrix + i / elements * s.k;
            for (int first = 0; s.layout != MMA_SYNC && first < count; first += s.m)
                decode_field(part[operand_k(s, is_a, first, i % elements)], bits + first, s.m,
                             shift, s.element_bytes, type, family);
            if (s.layout != MMA_SYNC)
                continue;
            float values[32];
            decode_field(values, bits, 32, shift, s.element_bytes, type, family);
#pragma GCC unroll 32
            for (int lane = 0; lane < 32; lane++)
                part[operand_k(s, is_a, lane, i % elements)]
                    [operand_index(s, is_a, lane, i % elements)] = values[lane];
        }
    }
}

PRODUCT_PART void add_in_steps(operand_matrix a, operand_matrix b, shape s, const lki_lane *lanes)
{
    _Alignas(32) sum_matrix sums;
    for (int lane = 0; lane < 32; lane++)
        for (int slot = 0; slot < 8; slot++)
            sums[sum_row(s, lane, slot)][lane % 16] =
                lki_float_of(operands_of(lanes, lane)->d[slot]);
    lki_add_rdna3_product((lk_type)operands_of(lanes, 0)->a_type, sums, a, b);
    for (int lane = 0; lane < 32; lane++)
        for (int slot = 0; slot < 8; slot++)
            operands_of(lanes, lane)->d[slot] =
                lki_bits_of(sums[sum_row(s, lane, slot)][lane % 16]);
}

PRODUCT_PART void add_integers(sum_matrix product, shape s, const lki_lane *lanes)
{
    for (int lane = 0; lane < s.lanes; lane++)
        for (int slot = 0; slot < s.m * s.n / s.lanes; slot++)
            operands_of(lanes, lane)->d[slot] +=
                (uint32_t)(int32_t)product[sum_column(s, lane, slot)][sum_row(s, lane, slot)];
}

PRODUCT_PART void run(shape s, const lki_lane *lanes, int family)
{
    _Alignas(32) operand_matrix a, b;
    _Alignas(32) sum_matrix product;
    gather(a, s, true, lanes, family);
    gather(b, s, false, lanes, family);
    if (s.layout == WMMA_RDNA3 && s.element_bytes == 2) {
        add_in_steps(a, b, s, lanes);
        return;
    }
    multiply(product, a, b, s, s.count * s.k);
    if (s.element_bytes == 1 && operands_of(lanes, 0)->a_type == LK_I8) {
        add_integers(product, s, lanes);
        return;
    }
    int slots = s.layout == MFMA ? s.m * s.m / 64 : s.layout == MMA_SYNC ? 4 : 8;
    for (int lane = 0; lane < s.lanes; lane++) {
        float sums[16];
        memcpy(sums, operands_of(lanes, lane)->d, (size_t)slots * 4);
#pragma GCC unroll 16
        for (int slot = 0; slot < slots; slot++)
            sums[slot] += product[sum_column(s, lane, slot)][sum_row(s, lane, slot)];
        memcpy(operands_of(lanes, lane)->d, sums, (size_t)slots * 4);
    }
}

/* What the library does with f16 and bf16 gets code of its own, in which the shape is constant. */
PRODUCT_PART void dispatch(shape s, const lki_lane *lanes, int family)
{
    bool narrow = s.element_bytes == 2;
    /* Instructions in a row have the layout of one that is as deep as they are together. */
    if (s.layout == MFMA && narrow && s.count * s.a_elements == 8 && s.m == 32)
        run(shape_of(MFMA, 32, 2, 16, 1), lanes, family);
    else if (s.layout == MFMA && narrow && s.count * s.a_elements == 8)
        run(shape_of(MFMA, 16, 2, 16, 1), lanes, family);
    else if (s.layout == WMMA_RDNA3 && narrow)
        run(shape_of(WMMA_RDNA3, 32, 2, 32, 1), lanes, family);
    else if (s.layout == WMMA_RDNA4 && narrow)
        run(shape_of(WMMA_RDNA4, 32, 2, 16, 1), lanes, family);
    else if (s.layout == MMA_SYNC && narrow && s.count == 2)
        run(shape_of(MMA_SYNC, 32, 2, 16, 2), lanes, family);
    else
        run(s, lanes, family);
}

LKI_WIDE static void dispatch_wide(shape s, const lki_lane *lanes, int family)
{
    dispatch(s, lanes, family);
}

static void multiply_doubles(const lki_lane *lanes, int count)
{
    for (int step = 0; step < count; step++) {
        double a[64], b[64], sums[4];
        for (int lane = 0; lane < 64; lane++) {
            memcpy(&a[lane], &operands_of(lanes, lane)->a[2 * step], sizeof *a);
            memcpy(&b[lane], &operands_of(lanes, lane)->b[2 * step], sizeof *b);
        }
        for (int lane = 0; lane < 64; lane++) {
            memcpy(sums, operands_of(lanes, lane)->d, sizeof sums);
            for (int slot = 0; slot < 4; slot++)
                sums[slot] = add_double_products(sums[slot], a, b, lane, slot);
            memcpy(operands_of(lanes, lane)->d, sums, sizeof sums);
        }
    }
}

static void multiply_scaled(int side, const lki_lane *lanes)
{
    const lki_matrix_operands *first = operands_of(lanes, 0);
    scaled_register a_words[8], b_words[8], sums[16];
    scaled_registers a = {.type = (lk_type)first->a_type, .words = a_words};
    scaled_registers b = {.type = (lk_type)first->b_type, .words = b_words};
    int slots = side * side / SCALED_LANES;
    for (int lane = 0; lane < SCALED_LANES; lane++) {
        const lki_matrix_operands *own = operands_of(lanes, lane);
        a.scales[lane] = own->a_scale;
        b.scales[lane] = own->b_scale;
        for (int word = 0; word < LKI_MX_BITS(a.type); word++)
            a_words[word][lane] = own->a[word];
        for (int word = 0; word < LKI_MX_BITS(b.type); word++)
            b_words[word][lane] = own->b[word];
        for (int slot = 0; slot < slots; slot++)
            sums[slot][lane] = own->d[slot];
    }
    lki_add_scaled_product(side, &a, &b, sums, sums);
    for (int lane = 0; lane < SCALED_LANES; lane++)
        for (int slot = 0; slot < slots; slot++)
            operands_of(lanes, lane)->d[slot] = sums[slot][lane];
}

static void fail(emu_block *block, const lki_lane *lane, const char *kind, const char *problem,
                 int culprit)
{
    emu_place place = {"matrix instruction", NULL, lane->site, block->number, lane->thread};
    lki_report(block->launch, kind, &place, NULL, "lane %d %s", culprit, problem);
    block->abandoned = true;
}

/* RDNA 3 needs lanes 16 to 31 to repeat the operands of lanes 0 to 15. */
static int first_unlike_its_twin(const lki_lane *lanes, int bytes)
{
    for (int lane = 16; lane < 32; lane++) {
        const lki_matrix_operands *own = operands_of(lanes, lane),
                                  *twin = operands_of(lanes, lane - 16);
        if (memcmp(own->a, twin->a, (size_t)bytes) != 0 ||
            memcmp(own->b, twin->b, (size_t)bytes) != 0)
            return lane;
    }
    return 0;
}

void lki_execute_matrix_instruction(emu_block *block, emu_wave *wave, uint64_t active)
{
    const lki_lane *first = &wave->lanes[lki_lowest_bit(active)];
    if (active != UINT64_MAX >> (64 - block->launch->arch->wave_size)) {
        fail(block, first, "matrix instruction in a partial wave",
             "has returned, or is past the block's end", lki_lowest_bit(~active));
        return;
    }
    const lki_matrix_operands *own = operands_of(wave->lanes, 0);
    if (block->launch->arch->matrix == LKI_DOT_PRODUCTS) {
        if (block->check)
            lki_profile_matrix(block, first->site, 1);
        lki_multiply_by_dots(wave->lanes, block->launch->arch->family);
        return;
    }
    bool is_small_scaled =
        first->operation == LKI_OPERATION(LKI_WAIT_MATRIX, LKI_SMALL_SCALED_MATRIX);
    if (is_small_scaled || first->operation == LKI_OPERATION(LKI_WAIT_MATRIX, LKI_SCALED_MATRIX)) {
        if (block->check)
            lki_profile_matrix(block, first->site, 1);
        multiply_scaled(is_small_scaled ? 16 : 32, wave->lanes);
        return;
    }
    int side = first->operation == LKI_OPERATION(LKI_WAIT_MATRIX, true) ? 16 : 32;
    shape s = shape_of(layout_of(block->launch->arch), side,
                       (int)lk_type_bytes((lk_type)own->a_type), own->a_bytes, own->count);
    if (block->check) {
        lki_profile_matrix(block, first->site, s.count);
        int unlike = s.layout == WMMA_RDNA3
                         ? first_unlike_its_twin(wave->lanes, own->a_bytes * own->count)
                         : 0;
        if (unlike)
            fail(block, first, "matrix operands differ between half waves",
                 "does not repeat the lane 16 below it", unlike);
    }
    if (own->a_type == LK_F64)
        multiply_doubles(wave->lanes, own->count);
    else if (lki_host_is_wide())
        dispatch_wide(s, wave->lanes, block->launch->arch->family);
    else
        dispatch(s, wave->lanes, block->launch->arch->family);
}
