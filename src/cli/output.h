/* An output file appears whole or not at all: it is written beside its place, then renamed. A
 * signal that ends the program removes the draft first. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/problem.h"

#include <limits.h>
#include <stdio.h>

typedef struct output {
    FILE *file;
    const char *name;
    char path[PATH_MAX], draft[PATH_MAX + 32]; /* no draft for a pipe or a device */
    struct output *older;                      /* among the open drafts */
} output;

/* Refuses a path that cannot be written, before any work is spent on it. */
outcome check_output(const char *path);
outcome open_output(const char *path, output *out);
outcome close_output(output *out);
void discard_output(output *out);

#endif
