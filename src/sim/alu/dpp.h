/* DPP, by which a vector instruction takes its first source from another lane. */
#ifndef SIM_ALU_DPP_H
#define SIM_ALU_DPP_H

#include "sim/load/decoder.h"

/* Takes the modifiers of DPP, if the statement has them. */
void lki_take_dpp(decoder *text, operand source);
/* Fetches the source into DPP_ROW, and returns the lanes that write a result. */
uint64_t lki_apply_dpp(sim_wave *wave, const instruction *self, uint64_t active);

#endif
