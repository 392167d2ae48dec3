/* NumPy's .npy files, of versions 1 to 3. */
#ifndef CLI_NPY_H
#define CLI_NPY_H

#include "cli/tensor.h"

/* Gives a row-major tensor in the host's byte order. The caller frees its data, even on failure.
 * `opaque` is the type of a file that tells only its elements' size, or LK_TYPE_OTHER. */
outcome read_npy(const char *path, lk_type opaque, tensor *read);
outcome write_npy(const char *path, const tensor *written);

#endif
