/* The dictionary at the head of a .npy file. */
#ifndef CLI_NPY_HEADER_H
#define CLI_NPY_HEADER_H

#include "cli/tensor.h"

typedef struct npy_header {
    lk_type type;
    bool is_opaque; /* the file tells only its elements' size */
    bool big_endian, fortran_order;
    shape shape;
} npy_header;

/* A NUL follows the `length` bytes of `text`. Complaints name `file`. */
outcome parse_npy_header(const char *file, const char *text, size_t length, npy_header *header);
/* As "f4". A type that NumPy lacks is an unsigned integer of its size. */
const char *npy_code_of(lk_type type);

#endif
