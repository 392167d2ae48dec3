/* What a code object of one kernel says of itself, in its ELF header and its metadata note. */
#ifndef TESTS_CODE_OBJECT_H
#define TESTS_CODE_OBJECT_H

#include <stdbool.h>

typedef struct code_object {
    char arch[16], symbol[128];
    char variable[64]; /* its one variable that is not a kernel's descriptor, if any */
    unsigned variable_bytes, version, argument_bytes, block_threads, shared_bytes;
} code_object;

bool read_code_object(const void *image, code_object *read);

#endif
