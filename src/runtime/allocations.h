/* A device's allocations, sorted by address. */
#ifndef RUNTIME_ALLOCATIONS_H
#define RUNTIME_ALLOCATIONS_H

#include <lanekit/status.h>

typedef struct lki_allocation {
    char *address; /* what the user got */
    size_t bytes;
    char *span; /* what the back end reserved around it */
    size_t span_bytes;
    uint64_t number;     /* counts from 1, for reports */
    bool freed;          /* kept by the checker, to see a use after free */
    uint8_t *written;    /* the checker's bit per byte; NULL if every byte counts as written */
    void *unset_origin;  /* the simulator's note of what stored unset bytes; one allocation */
    void *shadow;        /* the checker's records, during a launch */
    struct layer *calls; /* the checker's list of the calls that have touched it */
    struct lk_device *guardian; /* its device, if the checker keeps the host out of it */
    bool is_open;               /* a guarded allocation's pages are accessible at present */
} lki_allocation;

typedef struct lki_allocations {
    lki_allocation **sorted;
    size_t count, capacity;
} lki_allocations;

/* The allocation whose span holds the address, or NULL. */
lki_allocation *lki_allocation_at(const lki_allocations *table, const void *address);
bool lki_allocations_add(lki_allocations *table, lki_allocation *allocation);
void lki_allocations_remove(lki_allocations *table, const lki_allocation *allocation);

#endif
