/* Runs the lanes of one block. */
#ifndef EMU_SCHEDULER_H
#define EMU_SCHEDULER_H

#include "emu/emu.h"

extern const emu_engine lki_fiber_engine;

/* From a lane that has read `what` and changed nothing: lets others run if it has seen that before,
 * and returns whether it did. */
bool lki_poll(uint64_t what, const void *code);

#endif
