#ifndef JIT_LAYOUTS_H
#define JIT_LAYOUTS_H

#include "runtime/module.h"

#define LAYOUT_HEADING "| struct lki_arguments_of_"

/* Adds a kernel, with its arguments, for each layout that LKI_SHOW_LAYOUT has made clang print. */
lk_status lki_read_layouts(const char *text, lk_module *module);

#endif
