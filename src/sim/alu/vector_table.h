/* The instructions that work lane by lane, for every family. */
#ifndef SIM_ALU_VECTOR_TABLE_H
#define SIM_ALU_VECTOR_TABLE_H

#include "sim/alu/lane_functions.h"
#include "sim/load/decoder.h"

typedef enum vector_form {
    REVERSED = 1 << 0,    /* the first two sources change places */
    ACCUMULATES = 1 << 1, /* the target is also the last source */
    CHAINED = 1 << 2,     /* it is second(function(a, b), c) */
    CARRIES = 1 << 3,     /* `second` gives a lane mask, which is a second target */
    SATURATES = 1 << 4,   /* with `clamp`, `second` stands in for the function */
    PACKED = 1 << 5,      /* it works on both halves of its operands */
    PAIRED = 1 << 6,      /* it converts each source, and packs the two results */
    UNPACKS = 1 << 7,     /* it converts two bytes, into a register each */
    MIXED = 1 << 8,       /* op_sel_hi says which sources are f16 */
    TO_HIGH_HALF = 1 << 9,
    KEEPS_OTHER_HALF = 1 << 10, /* also on CDNA, where most 16-bit results clear the high half */
    TRANSCENDENTAL = 1 << 11,
    DOT = 1 << 12,
    READS_VCC = 1 << 13,
    WRITES_EXEC = 1 << 14,
    INDEXES_SOURCE = 1 << 15,
    INDEXES_TARGET = 1 << 16,
} vector_form;

/* A constant that stands for something which the decoder knows. */
enum { OWN_E4M3 = -1, OWN_E5M2 = -2, OWN_FAMILY = -3, TABLE_MODIFIER = -4, SIGN_MODIFIER = -5 };

/* The signature is the target's type, a colon, and the sources' types:
 *   b  32 bits    w  64 bits    l  i64    u  u16    i  i16    o  a byte    m  a lane mask
 *   f  f32        d  f64        h  f16, widened to f32        r  f16, left as bits
 * Sources that it does not list are the constant, and then zero. */
typedef struct vector_row {
    const char *names, *signature;
    function_id function;
    unsigned form;
    function_id second;
    int32_t constant;
} vector_row;

/* Takes the mnemonic as it is printed. Returns false if it is no such instruction. */
bool lki_find_vector_row(decoder *self, const char *mnemonic, vector_row *found);

#endif
