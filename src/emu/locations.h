/* Source lines of a kernel's code. The caller holds the device's report_lock. */
#ifndef EMU_LOCATIONS_H
#define EMU_LOCATIONS_H

#include "emu/emu.h"

/* Asks binutils' addr2line, once, about those of the addresses that are new. */
void lki_look_up_locations(emu_launch *launch, const void *const *codes, size_t count);
/* The user's "file:line" of an address that was looked up. Valid while the device is open. */
const char *lki_location(const emu_launch *launch, const void *code);

/* For the emulator, whose kernels are in the program or in one of its libraries. */
bool lki_find_host_image(const emu_launch *launch, code_image *found);
void lki_name_host_code(const emu_launch *launch, const code_image *image, const void *code,
                        char *text, size_t capacity);

#endif
