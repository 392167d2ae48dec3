/* What each unit of the machine uses to turn a statement into an instruction. */
#ifndef SIM_LOAD_DECODER_H
#define SIM_LOAD_DECODER_H

#include "emu/map.h"
#include "sim/load/program.h"
#include "sim/load/statement.h"

/* In an index mode, each source has the bit of its number, and the target this one. */
enum { INDEXED_TARGET = 8 };

typedef struct decoder {
    sim_program *program;
    const lki_arch *arch;
    statement text;
    statement *partner; /* the second half of a dual-issue instruction, or NULL */
    instruction *made;
    int taken;      /* how many of the arguments */
    int index_mode; /* which operands M0 indexes, after s_set_gpr_idx_on */
    char problem[128];
    bool out_of_memory;
    lki_map rows; /* remembers what lki_find_row found */
} decoder;

/* Each returns whether the mnemonic is one of its unit's. */
bool lki_decode_control(decoder *self);
bool lki_decode_scalar(decoder *self);
bool lki_decode_vector(decoder *self);
bool lki_decode_cross_lane(decoder *self);
bool lki_decode_matrix(decoder *self);
bool lki_decode_memory(decoder *self);

/* Keeps the instruction from running. The first reason is the one that is reported. */
__attribute__((format(printf, 2, 3))) void lki_refuse(decoder *self, const char *format, ...);

/* Finds a name in a table whose rows each start with their names, separated by spaces. */
#define FIND_ROW(self, table, name) \
    ((const __typeof__(*(table)) *)lki_find_row(self, table, sizeof(table), sizeof *(table), name))
const void *lki_find_row(decoder *self, const void *table, size_t bytes, size_t row_bytes,
                         const char *name);

/* A modifier that no call asks for is refused. The value of one that is absent is NULL. */
const char *lki_take_modifier(decoder *self, const char *name);
int64_t lki_take_number(decoder *self, const char *name, int64_t absent);
/* Packs a list such as [1,0,1], from its first entry up, into fields of this many bits. Entries
 * that it lacks are taken from `absent`. */
uint32_t lki_take_list(decoder *self, const char *name, int bits, uint32_t absent);

/* Which kinds of operand may stand somewhere. */
enum { OFF = 1 << NO_OPERAND, VGPR = 1 << VECTOR, SGPR = 1 << SCALAR, NUMBER = 1 << CONSTANT };

/* The next argument, with its modifiers. A register must be `count` long, unless that is zero. */
argument lki_take_argument(decoder *self, unsigned kinds, int count);
/* The same for an operand that allows no modifiers. A real constant is f32 or, in a pair, f64. */
operand lki_take_operand(decoder *self, unsigned kinds, int count);
operand lki_take_scalar_target(decoder *self, int count);

typedef struct cache_bits {
    bool is_scoped; /* they are those of an atomic access of that scope */
    bool returns;   /* on an atomic, they ask for the old value */
    lk_scope scope;
} cache_bits;

cache_bits lki_take_cache_bits(decoder *self, bool is_store);

/* The format that the architecture's fp8 or bf8 instructions work in. */
static inline lk_type lki_own_fp8(const lki_arch *arch, bool is_e4m3)
{
    if (arch->fp8 == LKI_FP8_FNUZ)
        return is_e4m3 ? LK_E4M3FNUZ : LK_E5M2FNUZ;
    return is_e4m3 ? LK_E4M3 : LK_E5M2;
}

/* What follows the prefix, or NULL if the text does not start with it. */
const char *lki_after(const char *text, const char *prefix);

#endif
