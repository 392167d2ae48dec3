/* A hash table from nonzero 64-bit keys to pointers. A zeroed one is empty. */
#ifndef EMU_MAP_H
#define EMU_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct lki_map {
    struct lki_map_entry {
        uint64_t key;
        void *value;
    } *entries;
    size_t count, capacity;
} lki_map;

void *lki_map_get(const lki_map *map, uint64_t key);
/* The key's value, which is NULL for a new key. NULL if there is no memory for it. */
void **lki_map_slot(lki_map *map, uint64_t key);
void lki_map_clear(lki_map *map, bool free_values);

static inline uint64_t lki_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static inline uint64_t lki_hash_bytes(const void *bytes, size_t count)
{
    uint64_t hash = 1;
    for (size_t i = 0; i < count; i++)
        hash = lki_mix(hash, ((const unsigned char *)bytes)[i]);
    return hash;
}

static inline uint64_t lki_hash_text(const char *text)
{
    return lki_hash_bytes(text, strlen(text));
}

#endif
