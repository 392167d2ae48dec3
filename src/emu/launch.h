#ifndef EMU_LAUNCH_H
#define EMU_LAUNCH_H

#include "emu/emu.h"

/* Runs the whole grid before it returns. */
lk_status lki_emu_launch(lk_stream *stream, const lki_launch *request);
int lki_host_cores(void);

#endif
