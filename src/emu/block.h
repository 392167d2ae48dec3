/* The memory of a block: its lanes' stacks and its LDS. */
#ifndef EMU_BLOCK_H
#define EMU_BLOCK_H

#include "emu/emu.h"

/* A block whose lanes are set to start the launch's kernel, or NULL if there is no memory. */
emu_block *lki_block_acquire(emu_launch *launch);
void lki_block_release(emu_block *block);
/* Released blocks wait for the next launch, on any device, until this. */
void lki_free_idle_blocks(void);

/* Keeps only the LDS that the launch sized. */
void lki_forget_arrays(emu_block *block);

/* Whether the address is in the guard below one of the block's stacks. */
bool lki_is_stack_guard(const emu_block *block, const void *address);

#endif
