/* Dependency files, in the syntax of Make. */
#ifndef COMPILE_DEPENDENCIES_H
#define COMPILE_DEPENDENCIES_H

#include "compile/steps.h"

/* Adds each file that the steps have read, once. */
lk_status lki_read_dependencies(const compile_step *steps, int count, words *paths);
/* Each path also gets a rule of its own, so that Make goes on when a header is deleted. */
lk_status lki_write_dependencies(const char *file, const char *target, const words *paths);

#endif
