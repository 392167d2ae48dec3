/* A line of the disassembler's text, split into its mnemonic, arguments and modifiers. */
#ifndef SIM_LOAD_STATEMENT_H
#define SIM_LOAD_STATEMENT_H

#include "sim/instruction.h"

typedef struct argument {
    operand operand; /* NO_OPERAND for `off`, and the constant zero for `null` */
    bool negated, absolute, sign_extended;
    bool is_real; /* a constant such as 1.0, whose bits depend on the operand's type */
    double real;
} argument;

/* Such as `glc`, `offset:16` or `vmcnt(0)`. */
typedef struct modifier {
    const char *name, *value;
    bool is_understood;
} modifier;

enum { MAX_ARGUMENTS = 8, MAX_MODIFIERS = 12 };

typedef struct statement {
    const char *mnemonic; /* without the suffix that names its encoding */
    argument arguments[MAX_ARGUMENTS];
    modifier modifiers[MAX_MODIFIERS];
    int argument_count, modifier_count;
} statement;

/* Cuts up the text, and points into it. A word that is no operand counts as a modifier. Returns
 * false if there are too many of either. */
bool lki_parse_statement(char *text, statement *parsed);

#endif
