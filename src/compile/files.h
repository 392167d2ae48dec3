/* The files and programs that a compilation works with. */
#ifndef COMPILE_FILES_H
#define COMPILE_FILES_H

#include "compile/words.h"

#include <lanekit/status.h>

#include <stdio.h>

/* Gives the bytes and a zero, for the caller to free. `bytes` may be NULL. */
lk_status lki_read_file(const char *path, char **text, size_t *bytes);
/* The file appears whole or not at all. One that already holds these bytes is left alone. */
lk_status lki_put_file(const char *path, const void *data, size_t bytes);
/* Makes the folders that lead to the path. */
lk_status lki_make_parents(const char *path);
void lki_remove_folder(const char *path);

/* Text that is gathered in memory. It stays where it is while it is open. */
typedef struct draft {
    FILE *file;
    char *text;
    size_t bytes;
} draft;

lk_status lki_open_draft(draft *made);
/* Closes it, and writes it to the path unless `so_far` is a failure. */
lk_status lki_put_draft(draft *made, const char *path, lk_status so_far);

/* The path of a program, which `keeper` holds, or NULL. A bare name is looked for on the PATH. */
const char *lki_find_program(words *keeper, const char *name);
/* Runs it with no shell, and appends its output and its errors to those files. */
lk_status lki_run_program(const words *command, const char *output, const char *errors);

#endif
