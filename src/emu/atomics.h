#ifndef EMU_ATOMICS_H
#define EMU_ATOMICS_H

#include "emu/emu.h"

/* For the running lane, at `code` in its kernel. Returns the old value. */
uint64_t lki_run_atomic(const lki_atomic *atomic, const void *code);

#endif
