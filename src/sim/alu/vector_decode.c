/* Turns a row of the vector table, with an instruction's operands and modifiers, into steps. */
#include "sim/alu/arithmetic.h"
#include "sim/alu/chain.h"
#include "sim/alu/dpp.h"
#include "sim/alu/vector_table.h"

/* Some bits of a register. */
typedef struct field {
    int shift, bits;
} field;

/* One instruction, or one half of a dual-issue pair. */
typedef struct lowering {
    chain *chain;
    decoder *decoder;
    vector_row row;
    char result_type;
    const char *source_types;
    int source_count;
    bool is_scalar, clamps;
    operand target, mask_target, constant;
    argument sources[STEP_SOURCES];
    uint32_t op_sel, op_sel_hi, negated[2];
    int result_count;
    operand results[3], targets[3];
} lowering;

static operand number(int64_t value)
{
    return constant_of((uint64_t)value);
}

static bool is_narrow(char type)
{
    return strchr("uihr", type) != NULL;
}

static int registers_of(const lowering *self, char type)
{
    if (type == 'm')
        return self->decoder->arch->wave_size / 32;
    return strchr("wld", type) || (self->row.form & PACKED && !is_narrow(type)) ? 2 : 1;
}

static operand as_mask(operand scalar)
{
    scalar.kind = scalar.kind == SCALAR ? LANE_MASK : scalar.kind;
    return scalar;
}

static void list_operand(operand *list, int capacity, operand used)
{
    int place = 0;
    while (place < capacity - 1 && list[place].kind != NO_OPERAND)
        place++;
    list[place] = used;
}

static void take_targets(lowering *self)
{
    decoder *text = self->decoder;
    int mask_registers = registers_of(self, 'm');
    if (self->result_type != 'm' && self->is_scalar)
        self->target = lki_take_scalar_target(text, 1);
    else if (self->result_type != 'm')
        self->target = lki_take_argument(text, VGPR, registers_of(self, self->result_type)).operand;
    else if (self->is_scalar)
        self->target = registers_at(SCALAR, SCC, 1);
    else if (self->row.form & WRITES_EXEC && !lki_is_cdna(text->arch))
        self->target = registers_at(LANE_MASK, EXEC, mask_registers);
    else
        self->target = as_mask(lki_take_scalar_target(text, mask_registers));
    if (self->row.form & CARRIES)
        self->mask_target = as_mask(lki_take_scalar_target(text, mask_registers));
}

static void take_sources(lowering *self)
{
    decoder *text = self->decoder;
    for (int i = 0; i < self->source_count; i++) {
        char type = self->source_types[i];
        bool is_missing = text->taken == text->text.argument_count;
        if (self->row.form & ACCUMULATES && i == self->source_count - 1)
            self->sources[i].operand = self->target;
        else if (type == 'm' && is_missing)
            self->sources[i].operand = registers_at(SCALAR, VCC, registers_of(self, 'm'));
        else
            self->sources[i] = lki_take_argument(text, type == 'm' ? SGPR : VGPR | SGPR | NUMBER,
                                                 registers_of(self, type));
    }
}

static void mark_indexed(lowering *self)
{
    int mode = self->decoder->index_mode | (self->row.form & INDEXES_SOURCE ? 1 : 0) |
               (self->row.form & INDEXES_TARGET ? INDEXED_TARGET : 0);
    for (int i = 0; i < self->source_count; i++)
        self->sources[i].operand.is_indexed =
            self->sources[i].operand.kind == VECTOR && mode >> i & 1;
    self->target.is_indexed = self->target.kind == VECTOR && mode & INDEXED_TARGET;
    self->decoder->made->vector.is_indexed = mode != 0;
}

static operand constant_of_row(const lowering *self)
{
    decoder *text = self->decoder;
    switch (self->row.constant) {
    case OWN_E4M3: return number(lki_own_fp8(text->arch, true));
    case OWN_E5M2: return number(lki_own_fp8(text->arch, false));
    case OWN_FAMILY: return number(text->arch->family);
    case TABLE_MODIFIER: return number(lki_take_number(text, "bitop3", 0));
    case SIGN_MODIFIER: return number(lki_take_list(text, "neg_lo", 1, 0));
    default: return number(self->row.constant);
    }
}

/* Reads an SDWA selector, such as BYTE_2, WORD_1 or DWORD. */
static field take_selector(decoder *text, const char *name)
{
    const char *value = lki_take_modifier(text, name), *index;
    if ((index = lki_after(value, "BYTE_")))
        return (field){8 * (*index & 3), 8};
    if ((index = lki_after(value, "WORD_")))
        return (field){16 * (*index & 1), 16};
    return (field){0, 32};
}

/* A literal has 32 bits, which are the upper ones of an f64. */
static operand typed_constant(argument given, char type)
{
    uint64_t bits = given.operand.value;
    bool is_wide = strchr("wld", type) != NULL, is_literal = bits > 64 && bits <= UINT32_MAX;
    if (given.is_real && is_wide)
        bits = bits_of_double(given.real);
    else if (given.is_real && (type == 'h' || type == 'r'))
        bits = lki_soft_encode(LK_F16, (float)given.real, false, 0);
    else if (given.is_real)
        bits = lki_bits_of((float)given.real);
    else if (is_literal && type == 'd')
        bits <<= 32;
    else if (is_literal && type == 'l')
        bits = (uint64_t)(int64_t)(int32_t)bits;
    operand typed = constant_of(bits);
    typed.count = is_wide ? 2 : 1;
    return typed;
}

static operand extract(lowering *self, operand value, field part, bool is_signed)
{
    if (part.bits == 32)
        return value;
    return lki_derive(self->chain, is_signed ? do_signed_field : do_field,
                      SOURCES(value, number(part.shift), number(part.bits)));
}

static operand with_sign(lowering *self, operand value, char type, bool negated, bool absolute)
{
    uint32_t sign = type == 'r' ? 0x8000 : 0x80000000;
    if (!negated && !absolute)
        return value;
    if (strchr("uiowlm", type))
        lki_refuse(self->decoder, "a sign modifier on an integer is unknown");
    return lki_derive(self->chain, type == 'd' ? do_set_sign_64 : do_set_sign,
                      SOURCES(value, number(absolute ? ~sign : ~0U), number(negated ? sign : 0)));
}

/* Selects the part of a source that the instruction reads, and widens it to 32 bits. */
static operand widen(lowering *self, int index, operand value, char type, bool is_high)
{
    static const char *const selectors[] = {"src0_sel", "src1_sel", "", ""};
    field part = take_selector(self->decoder, selectors[index]);
    if (type == 'o' && part.bits == 32)
        part = (field){8 * ((int)lki_take_number(self->decoder, "byte_sel", 0) & 3), 8};
    if (part.bits == 16 && is_narrow(type))
        is_high = part.shift != 0;
    else
        value = extract(self, value, part, self->sources[index].sign_extended);
    if (type == 'h')
        return lki_derive(self->chain, do_from_f16, SOURCES(value, number(16 * is_high)));
    return is_narrow(type) ? extract(self, value, (field){16 * is_high, 16}, type == 'i') : value;
}

/* `pass` is 1 for the upper results of a packed instruction. */
static operand read_source(lowering *self, int index, int pass)
{
    argument given = self->sources[index];
    char type = self->source_types[index];
    if (self->row.form & MIXED && self->op_sel_hi >> index & 1)
        type = 'h';
    bool is_high =
        (pass ? self->op_sel_hi : self->op_sel) >> index & 1 || given.operand.halves == HIGH_HALF;
    operand value = given.operand.kind == CONSTANT ? typed_constant(given, type) : given.operand;
    if (type == 'm')
        value = as_mask(value);
    if (self->row.form & PACKED && !is_narrow(type)) {
        value.number += is_register(value) && is_high;
        value.value >>= 32 * is_high;
        value.count = 1;
    } else if (is_high && !is_narrow(type)) {
        lki_refuse(self->decoder, "op_sel on operand %d is unknown", index + 2);
    }
    if (index == 0 && self->decoder->made->traits & USES_DPP)
        value.number = DPP_ROW;
    value = widen(self, index, value, type, is_high);
    return with_sign(self, value, type, given.negated != (self->negated[pass] >> index & 1),
                     given.absolute);
}

/* Applies the output modifiers, and converts a result that is f16. */
static operand finish(lowering *self, operand value)
{
    char type = self->result_type;
    if (strchr("fhd", type)) {
        bool is_double = type == 'd';
        argument factor = {.is_real = true,
                           .real = (double)lki_take_number(self->decoder, "mul", 1) /
                                   (double)lki_take_number(self->decoder, "div", 1)};
        if (factor.real != 1)
            value = lki_compute(self->chain, is_double ? do_multiply_f64 : do_multiply_f32,
                                SOURCES(value, typed_constant(factor, is_double ? 'd' : 'f')), 0);
        if (self->clamps)
            value = lki_compute(self->chain, is_double ? do_clamp_f64 : do_clamp_f32,
                                SOURCES(value), 0);
    } else if (self->clamps && is_narrow(type)) {
        value = lki_compute(self->chain, type == 'i' ? do_saturate_i16 : do_saturate_u16,
                            SOURCES(value), 0);
    }
    return type == 'h' ? lki_compute(self->chain, do_to_f16, SOURCES(value), 0) : value;
}

static void add_result(lowering *self, operand value, operand target)
{
    /* A bare source would be read only after other results were written. */
    if (value.kind != VECTOR || value.number < FIRST_FREE_ROW)
        value = lki_compute(self->chain, do_move, SOURCES(value), 0);
    self->results[self->result_count] = value;
    self->targets[self->result_count++] = target;
}

static unsigned floats_of(const lowering *self)
{
    unsigned floats = self->result_type == 'f' ? FLOAT_RESULT : 0;
    for (int i = 0; i < self->source_count; i++)
        floats |= (unsigned)(self->source_types[i] == 'f') << i;
    /* v_div_scale and v_div_fmas work on subnormals in every mode. */
    return self->row.form & (CARRIES | READS_VCC) ? 0 : floats;
}

static operand evaluate(lowering *self, int pass)
{
    const vector_row *row = &self->row;
    sources in = {0};
    for (int i = 0; i < self->source_count; i++)
        in.at[i < 2 && row->form & REVERSED ? 1 - i : i] = read_source(self, i, pass);
    in.at[self->source_count] = row->form & READS_VCC
                                    ? registers_at(LANE_MASK, VCC, registers_of(self, 'm'))
                                    : self->constant;
    if (row->form & CARRIES && self->mask_target.number != DISCARD)
        add_result(self, lki_compute(self->chain, row->second, in, 0), self->mask_target);
    function_id function = self->clamps && row->form & SATURATES ? row->second : row->function;
    operand value =
        function == do_move ? in.at[0] : lki_compute(self->chain, function, in, floats_of(self));
    if (row->second && !(row->form & (CARRIES | SATURATES)))
        value = lki_compute(self->chain, row->second, SOURCES(value, in.at[2]), floats_of(self));
    return finish(self, value);
}

static operand insert(lowering *self, operand value, operand into, field part)
{
    return lki_compute(self->chain, do_insert,
                       SOURCES(value, into, number(part.shift), constant_of(low_bits(part.bits))),
                       0);
}

static field result_field(lowering *self, int bits)
{
    uint32_t selects = self->row.form & (PACKED | MIXED) ? 0 : self->op_sel >> self->source_count;
    bool is_high = self->target.halves == HIGH_HALF || self->row.form & TO_HIGH_HALF;
    if (bits == 8)
        return (field){8 * ((int)lki_take_number(self->decoder, "byte_sel", selects) & 3), 8};
    if (bits == 32 && selects)
        lki_refuse(self->decoder, "op_sel on the target is unknown");
    self->decoder->made->traits |= selects ? SHIFTS_RESULT : 0;
    return (field){bits == 16 && (is_high || selects) ? 16 : 0, bits};
}

/* Puts a result of this many bits in its place in the target. */
static void place(lowering *self, operand value, int bits)
{
    decoder *text = self->decoder;
    field part = result_field(self, bits), chosen = take_selector(text, "dst_sel");
    const char *unused = lki_take_modifier(text, "dst_unused");
    bool keeps =
        !self->is_scalar && (self->row.form & KEEPS_OTHER_HALF || !lki_is_cdna(text->arch));
    if (chosen.bits < 32) {
        part = chosen;
        keeps = lki_after(unused, "UNUSED_PRESERVE");
        text->made->traits |= SHIFTS_RESULT;
    }
    if (chosen.bits < 32 && lki_after(unused, "UNUSED_SEXT"))
        value = lki_compute(
            self->chain, do_shift_or,
            SOURCES(extract(self, value, (field){0, part.bits}, true), number(part.shift)), 0);
    else if (part.bits < 32 &&
             (keeps || part.shift || part.bits < bits || self->result_type != 'h'))
        value = insert(self, value, keeps ? self->target : number(0), part);
    if (part.bits < 32 && keeps)
        self->target.halves = part.shift < 16 ? LOW_HALF : HIGH_HALF;
    add_result(self, value, self->target);
}

/* One of the two results of an instruction that has two. */
static operand evaluate_part(lowering *self, int part)
{
    const vector_row *row = &self->row;
    if (!(row->form & (PAIRED | UNPACKS)))
        return evaluate(self, part);
    operand value = read_source(self, row->form & PAIRED ? part : 0, 0);
    if (row->form & UNPACKS)
        value = extract(self, value, (field){8 * part, 8}, false);
    if (row->function != do_move)
        value = lki_compute(self->chain, row->function, SOURCES(value, self->constant), 0);
    return finish(self, value);
}

static void compute_results(lowering *self)
{
    char type = self->result_type;
    int bits = type == 'o' ? 8 : is_narrow(type) ? 16 : 32;
    if (!(self->row.form & (PACKED | PAIRED | UNPACKS))) {
        place(self, evaluate(self, 0), bits);
    } else if (bits == 32) {
        operand half = self->target;
        half.count = 1;
        for (int part = 0; part < 2; part++, half.number++)
            add_result(self, evaluate_part(self, part), half);
    } else {
        operand low = evaluate_part(self, 0);
        place(self, insert(self, evaluate_part(self, 1), low, (field){bits, bits}), 2 * bits);
    }
    if (self->row.form & WRITES_EXEC && self->target.number != EXEC)
        add_result(self, lki_compute(self->chain, do_move, SOURCES(self->results[0]), 0),
                   registers_at(LANE_MASK, EXEC, self->target.count));
}

static void take_modifiers(lowering *self)
{
    decoder *text = self->decoder;
    unsigned form = self->row.form;
    self->op_sel = lki_take_list(text, "op_sel", 1, 0);
    if (form & (PACKED | MIXED))
        self->op_sel_hi = lki_take_list(text, "op_sel_hi", 1, form & PACKED ? 7 : 0);
    if (form & PACKED) {
        self->negated[0] = lki_take_list(text, "neg_lo", 1, 0);
        self->negated[1] = lki_take_list(text, "neg_hi", 1, 0);
    }
    if (form & SATURATES || strchr("fhd", self->result_type))
        self->clamps = lki_take_modifier(text, "clamp") != NULL;
    self->constant = constant_of_row(self);
    lki_take_dpp(text, self->sources[0].operand);
}

static void list_operands(const lowering *self)
{
    instruction *made = self->decoder->made;
    for (int i = 0; i < self->source_count; i++) {
        operand source = self->sources[i].operand;
        bool is_half =
            !(self->row.form & PACKED) && (is_narrow(self->source_types[i]) ||
                                           (self->row.form & MIXED && self->op_sel_hi >> i & 1));
        if (is_half && source.halves == BOTH_HALVES && !lki_is_cdna(self->decoder->arch))
            source.halves = self->op_sel >> i & 1 ? HIGH_HALF : LOW_HALF;
        list_operand(made->from, MAX_SOURCES,
                     self->source_types[i] == 'm' ? as_mask(source) : source);
    }
    if (self->row.form & READS_VCC)
        list_operand(made->from, MAX_SOURCES,
                     registers_at(LANE_MASK, VCC, registers_of(self, 'm')));
    list_operand(made->to, MAX_TARGETS, self->target);
    if (self->row.form & CARRIES)
        list_operand(made->to, MAX_TARGETS, self->mask_target);
    if (self->row.form & WRITES_EXEC)
        list_operand(made->to, MAX_TARGETS, registers_at(LANE_MASK, EXEC, self->target.count));
}

static void lower(lowering *self)
{
    decoder *text = self->decoder;
    unsigned form = self->row.form;
    self->result_type = self->row.signature[0];
    self->source_types = self->row.signature + 2;
    self->source_count = (int)strlen(self->source_types);
    self->is_scalar =
        lki_after(text->text.mnemonic, "s_") || lki_after(text->text.mnemonic, "v_s_");
    take_targets(self);
    take_sources(self);
    mark_indexed(self);
    take_modifiers(self);
    if (*text->problem)
        return;
    compute_results(self);
    list_operands(self);
    text->made->vector.ignores_exec = self->is_scalar;
    text->made->traits |= (self->is_scalar ? IS_SALU : IS_VALU) | (form & DOT ? IS_DOT : 0) |
                          (form & TRANSCENDENTAL ? IS_TRANSCENDENTAL : 0) |
                          (form & READS_VCC ? IS_DIV_FMAS : 0);
}

bool lki_decode_vector(decoder *self)
{
    lowering halves[2] = {{.decoder = self}, {.decoder = self}};
    if (!lki_find_vector_row(self, self->text.mnemonic, &halves[0].row))
        return false;
    chain steps = lki_begin_chain(self);
    halves[0].chain = halves[1].chain = &steps;
    lower(&halves[0]);
    if (self->partner) {
        if (self->text.modifier_count || self->taken < self->text.argument_count)
            lki_refuse(self, "an operand of its first half is unknown");
        self->text = *self->partner;
        self->taken = 0;
        if (lki_find_vector_row(self, self->text.mnemonic, &halves[1].row))
            lower(&halves[1]);
        else
            lki_refuse(self, "the simulator has no model of %s", self->text.mnemonic);
    }
    for (const lowering *half = halves; half < halves + 2; half++)
        for (int i = 0; i < half->result_count; i++)
            lki_commit(&steps, half->results[i], half->targets[i]);
    return true;
}
