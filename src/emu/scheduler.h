/* Runs the lanes of one block. */
#ifndef EMU_SCHEDULER_H
#define EMU_SCHEDULER_H

#include "emu/emu.h"

void lki_block_start(emu_block *block, uint64_t number);
/* Runs until the block ends, fails or only polls. */
void lki_block_run(emu_block *block);
/* Reports that a polling lane of the block will never get on. */
void lki_report_deadlock(emu_block *block);

/* From a lane that has read `what` and changed nothing: lets others run if it has seen that before.
 */
void lki_poll(uint64_t what, const void *code);

#endif
