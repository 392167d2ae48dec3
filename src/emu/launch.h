#ifndef EMU_LAUNCH_H
#define EMU_LAUNCH_H

#include "emu/emu.h"

/* Fills in all but run_lanes. */
void lki_prepare_launch(emu_launch *launch, lk_device *device, const lki_launch *request,
                        const emu_engine *engine);
/* Runs the whole grid before it returns. */
void lki_run_grid(emu_launch *launch, lk_stream *stream);
lk_status lki_launch_status(const emu_launch *launch);
int lki_host_cores(void);

#endif
