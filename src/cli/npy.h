/* NumPy's .npy files, of versions 1 to 3. */
#ifndef CLI_NPY_H
#define CLI_NPY_H

#include "cli/tensor.h"

/* Gives a row-major tensor in the host's byte order. The caller frees its data, even on failure. */
outcome read_npy(const char *path, tensor *read);
outcome write_npy(const char *path, const tensor *written);

#endif
