#include "emu/map.h"

#include <stdlib.h>

static struct lki_map_entry *probe(const lki_map *map, uint64_t key)
{
    size_t at = lki_mix(0, key) & (map->capacity - 1);
    while (map->entries[at].key && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

void *lki_map_get(const lki_map *map, uint64_t key)
{
    return map->count ? probe(map, key)->value : NULL;
}

void **lki_map_slot(lki_map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity) {
        lki_map larger = {NULL, map->count, map->capacity ? 2 * map->capacity : 16};
        larger.entries = calloc(larger.capacity, sizeof *larger.entries);
        if (!larger.entries)
            return NULL;
        for (size_t i = 0; i < map->capacity; i++)
            if (map->entries[i].key)
                *probe(&larger, map->entries[i].key) = map->entries[i];
        free(map->entries);
        *map = larger;
    }
    struct lki_map_entry *entry = probe(map, key);
    map->count += !entry->key;
    entry->key = key;
    return &entry->value;
}

void lki_map_clear(lki_map *map, bool free_values)
{
    for (size_t i = 0; free_values && i < map->capacity; i++)
        free(map->entries[i].value);
    free(map->entries);
    *map = (lki_map){0};
}
