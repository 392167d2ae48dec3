/* Catches the host's own accesses to device memory, which a GPU does not allow. Under checking, an
 * allocation's pages are closed except while a launch, a copy or a fill uses them. */
#ifndef EMU_HOST_GUARD_H
#define EMU_HOST_GUARD_H

#include "emu/emu.h"

/* Those that return bool fail if there is no memory. All but the first ignore unguarded memory. */
bool lki_guard(lk_device *device, lki_allocation *allocation);
void lki_unguard(lki_allocation *allocation);
bool lki_open_guard(lki_allocation *allocation);
void lki_close_guard(lki_allocation *allocation);

/* Reports the first access that the host has made since the last call of this, if it made any. */
lk_status lki_report_host_access(lk_device *device);

#endif
