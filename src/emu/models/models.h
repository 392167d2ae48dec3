/* Models of the instructions that act on a whole wave. */
#ifndef EMU_MODELS_H
#define EMU_MODELS_H

#include "emu/emu.h"

/* Carries out the operation that the active lanes all wait for, leaving each its result. */
void lki_execute_wave_instruction(emu_block *block, emu_wave *wave, uint64_t active);
void lki_execute_matrix_instruction(emu_block *block, emu_wave *wave, uint64_t active);

#endif
