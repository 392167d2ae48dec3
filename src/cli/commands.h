/* Each command gets the command line, whose first word is its own name. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/options.h"

outcome devices_command(const options *given);
outcome validate_command(const options *given);
outcome run_command(const options *given);
outcome bench_command(const options *given);
outcome tensor_map_command(const options *given);
/* This one gets what follows its name, since most of that belongs to another program. */
outcome exec_command(int count, char **arguments);
/* These two replace the process. Their arguments start with the command's name. */
outcome compile_command(char **arguments);
outcome tool_command(int count, char **arguments);

#endif
