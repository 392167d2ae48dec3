#ifndef RUNTIME_HANDLE_V1_H
#define RUNTIME_HANDLE_V1_H

#include "runtime/handle.h"

/* lki_read_build, for a handle of format 1. */
bool lki_read_build_v1(const lk_kernel *kernel, const lki_arch *arch, lki_found_build *found);

#endif
