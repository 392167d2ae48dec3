/* What the command needs to start the programs that are installed with it. */
#ifndef CLI_SURROUNDINGS_H
#define CLI_SURROUNDINGS_H

#include "cli/commands.h"

#include <limits.h>

/* The command's own path, and how much of that is its folder. */
outcome find_self(char own[PATH_MAX], int *folder_length);
/* Puts an entry at the front of a variable such as PATH. */
outcome put_first(const char *variable, const char *entry);

#endif
