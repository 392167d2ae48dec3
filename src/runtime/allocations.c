#include "runtime/allocations.h"

#include "runtime/grow.h"

#include <string.h>

static size_t count_at_or_below(const lki_allocations *table, const void *address)
{
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)table->sorted[middle]->span <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

lki_allocation *lki_allocation_at(const lki_allocations *table, const void *address)
{
    size_t below = count_at_or_below(table, address);
    if (below == 0)
        return NULL;
    lki_allocation *nearest = table->sorted[below - 1];
    return (uintptr_t)address - (uintptr_t)nearest->span < nearest->span_bytes ? nearest : NULL;
}

bool lki_allocations_add(lki_allocations *table, lki_allocation *allocation)
{
    if (!MAKE_ROOM(table->sorted, table->count, table->capacity))
        return false;
    size_t at = count_at_or_below(table, allocation->span);
    memmove(table->sorted + at + 1, table->sorted + at, (table->count++ - at) * sizeof(void *));
    table->sorted[at] = allocation;
    return true;
}

void lki_allocations_remove(lki_allocations *table, const lki_allocation *allocation)
{
    size_t after = count_at_or_below(table, allocation->span);
    memmove(table->sorted + after - 1, table->sorted + after,
            (table->count-- - after) * sizeof(void *));
}
