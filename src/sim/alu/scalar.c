/* The scalar unit's integer instructions. */
#include "sim/alu/arithmetic.h"
#include "sim/alu/lane_functions.h"
#include "sim/check/check.h"
#include "sim/load/decoder.h"

FORMULA uint64_t field_of(uint64_t value, uint32_t control, uint32_t bits, bool is_signed)
{
    uint32_t shift = control & (bits - 1), width = control >> 16 & 0x7F;
    uint64_t field = is_signed ? (uint64_t)((int64_t)value >> shift) : value >> shift;
    bool is_negative = is_signed && width > 0 && width < 64 && field >> (width - 1) & 1;
    return is_negative ? field | ~low_bits(width) : field & low_bits(width);
}

FORMULA uint32_t absolute(uint32_t value)
{
    return (int32_t)value < 0 ? -value : value;
}

#define SA ((int32_t)a)
#define SB ((int32_t)b)
#define KEPT 2
#define NONZERO (d != 0)

/* A row is X(name, spread, result, SCC). The sources are a, b and c, of `bits` each, and d is the
 * result cut to its width. */
/* clang-format off */
#define EACH_SCALAR_FUNCTION(X)                                                                    \
    X(move,            BITWISE, a,                                      KEPT)                      \
    X(select,          BITWISE, c ? a : b,                              KEPT)                      \
    X(not,             BITWISE, ~a,                                     NONZERO)                   \
    X(and,             BITWISE, a & b,                                  NONZERO)                   \
    X(or,              BITWISE, a | b,                                  NONZERO)                   \
    X(xor,             BITWISE, a ^ b,                                  NONZERO)                   \
    X(nand,            BITWISE, ~(a & b),                               NONZERO)                   \
    X(nor,             BITWISE, ~(a | b),                               NONZERO)                   \
    X(xnor,            BITWISE, ~(a ^ b),                               NONZERO)                   \
    X(and_not_b,       BITWISE, a & ~b,                                 NONZERO)                   \
    X(or_not_b,        BITWISE, a | ~b,                                 NONZERO)                   \
    X(and_not_a,       BITWISE, ~a & b,                                 NONZERO)                   \
    X(or_not_a,        BITWISE, ~a | b,                                 NONZERO)                   \
    X(shift_left,      BITWISE, a << (b & (bits - 1)),                  NONZERO)                   \
    X(shift_right,     BITWISE, a >> (b & (bits - 1)),                  NONZERO)                   \
    X(shift_signed,    BITWISE, (bits == 32 ? SA : (int64_t)a) >> (b & (bits - 1)), NONZERO)       \
    X(field,           BITWISE, field_of(a, (uint32_t)b, bits, false),  NONZERO)                   \
    X(signed_field,    BITWISE, field_of(bits == 32 ? (uint64_t)SA : a, (uint32_t)b, bits, true),  \
                                                                        NONZERO)                   \
    X(mask_32,         BITWISE, low_bits(a & 31) << (b & 31),           KEPT)                      \
    X(mask_64,         BITWISE, low_bits(a & 63) << (b & 63),           KEPT)                      \
    X(extend_8,        BITWISE, sign_extended((uint32_t)a, 8),          KEPT)                      \
    X(extend_16,       BITWISE, sign_extended((uint32_t)a, 16),         KEPT)                      \
    X(reverse,         BITWISE, ((uint64_t)reversed((uint32_t)a) << 32 | reversed(a >> 32)) >>     \
                                (64 - bits),                            KEPT)                      \
    X(clear_bit,       BITWISE, a & ~(UINT64_C(1) << (b & (bits - 1))), KEPT)                      \
    X(set_bit,         BITWISE, a | UINT64_C(1) << (b & (bits - 1)),    KEPT)                      \
    X(pack_ll,         BITWISE, (a & 0xFFFF) | b << 16,                 KEPT)                      \
    X(pack_lh,         BITWISE, (a & 0xFFFF) | (b & 0xFFFF0000),        KEPT)                      \
    X(pack_hl,         BITWISE, a >> 16 | b << 16,                      KEPT)                      \
    X(pack_hh,         BITWISE, a >> 16 | (b & 0xFFFF0000),             KEPT)                      \
    X(index_m0,        BITWISE, (b & ~0xFFU) | (a & 0xFF),              KEPT)                      \
    X(count_ones,      WHOLE,   __builtin_popcountll(a),                NONZERO)                   \
    X(count_zeros,     WHOLE,   bits - (uint32_t)__builtin_popcountll(a), NONZERO)                 \
    X(trailing_zeros,  WHOLE,   trailing_zeros(a),                      KEPT)                      \
    X(trailing_ones,   WHOLE,   trailing_zeros(~a & low_bits(bits)),    KEPT)                      \
    X(leading_zeros,   WHOLE,   leading_zeros(a, (int)bits),            KEPT)                      \
    X(leading_signs,   WHOLE,   leading_zeros(a >> (bits - 1) ? ~a & low_bits(bits) : a, (int)bits), \
                                                                        KEPT)                      \
    X(add,             UPWARD,  a + b + c,                              (a + b + c) >> 32)         \
    X(subtract,        UPWARD,  a - b - c,                              b + c > a)                 \
    X(add_signed,      UPWARD,  a + b,                                  (int64_t)SA + SB != (int32_t)d) \
    X(subtract_signed, UPWARD,  a - b,                                  (int64_t)SA - SB != (int32_t)d) \
    X(add_64,          UPWARD,  a + b,                                  KEPT)                      \
    X(subtract_64,     UPWARD,  a - b,                                  KEPT)                      \
    X(shift_1_add,     UPWARD,  (a << 1) + b,                           (a << 1) + b != d)         \
    X(shift_2_add,     UPWARD,  (a << 2) + b,                           (a << 2) + b != d)         \
    X(shift_3_add,     UPWARD,  (a << 3) + b,                           (a << 3) + b != d)         \
    X(shift_4_add,     UPWARD,  (a << 4) + b,                           (a << 4) + b != d)         \
    X(multiply,        UPWARD,  a * b,                                  KEPT)                      \
    X(high_u32,        WHOLE,   a * b >> 32,                            KEPT)                      \
    X(high_i32,        WHOLE,   (int64_t)SA * SB >> 32,                 KEPT)                      \
    X(absolute,        WHOLE,   absolute((uint32_t)a),                  NONZERO)                   \
    X(distance,        WHOLE,   absolute((uint32_t)(a - b)),            NONZERO)                   \
    X(min_i,           WHOLE,   least(SA, SB),                          SA < SB)                   \
    X(max_i,           WHOLE,   most(SA, SB),                           SA > SB)                   \
    X(min_u,           WHOLE,   a < b ? a : b,                          a < b)                     \
    X(max_u,           WHOLE,   a > b ? a : b,                          a > b)                     \
    X(equal,           EQUALITY, 0,                                     a == b)                    \
    X(unequal,         EQUALITY, 0,                                     a != b)                    \
    X(less_i,          WHOLE,   0,                                      SA < SB)                   \
    X(at_most_i,       WHOLE,   0,                                      SA <= SB)                  \
    X(greater_i,       WHOLE,   0,                                      SA > SB)                   \
    X(at_least_i,      WHOLE,   0,                                      SA >= SB)                  \
    X(less_u,          WHOLE,   0,                                      a < b)                     \
    X(at_most_u,       WHOLE,   0,                                      a <= b)                    \
    X(greater_u,       WHOLE,   0,                                      a > b)                     \
    X(at_least_u,      WHOLE,   0,                                      a >= b)                    \
    X(bit_is_clear,    BITWISE, 0,                                      ~a >> (b & (bits - 1)) & 1) \
    X(bit_is_set,      BITWISE, 0,                                      a >> (b & (bits - 1)) & 1)
/* clang-format on */

#define SCALAR_ID(name, ...) s_##name,
enum { EACH_SCALAR_FUNCTION(SCALAR_ID) };
#define SPREAD(name, spread, ...) spread,
static const uint8_t spreads[] = {EACH_SCALAR_FUNCTION(SPREAD)};

/* The signature is the target, a colon, and the sources:
 *   1, 2  so many registers    -  none    k  a signed 16-bit immediate    c  SCC    e  EXEC
 *   t  the target              m  M0      =  as wide as the suffix of the mnemonic says
 * With a source `e`, the result goes to EXEC, and EXEC's old value to the target. */
typedef struct scalar_row {
    const char *names, *signature;
    uint32_t function;
} scalar_row;

/* Names go without their "s_", and without "_b32" or "_b64" where the signature has "=". */
/* clang-format off */
static const scalar_row rows[] = {
    {"mov", "=:=", s_move},
    {"movk_i32", "1:k", s_move},
    {"cselect", "=:==c", s_select},
    {"cmov", "=:=tc", s_select},
    {"cmovk_i32", "1:ktc", s_select},
    {"not", "=:=", s_not},
    {"and", "=:==", s_and},
    {"or", "=:==", s_or},
    {"xor", "=:==", s_xor},
    {"nand", "=:==", s_nand},
    {"nor", "=:==", s_nor},
    {"xnor", "=:==", s_xnor},
    {"andn2 and_not1", "=:==", s_and_not_b},
    {"orn2 or_not1", "=:==", s_or_not_b},
    {"and_saveexec", "=:=e", s_and},
    {"or_saveexec", "=:=e", s_or},
    {"xor_saveexec", "=:=e", s_xor},
    {"nand_saveexec", "=:=e", s_nand},
    {"nor_saveexec", "=:=e", s_nor},
    {"xnor_saveexec", "=:=e", s_xnor},
    {"andn2_saveexec and_not1_saveexec", "=:=e", s_and_not_b},
    {"orn2_saveexec or_not1_saveexec", "=:=e", s_or_not_b},
    {"andn1_saveexec and_not0_saveexec", "=:=e", s_and_not_a},
    {"orn1_saveexec or_not0_saveexec", "=:=e", s_or_not_a},
    {"lshl", "=:=1", s_shift_left},
    {"lshr", "=:=1", s_shift_right},
    {"ashr_i32", "1:11", s_shift_signed},
    {"ashr_i64", "2:21", s_shift_signed},
    {"bfe_u32", "1:11", s_field},
    {"bfe_u64", "2:21", s_field},
    {"bfe_i32", "1:11", s_signed_field},
    {"bfe_i64", "2:21", s_signed_field},
    {"bfm_b32", "1:11", s_mask_32},
    {"bfm_b64", "2:11", s_mask_64},
    {"sext_i32_i8", "1:1", s_extend_8},
    {"sext_i32_i16", "1:1", s_extend_16},
    {"brev", "=:=", s_reverse},
    {"bitset0", "=:t1", s_clear_bit},
    {"bitset1", "=:t1", s_set_bit},
    {"pack_ll_b32_b16", "1:11", s_pack_ll},
    {"pack_lh_b32_b16", "1:11", s_pack_lh},
    {"pack_hl_b32_b16", "1:11", s_pack_hl},
    {"pack_hh_b32_b16", "1:11", s_pack_hh},
    {"set_gpr_idx_on set_gpr_idx_idx", "m:1t", s_index_m0},
    {"bcnt1_i32", "1:=", s_count_ones},
    {"bcnt0_i32", "1:=", s_count_zeros},
    {"ff1_i32 ctz_i32", "1:=", s_trailing_zeros},
    {"ff0_i32", "1:=", s_trailing_ones},
    {"flbit_i32_b32 clz_i32_u32", "1:1", s_leading_zeros},
    {"flbit_i32_b64 clz_i32_u64", "1:2", s_leading_zeros},
    {"flbit_i32 cls_i32", "1:1", s_leading_signs},
    {"flbit_i32_i64 cls_i32_i64", "1:2", s_leading_signs},
    {"add_u32 add_co_u32", "1:11", s_add},
    {"addc_u32 add_co_ci_u32", "1:11c", s_add},
    {"sub_u32 sub_co_u32", "1:11", s_subtract},
    {"subb_u32 sub_co_ci_u32", "1:11c", s_subtract},
    {"add_i32 add_co_i32", "1:11", s_add_signed},
    {"addk_i32 addk_co_i32", "1:tk", s_add_signed},
    {"sub_i32 sub_co_i32", "1:11", s_subtract_signed},
    {"add_nc_u64", "2:22", s_add_64},
    {"sub_nc_u64", "2:22", s_subtract_64},
    {"lshl1_add_u32", "1:11", s_shift_1_add},
    {"lshl2_add_u32", "1:11", s_shift_2_add},
    {"lshl3_add_u32", "1:11", s_shift_3_add},
    {"lshl4_add_u32", "1:11", s_shift_4_add},
    {"mul_i32", "1:11", s_multiply},
    {"mulk_i32", "1:tk", s_multiply},
    {"mul_u64", "2:22", s_multiply},
    {"mul_hi_u32", "1:11", s_high_u32},
    {"mul_hi_i32", "1:11", s_high_i32},
    {"abs_i32", "1:1", s_absolute},
    {"absdiff_i32", "1:11", s_distance},
    {"min_i32", "1:11", s_min_i},
    {"max_i32", "1:11", s_max_i},
    {"min_u32", "1:11", s_min_u},
    {"max_u32", "1:11", s_max_u},
    {"cmp_eq_i32 cmp_eq_u32 cmpk_eq_u32", "-:11", s_equal},
    {"cmp_lg_i32 cmp_lg_u32 cmpk_lg_u32", "-:11", s_unequal},
    {"cmp_eq_u64", "-:22", s_equal},
    {"cmp_lg_u64", "-:22", s_unequal},
    {"cmp_lt_i32", "-:11", s_less_i},
    {"cmp_le_i32", "-:11", s_at_most_i},
    {"cmp_gt_i32", "-:11", s_greater_i},
    {"cmp_ge_i32", "-:11", s_at_least_i},
    {"cmp_lt_u32 cmpk_lt_u32", "-:11", s_less_u},
    {"cmp_le_u32 cmpk_le_u32", "-:11", s_at_most_u},
    {"cmp_gt_u32 cmpk_gt_u32", "-:11", s_greater_u},
    {"cmp_ge_u32 cmpk_ge_u32", "-:11", s_at_least_u},
    {"cmpk_eq_i32", "-:1k", s_equal},
    {"cmpk_lg_i32", "-:1k", s_unequal},
    {"cmpk_lt_i32", "-:1k", s_less_i},
    {"cmpk_le_i32", "-:1k", s_at_most_i},
    {"cmpk_gt_i32", "-:1k", s_greater_i},
    {"cmpk_ge_i32", "-:1k", s_at_least_i},
    {"bitcmp0", "-:=1", s_bit_is_clear},
    {"bitcmp1", "-:=1", s_bit_is_set},
};
/* clang-format on */

enum { SCALAR_SOURCES = 3 };

typedef struct outcome {
    uint64_t result;
    uint32_t scc; /* or KEPT */
} outcome;

FORMULA outcome evaluate(uint32_t function, const instruction *self,
                         const uint64_t in[SCALAR_SOURCES])
{
    uint64_t a = in[0], b = in[1], c = in[2], d, mask = low_bits(32U * self->to[0].count);
    uint32_t bits = 32U * self->from[0].count;
#define CASE(name, spread, result, scc) \
    case s_##name: d = (uint64_t)(result) & mask; return (outcome){d, (uint32_t)(scc)};
    switch (function) {
        EACH_SCALAR_FUNCTION(CASE)
    default: __builtin_unreachable();
    }
}

/* The targets are the result and, for the saveexec instructions, the copy of the old EXEC. */
FORMULA void write_outcome(registers *file, const instruction *self, outcome made)
{
    if (self->to[1].kind != NO_OPERAND)
        write_scalar(file, self->to[1], read_scalar(file, self->to[0]));
    write_scalar(file, self->to[0], made.result);
    if (made.scc != KEPT)
        file->s[SCC] = made.scc;
}

/* Tries each source's unset bits as all zeros and as all ones, and sees what changes. */
static __attribute__((noinline)) void follow_unset_bits(sim_wave *wave, const instruction *self,
                                                        outcome actual)
{
    uint64_t in[SCALAR_SOURCES], unset[SCALAR_SOURCES], any = 0;
    bool one_is_wholly_unset = false;
    for (int i = 0; i < SCALAR_SOURCES; i++) {
        in[i] = read_scalar(&wave->value, self->from[i]);
        any |= unset[i] = lki_unset_scalar(wave, self->from[i]);
        one_is_wholly_unset |= (uint32_t)unset[i] == UINT32_MAX;
    }
    outcome changes = {0, 0};
    for (int corner = 0; any && corner < 1 << SCALAR_SOURCES; corner++) {
        uint64_t tried[SCALAR_SOURCES];
        for (int i = 0; i < SCALAR_SOURCES; i++)
            tried[i] = corner >> i & 1 ? in[i] | unset[i] : in[i] & ~unset[i];
        outcome other = evaluate(self->code, self, tried);
        changes.result |= other.result ^ actual.result;
        changes.scc |= other.scc ^ actual.scc;
    }
    spread how = spreads[self->code];
    if (how == UPWARD)
        changes.result |= -changes.result;
    if (how == WHOLE && (changes.result || one_is_wholly_unset))
        changes.result = UINT64_MAX;
    changes.scc |= (how == WHOLE && one_is_wholly_unset) ||
                   (how == EQUALITY && any && !((in[0] ^ in[1]) & ~any));
    changes.scc = actual.scc == KEPT ? KEPT : changes.scc;
    write_outcome(&wave->check->unset, self, changes);
}

FORMULA void run_scalar(uint32_t function, sim_wave *wave, const instruction *self)
{
    const uint64_t in[SCALAR_SOURCES] = {read_scalar(&wave->value, self->from[0]),
                                         read_scalar(&wave->value, self->from[1]),
                                         read_scalar(&wave->value, self->from[2])};
    outcome made = evaluate(function, self, in);
    if (wave->check)
        follow_unset_bits(wave, self, made);
    write_outcome(&wave->value, self, made);
}

/* Each function has a copy of its own, which reads only the sources that it uses. */
#define DEFINE_RUN(name, ...)                                       \
    static void run_##name(sim_wave *wave, const instruction *self) \
    {                                                               \
        run_scalar(s_##name, wave, self);                           \
    }
EACH_SCALAR_FUNCTION(DEFINE_RUN)
#define RUN(name, ...) run_##name,
static instruction_function *const runs[] = {EACH_SCALAR_FUNCTION(RUN)};

static operand take_source(decoder *self, char type, int width)
{
    switch (type) {
    case 'c': return registers_at(SCALAR, SCC, 1);
    case 'e': return registers_at(SCALAR, EXEC, width);
    case 't': return self->made->to[0];
    default: break;
    }
    int count = type == '=' ? width : type == '2' ? 2 : 1;
    operand source = lki_take_operand(self, SGPR | NUMBER, count);
    if (type == 'k')
        source.value = (uint64_t)sign_extended((uint32_t)source.value, 16);
    /* A literal has 32 bits, and the signed instructions extend its sign. */
    if (count == 2 && source.value <= UINT32_MAX && strstr(self->text.mnemonic, "_i64"))
        source.value = (uint64_t)(int64_t)(int32_t)source.value;
    source.value &= low_bits(32U * (uint32_t)count);
    source.count = (uint8_t)count;
    return source;
}

/* The mode holds for the instructions that follow in the code, up to s_set_gpr_idx_off. */
static void take_index_mode(decoder *self)
{
    static const char *const operands[] = {"SRC0", "SRC1", "SRC2", "DST"};
    const char *mode = lki_take_modifier(self, "gpr_idx");
    for (int i = 0; mode && i < 4; i++)
        self->index_mode =
            (self->index_mode & ~(1 << i)) | (strstr(mode, operands[i]) ? 1 << i : 0);
}

bool lki_decode_scalar(decoder *self)
{
    const char *name = lki_after(self->text.mnemonic, "s_");
    const scalar_row *row = FIND_ROW(self, rows, name);
    const char *suffix = name ? strrchr(name, '_') : NULL;
    int width = !suffix ? 0 : strcmp(suffix, "_b32") == 0 ? 1 : strcmp(suffix, "_b64") == 0 ? 2 : 0;
    if (!row && width) {
        char stem[32] = "";
        strncat(stem, name, least_unsigned((uint32_t)(suffix - name), sizeof stem - 1));
        row = FIND_ROW(self, rows, stem);
    }
    if (!row || (strchr(row->signature, '=') && !width))
        return false;
    instruction *made = self->made;
    char target = row->signature[0];
    made->run = runs[row->function];
    made->code = row->function;
    made->traits = IS_SALU;
    made->to[0] = target == '-' ? registers_at(SCALAR, DISCARD, 1)
                  : target == 'm'
                      ? registers_at(SCALAR, M0, 1)
                      : lki_take_scalar_target(self, target == '=' ? width : target - '0');
    for (int i = 0; row->signature[2 + i]; i++)
        made->from[i] = take_source(self, row->signature[2 + i], width);
    if (strchr(row->signature, 'e')) {
        made->to[1] = made->to[0];
        made->to[0] = registers_at(SCALAR, EXEC, width);
    }
    if (evaluate(row->function, made, (uint64_t[SCALAR_SOURCES]){0}).scc != KEPT)
        made->to[2] = registers_at(SCALAR, SCC, 1);
    if (target == 'm')
        take_index_mode(self);
    return true;
}
