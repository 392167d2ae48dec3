/* Builds the steps of one vector instruction. Values are operands, mostly in temporary rows. */
#ifndef SIM_ALU_CHAIN_H
#define SIM_ALU_CHAIN_H

#include "sim/alu/step.h"
#include "sim/load/decoder.h"

typedef struct chain {
    decoder *decoder;
    int next_row;
} chain;

/* Sources that are left out are zero. */
typedef struct sources {
    operand at[STEP_SOURCES];
} sources;
#define SOURCES(...) ((sources){{__VA_ARGS__}})

chain lki_begin_chain(decoder *self);
/* Adds a step, and returns its result. `floats` is as in a step. */
operand lki_compute(chain *self, function_id function, sources from, unsigned floats);
/* The same for a function that is alike in every lane, which is done at once on constants. */
operand lki_derive(chain *self, function_id function, sources from);
/* Writes a value that a step computed, once. Every value is computed before the first is written.
 */
void lki_commit(chain *self, operand value, operand target);

#endif
