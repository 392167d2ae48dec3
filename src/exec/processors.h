/* What HIP calls multiprocessors, in the GPU that the device stands for. */
#ifndef EXEC_PROCESSORS_H
#define EXEC_PROCESSORS_H

#include "exec/call.h"

enum { THREADS_PER_PROCESSOR = 2048, SIMDS_PER_PROCESSOR = 4 };

/* On RDNA, HIP counts workgroup processors, each of two compute units. */
static inline int processor_count(void)
{
    int modelled = the.device->modelled_units;
    if (modelled)
        return modelled;
    return lki_is_cdna(the.arch) ? the.arch->compute_units : (the.arch->compute_units + 1) / 2;
}

#endif
