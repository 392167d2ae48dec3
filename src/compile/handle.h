/* The handles, which tie a file's kernels to their images. */
#ifndef COMPILE_HANDLE_H
#define COMPILE_HANDLE_H

#include "compile/steps.h"

/* What target/describe.h leaves in assembly: a kernel's name and line, and then its facts. */
typedef struct listed_fact {
    char kernel[256]; /* empty for a fact */
    int key, value;   /* a kernel's value is its line */
} listed_fact;

/* Moves past the next of those in the text. False if there is none. */
bool lki_next_fact(const char **listing, listed_fact *found);

/* Compiles the handles, once the planned steps have run, and gives that step. */
lk_status lki_make_handle(compile_job *job, const step_list *steps, FILE *messages,
                          compile_step *made);
/* Adds the paths of the host images' objects. */
void lki_add_objects(const step_list *steps, words *command);

#endif
