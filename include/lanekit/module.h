/* AMD code objects that are loaded while the program runs, whichever compiler made them. */
#ifndef LANEKIT_MODULE_H
#define LANEKIT_MODULE_H

#include <lanekit/runtime.h>

LKI_BEGIN_C

typedef struct lk_module lk_module;

/* Loads a bare ELF code object on a hip: or sim: device. It keeps a copy of the bytes. */
LK_API lk_status lk_module_load(lk_device *device, const void *code, size_t bytes,
                                lk_module **module);
/* Gives a kernel for lk_launch on the module's device, which lives as long as the module. Zero
 * threads mean the most that it was compiled for. Its arguments are laid out as its metadata says.
 */
LK_API lk_status lk_module_kernel(lk_module *module, const char *name, int threads,
                                  const lk_kernel **kernel);
/* Waits for the device. Free a module before its device is closed. */
LK_API void lk_module_free(lk_module *module);

LKI_END_C

#endif
