#ifndef RUNTIME_GROW_H
#define RUNTIME_GROW_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for one more element in a malloc'd array. On failure the array stays as it was. */
#define MAKE_ROOM(array, count, capacity) \
    ((count) < (capacity) || lki_grow((void *)&(array), &(capacity), sizeof(__typeof__(*(array)))))

static inline bool lki_grow(void *array, size_t *capacity, size_t element)
{
    void *items;
    memcpy((void *)&items, array, sizeof items);
    size_t larger = *capacity ? 2 * *capacity : 16;
    items = reallocarray(items, larger, element);
    if (!items)
        return false;
    memcpy(array, (void *)&items, sizeof items);
    *capacity = larger;
    return true;
}

#endif
