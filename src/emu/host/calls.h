/* Races between the launches, copies and fills of different streams. Each allocation remembers,
 * for each stream and kind of access, the latest call that touched each byte. The caller holds the
 * device's memory_lock. */
#ifndef EMU_HOST_CALLS_H
#define EMU_HOST_CALLS_H

#include "emu/emu.h"
#include "emu/host/spans.h"

/* The bytes of one allocation that a call touched in one way. */
typedef struct footprint {
    lki_allocation *allocation;
    unsigned kind;
    span_list bytes;
} footprint;

typedef struct host_call {
    lk_stream *stream;
    const char *name; /* of the function or, for a launch, of the kernel */
    bool is_launch, has_fences, lacks_memory;
    footprint *footprints;
    size_t count, capacity;
} host_call;

/* A call's accesses come one allocation after another, and those of one kind in ascending order. */
void lki_add_access(host_call *call, lki_allocation *allocation, unsigned kind, size_t start,
                    size_t end);
/* Reports the call's races with earlier ones, remembers its accesses, and frees its footprints. */
lk_status lki_check_call(host_call *call);
void lki_forget_calls(lki_allocation *allocation);

#endif
