/* The memory that kernels can reach. All of it is in the simulated device's table of allocations.
 */
#ifndef EXEC_MEMORY_H
#define EXEC_MEMORY_H

#include "exec/call.h"

typedef enum memory_kind {
    PAGEABLE, /* the host's own, of which the device knows nothing */
    ON_DEVICE,
    VARIABLES, /* the image of a module */
    PINNED,
    REGISTERED,
    MANAGED,
} memory_kind;

typedef struct found_memory {
    memory_kind kind;
    lki_allocation *allocation; /* NULL for pageable memory; it may have been freed */
    unsigned flags;
} found_memory;

found_memory memory_at(const void *address);
hip_error allocate(void **pointer, size_t bytes, size_t alignment, memory_kind kind,
                   unsigned flags);
/* Lets kernels reach memory that the device did not allocate. The record stays the caller's. */
hip_error adopt_memory(lki_allocation *record, memory_kind kind, unsigned flags);
void disown_memory(lki_allocation *record);
/* Frees what the program has allocated, but for its managed variables. */
void reset_memory(void);

enum { IS_MANAGED_VARIABLE = 1 << 16 };

#endif
