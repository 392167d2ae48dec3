/* Models of the instructions that act on a whole wave, and of atomics. */
#ifndef EMU_MODELS_H
#define EMU_MODELS_H

#include "emu/emu.h"

/* Carries out the operation that the active lanes all wait for, leaving each its result. */
void lki_execute_wave_instruction(emu_block *block, emu_wave *wave, uint64_t active);
void lki_execute_matrix_instruction(emu_block *block, emu_wave *wave, uint64_t active);

/* The lane that each lane reads under a DPP control, or 64 where there is none. */
const int8_t *lki_dpp_sources(uint32_t control);
/* Returns the old value, and sets `changed` if the new one differs. */
uint64_t lki_apply_atomic(const lki_arch *arch, const lki_atomic *atomic, bool *changed);
/* What target/amd/builtins_dot.h does, for a wave of 32 whose lanes each hand over their operands.
 */
void lki_multiply_by_dots(const lki_lane *lanes, int family);

#endif
