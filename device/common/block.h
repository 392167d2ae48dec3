/* What all the shipped kernels share. Their flags are mostly ints, since a scalar load takes no
 * byte. */
#ifndef DEVICE_COMMON_BLOCK_H
#define DEVICE_COMMON_BLOCK_H

#include <lanekit/layout.h>
#include <lanekit/types.h>

enum { THREADS = 256, VECTOR_BYTES = 16 };

#endif
