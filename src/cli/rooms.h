/* The operations in the folders of src/ops, which the build lists. */
#ifndef CLI_ROOMS_H
#define CLI_ROOMS_H

#include "cli/operation.h"

/* Past the last: NULL. */
const operation *operation_at(int index);
outcome find_operation(const char *name, const operation **found);
/* Knows the options of the commands and of every operation, since any may come first. */
outcome parse_options(int count, char *const *arguments, options *parsed);

#endif
