/* Finds the code object for a device in what a compiler emits: a bare ELF file, or one of clang's
 * offload bundles, which may be compressed. */
#ifndef EXEC_BUNDLE_H
#define EXEC_BUNDLE_H

#include "exec/call.h"

typedef struct found_code {
    const unsigned char *start;
    size_t limit;
    void *unpacked; /* for the caller to free, even after a failure */
} found_code;

/* For an image that comes without its size. */
#define NO_LIMIT ((size_t)1 << 46)

hip_error find_code(const void *image, size_t limit, found_code *found);

#endif
