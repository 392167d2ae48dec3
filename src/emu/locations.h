/* Source lines of a kernel's code, and of the host's calls. */
#ifndef EMU_LOCATIONS_H
#define EMU_LOCATIONS_H

#include "emu/emu.h"

/* Asks binutils' addr2line, once, about those of the addresses that are new. For this and the
 * next, the caller holds the device's report_lock. */
void lki_look_up_locations(emu_launch *launch, const void *const *codes, size_t count);
/* The user's "file:line" of an address that was looked up. Valid while the device is open. */
const char *lki_location(const emu_launch *launch, const void *code);

/* Clang gives no line to the loop that probes a large frame, but it does to what comes just before.
 * This takes the lock itself. */
const void *lki_earlier_code_with_a_line(emu_launch *launch, const void *code);

/* For the emulator, whose kernels are in the program or in one of its libraries. */
bool lki_find_host_image(const emu_launch *launch, code_image *found);
void lki_name_host_code(const emu_launch *launch, const code_image *image, const void *code,
                        char *text, size_t capacity);

enum { LOCATION_BYTES = 400 };

/* In a signal's handler, `faulted` is the instruction that raised it. Otherwise it is NULL. */
void lki_capture_frames(host_frames *frames, const void *faulted);
/* The "file:line" of the innermost frame that is neither lanekit's nor the C library's. */
void lki_locate_frames(const host_frames *frames, char location[LOCATION_BYTES]);

#endif
