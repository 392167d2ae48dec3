/* The memory instructions of every family. A name is a form, an action, and a width or operation.
 */
#include "sim/load/decoder.h"
#include "sim/memory/access.h"

#include <stdio.h>

/* clang-format off */
static const struct {
    const char *names;
    uint8_t bytes;
    bool is_signed;
    uint8_t half, transposed_bits;
} widths[] = {
    {"ubyte u8 byte b8", 1, false, 0, 0},
    {"sbyte i8", 1, true, 0, 0},
    {"ushort u16 short b16", 2, false, 0, 0},
    {"sshort i16", 2, true, 0, 0},
    {"dword b32", 4, false, 0, 0},
    {"dwordx2 b64", 8, false, 0, 0},
    {"dwordx3 b96", 12, false, 0, 0},
    {"dwordx4 b128", 16, false, 0, 0},
    {"dwordx8 b256", 32, false, 0, 0},
    {"dwordx16 b512", 64, false, 0, 0},
    {"ubyte_d16 u8_d16 d16_u8", 1, false, LOW_HALF, 0},
    {"sbyte_d16 i8_d16 d16_i8", 1, true, LOW_HALF, 0},
    {"short_d16 u16_d16 d16_b16", 2, false, LOW_HALF, 0},
    {"ubyte_d16_hi u8_d16_hi d16_hi_u8 byte_d16_hi b8_d16_hi d16_hi_b8", 1, false, HIGH_HALF, 0},
    {"sbyte_d16_hi i8_d16_hi d16_hi_i8", 1, true, HIGH_HALF, 0},
    {"short_d16_hi u16_d16_hi b16_d16_hi d16_hi_b16", 2, false, HIGH_HALF, 0},
    {"b64_tr_b16", 8, false, 0, 16},
    {"b64_tr_b8", 8, false, 0, 8},
    {"b96_tr_b6", 12, false, 0, 6},
    {"b64_tr_b4", 8, false, 0, 4},
};

/* The names of LDS go without their "_rtn". */
static const struct {
    const char *names;
    lki_atomic_op op;
    lk_type type;
} atomics[] = {
    {"swap swap_b32 wrxchg_b32 storexchg_b32", LKI_ATOMIC_EXCHANGE, LK_U32},
    {"swap_x2 swap_b64 wrxchg_b64 storexchg_b64", LKI_ATOMIC_EXCHANGE, LK_U64},
    {"cmpswap cmpswap_b32 cmpst_b32 cmpstore_b32", LKI_ATOMIC_CAS, LK_U32},
    {"cmpswap_x2 cmpswap_b64 cmpst_b64 cmpstore_b64", LKI_ATOMIC_CAS, LK_U64},
    {"add add_u32", LKI_ATOMIC_ADD, LK_U32},           {"add_x2 add_u64", LKI_ATOMIC_ADD, LK_U64},
    {"sub sub_u32", LKI_ATOMIC_SUBTRACT, LK_U32},      {"sub_x2 sub_u64", LKI_ATOMIC_SUBTRACT, LK_U64},
    {"smin min_i32", LKI_ATOMIC_MIN, LK_I32},          {"smin_x2 min_i64", LKI_ATOMIC_MIN, LK_I64},
    {"smax max_i32", LKI_ATOMIC_MAX, LK_I32},          {"smax_x2 max_i64", LKI_ATOMIC_MAX, LK_I64},
    {"umin min_u32", LKI_ATOMIC_MIN, LK_U32},          {"umin_x2 min_u64", LKI_ATOMIC_MIN, LK_U64},
    {"umax max_u32", LKI_ATOMIC_MAX, LK_U32},          {"umax_x2 max_u64", LKI_ATOMIC_MAX, LK_U64},
    {"and and_b32", LKI_ATOMIC_AND, LK_U32},           {"and_x2 and_b64", LKI_ATOMIC_AND, LK_U64},
    {"or or_b32", LKI_ATOMIC_OR, LK_U32},              {"or_x2 or_b64", LKI_ATOMIC_OR, LK_U64},
    {"xor xor_b32", LKI_ATOMIC_XOR, LK_U32},           {"xor_x2 xor_b64", LKI_ATOMIC_XOR, LK_U64},
    {"inc inc_u32", LKI_ATOMIC_INCREMENT, LK_U32},     {"inc_x2 inc_u64", LKI_ATOMIC_INCREMENT, LK_U64},
    {"dec dec_u32", LKI_ATOMIC_DECREMENT, LK_U32},     {"dec_x2 dec_u64", LKI_ATOMIC_DECREMENT, LK_U64},
    {"add_f32", LKI_ATOMIC_ADD_UNSAFE, LK_F32},        {"add_f64", LKI_ATOMIC_ADD_UNSAFE, LK_F64},
    {"min_f32 min_num_f32", LKI_ATOMIC_MIN, LK_F32},   {"min_f64 min_num_f64", LKI_ATOMIC_MIN, LK_F64},
    {"max_f32 max_num_f32", LKI_ATOMIC_MAX, LK_F32},   {"max_f64 max_num_f64", LKI_ATOMIC_MAX, LK_F64},
    {"pk_add_f16", LKI_ATOMIC_ADD_UNSAFE, LK_F16X2},   {"pk_add_bf16", LKI_ATOMIC_ADD_UNSAFE, LK_BF16X2},
};

/* The first prefix that fits counts. Two parts are `unit` elements apart for each of their offsets. */
static const struct {
    const char *prefix;
    memory_form form;
    memory_action action;
    int unit;
} prefixes[] = {
    {"s_load_", SCALAR_FORM, LOAD, 0},            {"s_buffer_load_", SCALAR_FORM, LOAD, 0},
    {"s_store_", SCALAR_FORM, STORE, 0},          {"s_atomic_", SCALAR_FORM, ATOMIC, 0},
    {"buffer_load_", BUFFER, LOAD, 0},            {"buffer_store_", BUFFER, STORE, 0},
    {"buffer_atomic_", BUFFER, ATOMIC, 0},        {"global_load_lds_", GLOBAL, LOAD_INTO_LDS, 0},
    {"global_load_", GLOBAL, LOAD, 0},            {"global_store_", GLOBAL, STORE, 0},
    {"global_atomic_", GLOBAL, ATOMIC, 0},        {"flat_load_", FLAT, LOAD, 0},
    {"flat_store_", FLAT, STORE, 0},              {"flat_atomic_", FLAT, ATOMIC, 0},
    {"scratch_load_", SCRATCH, LOAD, 0},          {"scratch_store_", SCRATCH, STORE, 0},
    {"ds_read2_", LDS, LOAD, 1},                  {"ds_write2_", LDS, STORE, 1},
    {"ds_read2st64_", LDS, LOAD, 64},             {"ds_write2st64_", LDS, STORE, 64},
    {"ds_load_2addr_stride64_", LDS, LOAD, 64},   {"ds_store_2addr_stride64_", LDS, STORE, 64},
    {"ds_load_2addr_", LDS, LOAD, 1},             {"ds_store_2addr_", LDS, STORE, 1},
    {"ds_read_addtid_", LDS, LOAD, 0},            {"ds_write_addtid_", LDS, STORE, 0},
    {"ds_load_addtid_", LDS, LOAD, 0},            {"ds_store_addtid_", LDS, STORE, 0},
    {"ds_read_", LDS, LOAD, 0},                   {"ds_write_", LDS, STORE, 0},
    {"ds_load_", LDS, LOAD, 0},                   {"ds_store_", LDS, STORE, 0},
    {"ds_", LDS, ATOMIC, 0},
};
/* clang-format on */

/* These are the bits that LLVM's memory model gives to each scope, on each family. */
cache_bits lki_take_cache_bits(decoder *self, bool is_store)
{
    bool glc = lki_take_modifier(self, "glc"), slc = lki_take_modifier(self, "slc");
    bool sc0 = lki_take_modifier(self, "sc0"), sc1 = lki_take_modifier(self, "sc1");
    const char *scope = lki_take_modifier(self, "scope"), *hint = lki_take_modifier(self, "th");
    lki_take_modifier(self, "nt");
    lki_take_modifier(self, "dlc");
    lki_take_modifier(self, "scc");
    bool is_wide = sc1 || (glc && !slc && !is_store) || (scope && !lki_after(scope, "SCOPE_SE"));
    return (cache_bits){.is_scoped = is_wide || sc0 || scope,
                        .returns = glc || sc0 || (hint && strstr(hint, "RETURN")),
                        .scope = is_wide ? LK_SCOPE_DEVICE : LK_SCOPE_BLOCK};
}

static bool find_width_or_operation(decoder *self, const char *name, bool *returns)
{
    memory_fields *how = &self->made->memory;
    if (how->action == ATOMIC) {
        char plain[48];
        const char *mark = strstr(name, "_rtn");
        snprintf(plain, sizeof plain, "%.*s%s", (int)(mark ? mark - name : 0), name,
                 mark ? mark + 4 : name);
        const __typeof__(*atomics) *row = FIND_ROW(self, atomics, plain);
        *returns = mark != NULL;
        if (!row)
            return false;
        how->atomic_op = (uint8_t)row->op;
        how->atomic_type = (uint8_t)row->type;
        how->bytes = (uint8_t)lk_type_bytes(row->type);
        return true;
    }
    const __typeof__(*widths) *row = FIND_ROW(self, widths, name);
    if (!row || (row->bytes > WIDEST_ACCESS && how->form != SCALAR_FORM))
        return false;
    how->bytes = row->bytes;
    how->is_signed = row->is_signed;
    how->half = row->half;
    how->transposed_bits = row->transposed_bits;
    return true;
}

static void take_scalar_operands(decoder *self, bool returns)
{
    instruction *made = self->made;
    const memory_fields *how = &made->memory;
    bool is_buffer = made->memory.has_offset = lki_after(self->text.mnemonic, "s_buffer") != NULL;
    bool swaps = how->action == ATOMIC && how->atomic_op == LKI_ATOMIC_CAS;
    int words = (how->bytes + 3) / 4;
    operand data = lki_take_operand(self, SGPR, swaps ? 2 * words : words);
    data.count = (uint8_t)words;
    if (how->action == LOAD || returns)
        made->to[0] = data;
    if (how->action != LOAD)
        made->from[DATA] = data;
    if (swaps)
        made->from[SECOND_DATA] = registers_at(SCALAR, data.number + words, words);
    made->from[BASE] = lki_take_operand(self, SGPR, is_buffer ? 4 : 2);
    operand offset = lki_take_operand(self, SGPR | NUMBER, 1);
    if (offset.kind == SCALAR)
        made->from[SCALAR_OFFSET] = offset;
    made->memory.offsets[0] += (int32_t)offset.value;
}

/* Outside LDS, one operand holds the new value of a compare-and-swap, and then the expected one. */
static void take_data(decoder *self, int words)
{
    instruction *made = self->made;
    const memory_fields *how = &made->memory;
    bool swaps = how->action == ATOMIC && how->atomic_op == LKI_ATOMIC_CAS;
    operand first = lki_take_operand(self, VGPR, swaps && how->form != LDS ? 2 * words : words);
    operand second = {0};
    if (how->form == LDS && (swaps || how->parts == 2))
        second = lki_take_operand(self, VGPR, words);
    else if (swaps)
        second = registers_at(VECTOR, first.number + words, words);
    first.count = (uint8_t)words;
    if (how->bytes < 4)
        first.halves = how->half ? how->half : LOW_HALF;
    bool is_reversed = lki_after(self->text.mnemonic, "ds_cmpst_");
    made->from[DATA] = is_reversed ? second : first;
    made->from[SECOND_DATA] = is_reversed ? first : second;
}

static void take_buffer_address(decoder *self)
{
    instruction *made = self->made;
    made->memory.has_index = lki_take_modifier(self, "idxen");
    made->memory.has_offset = lki_take_modifier(self, "offen");
    int count = made->memory.has_index + made->memory.has_offset;
    made->from[LANE_ADDRESS] = lki_take_operand(self, count ? VGPR : OFF, count);
    made->from[BASE] = lki_take_operand(self, SGPR, 4);
    made->from[SCALAR_OFFSET] = lki_take_operand(self, SGPR | NUMBER, 1);
}

static void take_vector_operands(decoder *self, bool returns)
{
    instruction *made = self->made;
    const memory_fields *how = &made->memory;
    int words = (how->bytes + 3) / 4;
    bool has_data = how->action == STORE || how->action == ATOMIC;
    if (how->action == LOAD || (returns && how->form != BUFFER))
        made->to[0] = lki_take_operand(self, VGPR, words * how->parts);
    if (how->action == LOAD && how->half && !lki_is_cdna(self->arch))
        made->to[0].halves = how->half;
    if (how->form != BUFFER && !how->adds_lane)
        made->from[LANE_ADDRESS] =
            lki_take_operand(self, how->form == SCRATCH ? VGPR | OFF : VGPR, 0);
    if (has_data)
        take_data(self, words);
    if (how->form == BUFFER)
        take_buffer_address(self);
    if (how->form == BUFFER && returns)
        made->to[0] = made->from[DATA];
    if (how->form == GLOBAL || how->form == SCRATCH)
        made->from[BASE] = lki_take_operand(self, SGPR | OFF, how->form == GLOBAL ? 2 : 1);
    if (how->action == LOAD_INTO_LDS || how->adds_lane)
        made->from[SECOND_DATA + 1] = registers_at(SCALAR, M0, 1);
}

static void take_modifiers(decoder *self, int unit, bool *returns)
{
    memory_fields *how = &self->made->memory;
    how->parts = unit ? 2 : 1;
    how->adds_lane = strstr(self->text.mnemonic, "_addtid_") != NULL;
    if (unit) {
        how->offsets[0] = (int32_t)lki_take_number(self, "offset0", 0) * unit * how->bytes;
        how->offsets[1] = (int32_t)lki_take_number(self, "offset1", 0) * unit * how->bytes;
    } else {
        how->offsets[0] = (int32_t)lki_take_number(self, "offset", 0);
    }
    if (how->form == LDS)
        return;
    if (how->action == LOAD && how->form != SCALAR_FORM && lki_take_modifier(self, "lds"))
        how->action = LOAD_INTO_LDS;
    cache_bits bits = lki_take_cache_bits(self, how->action == STORE && how->form != SCALAR_FORM);
    *returns = how->action == ATOMIC && bits.returns;
    how->is_scoped = bits.is_scoped;
    /* Before RDNA 4, every atomic is done in L2, which the whole device shares. */
    how->scope = how->action == ATOMIC && self->arch->family != LK_FAMILY_RDNA4 ? LK_SCOPE_DEVICE
                                                                                : bits.scope;
}

bool lki_decode_memory(decoder *self)
{
    static instruction_function *const runs[] = {[LOAD] = lki_run_load,
                                                 [STORE] = lki_run_store,
                                                 [ATOMIC] = lki_run_atomic_access,
                                                 [LOAD_INTO_LDS] = lki_run_load_into_lds};
    const __typeof__(*prefixes) *row = prefixes;
    const char *name;
    while (!(name = lki_after(self->text.mnemonic, row->prefix)))
        if (++row == prefixes + sizeof prefixes / sizeof *prefixes)
            return false;
    instruction *made = self->made;
    memory_fields *how = &made->memory;
    bool returns = false;
    *how = (memory_fields){.form = (uint8_t)row->form, .action = (uint8_t)row->action};
    if (!find_width_or_operation(self, name, &returns))
        return false;
    take_modifiers(self, row->unit, &returns);
    if (how->form == SCALAR_FORM)
        take_scalar_operands(self, returns);
    else
        take_vector_operands(self, returns);
    made->run = how->form != SCALAR_FORM ? runs[how->action]
                : how->action == LOAD    ? lki_run_scalar_load
                                         : lki_run_scalar_write;
    made->traits = IS_ACCESS | (how->form == SCALAR_FORM ? IS_SMEM
                                : how->form == LDS       ? IS_LDS
                                                         : IS_VMEM);
    self->program->has_atomics |= how->action == ATOMIC || how->is_scoped;
    return true;
}

/* In LDS, and within a block on some families, an atomic load is a plain instruction. A compiler
 * would lift any other load of one address out of a short loop that writes nothing. */
void lki_find_polls(sim_program *program, const instruction *first, const instruction *last)
{
    enum { LONGEST_SPIN = 32 };
    const instruction *load = NULL;
    for (const instruction *at = first; at < last && last - first <= LONGEST_SPIN; at++) {
        if (at->traits & IS_ACCESS && (load || at->memory.action != LOAD))
            return;
        load = at->traits & IS_ACCESS ? at : load;
    }
    if (!load || load->traits & IS_SMEM || load->memory.is_scoped || load->memory.bytes > 8)
        return;
    for (const instruction *at = first; at < last; at++)
        for (int i = 0; i < MAX_TARGETS * DATA; i++)
            if (operands_overlap(at->to[i / DATA], load->from[i % DATA]))
                return;
    memory_fields *how = &program->instructions[load - program->instructions].memory;
    program->has_atomics = how->is_scoped = true;
    how->scope = LK_SCOPE_BLOCK;
}
